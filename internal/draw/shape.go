// Package draw shows the structure of a tree: as text, SVG, DOT and Mermaid, or as boxes for others to paint.
package draw

import (
	"iter"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
)

// A Shape holds the links between a header's nodes, by index: a node's UID less one.
type Shape []Link

// A Link places one node. Its descendants follow it, up to End.
type Link struct {
	Parent int // -1 for the root
	End    int
}

// ShapeOf links the nodes of h. A header may come from a damaged trace, so a node whose
// parent is impossible in pre-order becomes a child of the root.
func ShapeOf(h record.Header) Shape {
	s := make(Shape, len(h.Nodes))
	open := -1
	for i, n := range h.Nodes {
		for open > 0 && open != n.Parent-1 {
			s[open].End = i
			open = s[open].Parent
		}
		s[i] = Link{Parent: open, End: len(s)}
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

// Branches returns the lines that lead to a row of a text drawing. last says, for each of the row's
// ancestors below the root and then for the row itself, whether it is the last of its siblings.
// A row deeper than maxLevels shows its depth in place of the outer lines.
func Branches(last []bool, maxLevels int) string {
	var b strings.Builder
	if depth := len(last); depth > maxLevels {
		const levelsForDepth = 2
		label := "…" + strconv.Itoa(depth)
		b.WriteString(label + strings.Repeat(" ", max(1, 3*levelsForDepth-len([]rune(label)))))
		last = last[depth-max(1, maxLevels-levelsForDepth):]
	}
	for level, isLast := range last {
		switch own := level == len(last)-1; {
		case own && isLast:
			b.WriteString("└─ ")
		case own:
			b.WriteString("├─ ")
		case isLast:
			b.WriteString("   ")
		default:
			b.WriteString("│  ")
		}
	}
	return b.String()
}
