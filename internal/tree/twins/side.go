// Package twins finds which nodes of two editions of a tree are the same node.
package twins

import (
	"hash/maphash"
	"iter"
)

// None stands for no node, and for what is above the root.
const None = -1

// A Node is as much of a node as matching needs. A tree's nodes are in pre-order, with its subtrees expanded.
type Node struct {
	Parent int32
	Type   string
	Name   string // "" if it was given none
	Callee string
	Attrs  uint64 // a hash of those that mean something
}

// A Side is one edition. Nodes go by their index.
type Side struct {
	nodes   []Node
	ends    []int32  // past each node's descendants
	twin    []int32  // the same node on the other side
	content []uint64 // a hash of the node with all that is below it
}

var seed = maphash.MakeSeed()

func hash[T comparable](v T) uint64 { return maphash.Comparable(seed, v) }

func newSide(nodes []Node) *Side {
	size := len(nodes)
	s := &Side{nodes, make([]int32, size), make([]int32, size), make([]uint64, size)}
	for i := int32(size) - 1; i >= 0; i-- {
		n := nodes[i]
		if s.ends[i] = max(s.ends[i], i+1); n.Parent != None {
			s.ends[n.Parent] = max(s.ends[n.Parent], s.ends[i])
		}
		s.twin[i], s.content[i] = None, hash([3]uint64{n.Attrs, s.label(i), hash(n.Callee)})
		for child := range s.Children(i) {
			s.content[i] = hash([2]uint64{s.content[i], s.content[child]})
		}
	}
	return s
}

// Twin returns the same node on the other side, or None. That of None is None.
func (s *Side) Twin(i int32) int32 {
	if i == None {
		return None
	}
	return s.twin[i]
}

// Children lists a node's children. The root is the one child of None.
func (s *Side) Children(i int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		end := int32(len(s.nodes))
		if i != None {
			end = s.ends[i]
		}
		for child := i + 1; child < end && yield(child); child = s.ends[child] {
		}
	}
}

// Below visits in order what is under a node, and goes on only through the nodes that have no twin.
func (s *Side) Below(i int32, visit func(int32)) {
	for child := range s.Children(i) {
		if visit(child); s.twin[child] == None {
			s.Below(child, visit)
		}
	}
}

func (s *Side) size(i int32) int32 { return s.ends[i] - i }

func (s *Side) contains(ancestor, i int32) bool { return ancestor < i && i < s.ends[ancestor] }
