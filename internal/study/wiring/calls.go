package wiring

import (
	"slices"

	"github.com/ticktree/ticktree/internal/tree/def"
)

// A Tree is one tree of a project, with the calls that are written in it.
type Tree struct {
	ID      string `json:"id"`
	Missing bool   `json:"missing,omitempty"` // it is called, and not defined
	Nodes   int    `json:"nodes"`             // without those of its subtrees
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Calls   []Call `json:"calls,omitempty"`
}

// A Call stands for all SubTree nodes by which one tree calls another.
type Call struct {
	Tree  string `json:"tree"`
	Times int    `json:"times"`
}

// Calls lists the trees that can be reached from some IDs, each once and the nearest first.
func Calls(trees def.Library, from []string) []Tree {
	var all []Tree
	seen := map[string]bool{}
	for waiting := slices.Clone(from); len(waiting) > 0; waiting = waiting[1:] {
		id := waiting[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		t := describe(id, trees.Tree(id))
		for _, c := range t.Calls {
			waiting = append(waiting, c.Tree)
		}
		all = append(all, t)
	}
	return all
}

func describe(id string, tree *def.Tree) Tree {
	if tree == nil {
		return Tree{ID: id, Missing: true}
	}
	t, places := Tree{ID: id, File: tree.Pos.File(), Line: tree.Pos.Line()}, map[string]int{}
	tree.Root.Walk(func(n *def.Node) {
		if t.Nodes++; !n.IsSubTree() {
			return
		}
		if _, known := places[n.Callee]; !known {
			places[n.Callee], t.Calls = len(t.Calls), append(t.Calls, Call{Tree: n.Callee})
		}
		t.Calls[places[n.Callee]].Times++
	})
	return t
}
