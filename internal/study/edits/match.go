package edits

// This file pairs the nodes of two editions, from the surest evidence to the weakest:
//
//  1. A branch that each side has exactly once is the same branch, wherever it stands.
//  2. An inner node is the one that holds most of what it held.
//  3. Under a pair of nodes, those that are left pair up by how alike they are.
//  4. Equal branches that are still left have moved.
//
// A wrong pair makes a report longer than it need be, but never false: all that differs within a pair is told.

import "slices"

type matcher struct{ old, new *side }

func (m matcher) match() {
	m.pairEqualBranches(func(inOld, inNew int) bool { return inOld == 1 && inNew == 1 })
	m.pairContainers()
	m.pairUnder(none, none)
	for a, b := range m.old.twin { // this reads each twin when it comes to it, so it sees those of earlier rounds
		if b != none {
			m.pairUnder(int32(a), b)
		}
	}
	m.pairEqualBranches(func(inOld, inNew int) bool { return inOld == inNew })
}

func (m matcher) pair(a, b int32) { m.old.twin[a], m.new.twin[b] = b, a }

// pairBranch pairs two equal branches node by node, but for the nodes that are taken.
func (m matcher) pairBranch(a, b int32) {
	for i := range m.old.size(a) {
		if m.old.twin[a+i] == none && m.new.twin[b+i] == none {
			m.pair(a+i, b+i)
		}
	}
}

func (m matcher) pairEqualBranches(sure func(inOld, inNew int) bool) {
	inOld, inNew := m.old.unpairedByContent(), m.new.unpairedByContent()
	for a, content := range m.old.content {
		if these, those := inOld[content], inNew[content]; m.old.twin[a] == none && sure(len(these), len(those)) {
			place, _ := slices.BinarySearch(these, int32(a))
			m.pairBranch(int32(a), those[place])
		}
	}
}

func (s *side) unpairedByContent() map[uint64][]int32 {
	groups := map[uint64][]int32{}
	for i, content := range s.content {
		if s.twin[i] == none {
			groups[content] = append(groups[content], int32(i))
		}
	}
	return groups
}

// pairContainers goes from the leaves up.
func (m matcher) pairContainers() {
	for a := int32(len(m.old.Nodes)) - 1; a >= 0; a-- {
		if m.old.twin[a] != none {
			continue
		}
		var held []int32
		for child := range m.old.Children(a) {
			if twin := m.old.twin[child]; twin != none {
				held = append(held, twin)
			}
		}
		best, most := int32(none), m.old.size(a)/2-1
		for _, b := range m.candidates(a, held) {
			if shared := m.new.sizeWithin(b, held); shared > most {
				best, most = b, shared
			}
		}
		if best != none {
			m.pair(a, best)
		}
	}
}

// candidates lists the free nodes of a's type that are just above what it held, the innermost first.
func (m matcher) candidates(a int32, held []int32) (found []int32) {
	const wrappers = 2 // that may have come between a node and its child
	for _, b := range held {
		for range wrappers + 1 {
			if b = m.new.Nodes[b].Parent; b == none || m.new.twin[b] != none {
				break
			}
			if m.new.Nodes[b].Type == m.old.Nodes[a].Type {
				found = append(found, b)
			}
		}
	}
	slices.Sort(found)
	slices.Reverse(found)
	return slices.Compact(found)
}

func (s *side) sizeWithin(ancestor int32, branches []int32) (nodes int32) {
	for _, branch := range branches {
		if s.contains(ancestor, branch) {
			nodes += s.size(branch)
		}
	}
	return nodes
}

// A likeness is a key that two nodes must share.
type likeness func(s *side, i int32) uint64

var (
	sameContent    likeness = func(s *side, i int32) uint64 { return s.content[i] }
	sameElement    likeness = func(s *side, i int32) uint64 { return s.label(i) + s.attrs[i] }
	sameButForName likeness = func(s *side, i int32) uint64 { return hash(s.Nodes[i].Type) + s.attrs[i] }
	sameType       likeness = func(s *side, i int32) uint64 { return hash(s.Nodes[i].Type) }
)

// A reach says how far apart two nodes under a pair may stand.
type reach struct {
	anchored bool // they follow the same kept node
	deep     bool // nodes that have no twin may be between them and the pair
}

// Each round tries its likenesses in turn, and each of those at its reaches.
var rounds = []struct {
	likenesses []likeness
	reaches    []reach
}{
	{[]likeness{sameContent, sameElement, (*side).label}, []reach{{anchored: true}, {}}},
	{[]likeness{sameContent, sameElement, (*side).label, sameButForName}, []reach{{anchored: true, deep: true}, {deep: true}}},
	{[]likeness{sameType, (*side).role}, []reach{{anchored: true}}},
}

func (s *side) label(i int32) uint64 {
	return hash([2]string{s.Nodes[i].Type, s.Nodes[i].DisplayName()})
}

// role is shared by nodes of different types that may have been put for each other.
func (s *side) role(i int32) uint64 {
	if n := s.Nodes[i]; len(n.Children) > 0 {
		return hash(len(n.Children) > 1)
	} else if n.Name != "" && !n.IsSubTree() {
		return hash(n.Name)
	}
	return s.label(i)
}

func (m matcher) pairUnder(a, b int32) {
	for _, round := range rounds {
		for _, like := range round.likenesses {
			for _, r := range round.reaches {
				these := m.old.free(a, r, m.old.twinOf)
				if len(these) == 0 {
					return
				}
				m.pairAlike(these, m.new.free(b, r, func(i int32) int32 { return i }), like)
			}
		}
	}
}

// pairAlike pairs in order the nodes that are alike.
func (m matcher) pairAlike(these, those []freeNode, like likeness) {
	waiting := map[[2]uint64][]int32{}
	for _, n := range those {
		key := [2]uint64{like(m.new, n.index), uint64(n.after)}
		waiting[key] = append(waiting[key], n.index)
	}
	for _, n := range these {
		key := [2]uint64{like(m.old, n.index), uint64(n.after)}
		for len(waiting[key]) > 0 && m.old.twin[n.index] == none {
			m.pairIfFree(n.index, waiting[key][0])
			waiting[key] = waiting[key][1:]
		}
	}
}

func (m matcher) pairIfFree(a, b int32) {
	switch {
	case m.new.twin[b] != none:
	case m.old.content[a] == m.new.content[b]:
		m.pairBranch(a, b)
	default:
		m.pair(a, b)
	}
}

type freeNode struct {
	index int32
	after int32 // the kept node before it, as the new side numbers it, if the reach asks
}

// free lists the nodes without a twin that are within reach under a parent.
func (s *side) free(parent int32, r reach, asNew func(int32) int32) (nodes []freeNode) {
	after := int32(none)
	s.below(parent, func(i int32) {
		switch {
		case !r.deep && s.Nodes[i].Parent != parent:
		case s.twin[i] == none:
			nodes = append(nodes, freeNode{i, after})
		case r.anchored:
			after = asNew(i)
		}
	})
	return nodes
}
