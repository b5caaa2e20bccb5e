package edits

import (
	"hash/maphash"

	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/twins"
)

const none = twins.None

// A side is one edition of a tree.
type side struct {
	*twins.Side
	Nodes   []outline.Node
	callees map[string]bool
}

func match(before, after *outline.Outline) (old, edited *side) {
	old, edited = &side{Nodes: before.Nodes}, &side{Nodes: after.Nodes}
	old.Side, edited.Side = twins.Match(old.describe(), edited.describe())
	return old, edited
}

var seed = maphash.MakeSeed()

func (s *side) describe() []twins.Node {
	nodes := make([]twins.Node, len(s.Nodes))
	s.callees = map[string]bool{}
	for i, n := range s.Nodes {
		nodes[i], s.callees[n.Callee] = twins.Node{Parent: n.Parent, Type: n.Type, Name: n.Name, Callee: n.Callee}, true
		for _, a := range meaningful(n.Node) {
			nodes[i].Attrs += maphash.Comparable(seed, [2]string{a.Name, tidy(a.Spelled())}) // a sum, since their order means nothing
		}
	}
	return nodes
}

// kept lists the topmost nodes under i that have a twin.
func (s *side) kept(i int32) (nodes []int32) {
	s.Below(i, func(n int32) {
		if s.Twin(n) != none {
			nodes = append(nodes, n)
		}
	})
	return nodes
}

// keptAncestor returns the nearest ancestor that has a twin.
func (s *side) keptAncestor(i int32) int32 {
	i = s.Nodes[i].Parent
	for i != none && s.Twin(i) == none {
		i = s.Nodes[i].Parent
	}
	return i
}
