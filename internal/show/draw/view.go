package draw

import (
	"fmt"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/plural"
)

// A View is a tree as it is to be drawn, which may be without what is below some nodes. Its nodes are numbered anew.
type View struct {
	record.Header
	UIDs  []int          // by its own UIDs, those of the whole tree; nil if they are the same
	notes map[int]string // by its own UIDs: what is left out below a node
}

// Whole returns the View of all of a tree.
func Whole(h record.Header) View { return View{Header: h} }

// Fold leaves out what is below some nodes. It asks about each node that is shown and has children, in order,
// and is told whether to fold it and with what note.
func Fold(h record.Header, fold func(i int, s record.Shape) (note string, folded bool)) View {
	v := View{record.Header{Tree: h.Tree}, []int{0}, map[int]string{}}
	shape, renumbered := h.Shape(), make([]int, len(h.Nodes)+1)
	for i := 0; i < len(h.Nodes); i++ {
		n := h.Nodes[i]
		n.UID, n.Parent = len(v.UIDs), renumbered[shape[i].Parent+1]
		renumbered[i+1], v.UIDs = n.UID, append(v.UIDs, i+1)
		if shape.Descendants(i) > 0 {
			if note, folded := fold(i, shape); folded {
				n.Category, v.notes[n.UID] = string(kindOf(n, shape, i)), note
				i += shape.Descendants(i)
			}
		}
		v.Nodes = append(v.Nodes, n)
	}
	return v
}

// Overview shows a tree down to a depth, which is without limit if it is 0. With once, it opens a subtree
// only at the first of its calls that are nearest to the root, where the depth cuts off least of it.
func Overview(h record.Header, depth int, once bool) View {
	opened := map[string]int{}
	shape := h.Shape()
	for i, n := range h.Nodes {
		if first, known := opened[n.Subtree]; once && n.Subtree != "" && (!known || shape[i].Depth < shape[first].Depth) {
			opened[n.Subtree] = i
		}
	}
	return Fold(h, func(i int, s record.Shape) (string, bool) {
		below := plural.Count(s.Descendants(i), "node")
		if depth > 0 && s[i].Depth == depth {
			return "+" + below, true
		}
		first, known := opened[h.Nodes[i].Subtree]
		return fmt.Sprintf("+%s, drawn at another call", below), known && first != i
	})
}
