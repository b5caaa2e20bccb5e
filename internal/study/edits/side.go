package edits

import (
	"hash/maphash"
	"iter"

	"github.com/ticktree/ticktree/internal/tree/outline"
)

const none = -1

// A side is one edition of a tree. Its slices go by the index of a node.
type side struct {
	*outline.Outline
	twin    []int32  // the same node on the other side
	attrs   []uint64 // a hash of the attributes that mean something
	content []uint64 // a hash of the node with all that is below it
	callees map[string]bool
}

var seed = maphash.MakeSeed()

func hash[T comparable](v T) uint64 { return maphash.Comparable(seed, v) }

func newSide(o *outline.Outline) *side {
	size := len(o.Nodes)
	s := &side{o, make([]int32, size), make([]uint64, size), make([]uint64, size), map[string]bool{}}
	for i := int32(size) - 1; i >= 0; i-- {
		n := o.Nodes[i]
		for _, a := range meaningful(n.Node) {
			s.attrs[i] += hash([2]string{a.Name, tidy(a.Spelled())}) // a sum, since their order means nothing
		}
		s.content[i] = hash([2]uint64{s.attrs[i], hash([3]string{n.Type, n.DisplayName(), n.Callee})})
		for child := range o.Children(i) {
			s.content[i] = hash([2]uint64{s.content[i], s.content[child]})
		}
		s.twin[i], s.callees[n.Callee] = none, true
	}
	return s
}

func (s *side) size(i int32) int32 { return s.Nodes[i].End - i }

func (s *side) contains(ancestor, i int32) bool { return ancestor < i && i < s.Nodes[ancestor].End }

// children is [outline.Outline.Children], where none stands for what is above the root.
func (s *side) children(i int32) iter.Seq[int32] {
	if i == none {
		return func(yield func(int32) bool) { yield(0) }
	}
	return s.Children(i)
}

// below visits in order what is under a node, and goes on only through the nodes that have no twin.
func (s *side) below(i int32, visit func(int32)) {
	for child := range s.children(i) {
		if visit(child); s.twin[child] == none {
			s.below(child, visit)
		}
	}
}

// kept lists the topmost nodes under i that have a twin.
func (s *side) kept(i int32) (nodes []int32) {
	s.below(i, func(n int32) {
		if s.twin[n] != none {
			nodes = append(nodes, n)
		}
	})
	return nodes
}

// keptAncestor returns the nearest ancestor that has a twin.
func (s *side) keptAncestor(i int32) int32 {
	i = s.Nodes[i].Parent
	for i != none && s.twin[i] == none {
		i = s.Nodes[i].Parent
	}
	return i
}

func (s *side) twinOf(i int32) int32 {
	if i == none {
		return none
	}
	return s.twin[i]
}
