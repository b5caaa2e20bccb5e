package record

import "iter"

// A Shape holds the links between a header's nodes, by index: a node's UID less one.
type Shape []Link

// A Link places one node. Its descendants follow it, up to End.
type Link struct {
	Parent int // -1 for the root
	End    int
	Depth  int // 0 for the root
}

// Shape links the nodes. A header may come from a damaged trace, so a node whose
// parent is impossible in pre-order becomes a child of the root.
func (h Header) Shape() Shape {
	s := make(Shape, len(h.Nodes))
	open := -1
	for i, n := range h.Nodes {
		for open > 0 && open != n.Parent-1 {
			s[open].End = i
			open = s[open].Parent
		}
		s[i] = Link{Parent: open, End: len(s)}
		if open >= 0 {
			s[i].Depth = s[open].Depth + 1
		}
		open = i
	}
	return s
}

// Children lists the children of node i.
func (s Shape) Children(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for child := i + 1; child < s[i].End && yield(child); child = s[child].End {
		}
	}
}

// Descendants counts the nodes below node i.
func (s Shape) Descendants(i int) int { return s[i].End - i - 1 }

// IsLast reports whether node i has no later sibling.
func (s Shape) IsLast(i int) bool { return i == 0 || s[i].End == s[s[i].Parent].End }
