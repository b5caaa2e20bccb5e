package twins

// This file pairs the nodes of two editions, from the surest evidence to the weakest:
//
//  1. A name that each side gives to just one node of a type is that node's, wherever it stands. So is a
//     branch that each side has exactly once the same branch.
//  2. An inner node is the one that holds most of what it held.
//  3. Under a pair of nodes, those that are left pair up by how alike they are.
//  4. Equal branches that are still left have moved.
//
// Two nodes of different types may be paired, if one has taken the other's place.

import (
	"cmp"
	"slices"
)

type matcher struct{ old, new *Side }

// Match pairs the nodes of two editions.
func Match(before, after []Node) (old, edited *Side) {
	m := matcher{newSide(before), newSide(after)}
	m.match()
	return m.old, m.new
}

func (m matcher) match() {
	m.pairNames()
	m.pairEqualBranches(func(inOld, inNew int) bool { return inOld == 1 && inNew == 1 })
	m.pairContainers()
	m.pairUnder(None, None)
	for a, b := range m.old.twin { // this reads each twin when it comes to it, so it sees those of earlier rounds
		if b != None {
			m.pairUnder(int32(a), b)
		}
	}
	m.pairEqualBranches(func(inOld, inNew int) bool { return inOld == inNew })
}

func (m matcher) pairNames() {
	inNew := m.new.named()
	for label, these := range m.old.named() {
		if those := inNew[label]; len(these) == 1 && len(those) == 1 {
			m.pair(these[0], those[0])
		}
	}
}

func (s *Side) named() map[uint64][]int32 {
	groups := map[uint64][]int32{}
	for i, n := range s.nodes {
		if n.Name != "" {
			groups[s.label(int32(i))] = append(groups[s.label(int32(i))], int32(i))
		}
	}
	return groups
}

func (m matcher) pair(a, b int32) { m.old.twin[a], m.new.twin[b] = b, a }

// pairBranch pairs two equal branches node by node, but for the nodes that are taken.
func (m matcher) pairBranch(a, b int32) {
	for i := range m.old.size(a) {
		if m.old.twin[a+i] == None && m.new.twin[b+i] == None {
			m.pair(a+i, b+i)
		}
	}
}

func (m matcher) pairEqualBranches(sure func(inOld, inNew int) bool) {
	inOld, inNew := m.old.unpairedByContent(), m.new.unpairedByContent()
	for a, content := range m.old.content {
		if these, those := inOld[content], inNew[content]; m.old.twin[a] == None && sure(len(these), len(those)) {
			place, _ := slices.BinarySearch(these, int32(a))
			m.pairBranch(int32(a), those[place])
		}
	}
}

func (s *Side) unpairedByContent() map[uint64][]int32 {
	groups := map[uint64][]int32{}
	for i, content := range s.content {
		if s.twin[i] == None {
			groups[content] = append(groups[content], int32(i))
		}
	}
	return groups
}

// pairContainers goes from the leaves up.
func (m matcher) pairContainers() {
	for a := int32(len(m.old.nodes)) - 1; a >= 0; a-- {
		if m.old.twin[a] != None {
			continue
		}
		var held []int32
		for child := range m.old.Children(a) {
			if twin := m.old.twin[child]; twin != None {
				held = append(held, twin)
			}
		}
		best, most := int32(None), m.old.size(a)/2-1
		for _, b := range m.candidates(a, held) {
			if shared := m.new.sizeWithin(b, held); shared > most {
				best, most = b, shared
			}
		}
		if best != None {
			m.pair(a, best)
		}
	}
}

// candidates lists the free nodes of a's type that are just above what it held, the innermost first.
func (m matcher) candidates(a int32, held []int32) (found []int32) {
	const wrappers = 2 // that may have come between a node and its child
	for _, b := range held {
		for range wrappers + 1 {
			if b = m.new.nodes[b].Parent; b == None || m.new.twin[b] != None {
				break
			}
			if m.new.nodes[b].Type == m.old.nodes[a].Type {
				found = append(found, b)
			}
		}
	}
	slices.Sort(found)
	slices.Reverse(found)
	return slices.Compact(found)
}

func (s *Side) sizeWithin(ancestor int32, branches []int32) (nodes int32) {
	for _, branch := range branches {
		if s.contains(ancestor, branch) {
			nodes += s.size(branch)
		}
	}
	return nodes
}

// A likeness is a key that two nodes must share.
type likeness func(s *Side, i int32) uint64

var (
	sameContent    likeness = func(s *Side, i int32) uint64 { return s.content[i] }
	sameElement    likeness = func(s *Side, i int32) uint64 { return s.label(i) + s.nodes[i].Attrs }
	sameButForName likeness = func(s *Side, i int32) uint64 { return hash(s.nodes[i].Type) + s.nodes[i].Attrs }
	sameType       likeness = func(s *Side, i int32) uint64 { return hash(s.nodes[i].Type) }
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
	{[]likeness{sameContent, sameElement, (*Side).label}, []reach{{anchored: true}, {}}},
	{[]likeness{sameContent, sameElement, (*Side).label, sameButForName}, []reach{{anchored: true, deep: true}, {deep: true}}},
	{[]likeness{sameType, (*Side).role}, []reach{{anchored: true}}},
}

func (s *Side) label(i int32) uint64 {
	return hash([2]string{s.nodes[i].Type, cmp.Or(s.nodes[i].Name, s.nodes[i].Callee, s.nodes[i].Type)})
}

// role is shared by nodes of different types that may have been put for each other.
func (s *Side) role(i int32) uint64 {
	switch n := s.nodes[i]; {
	case n.Callee != "":
	case s.size(i) > 1:
		return hash(s.ends[i+1] < s.ends[i]) // it has several children
	case n.Name != "":
		return hash(n.Name)
	}
	return s.label(i)
}

func (m matcher) pairUnder(a, b int32) {
	for _, round := range rounds {
		for _, like := range round.likenesses {
			for _, r := range round.reaches {
				these := m.old.free(a, r, m.old.Twin)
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
		for len(waiting[key]) > 0 && m.old.twin[n.index] == None {
			m.pairIfFree(n.index, waiting[key][0])
			waiting[key] = waiting[key][1:]
		}
	}
}

func (m matcher) pairIfFree(a, b int32) {
	switch {
	case m.new.twin[b] != None:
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
func (s *Side) free(parent int32, r reach, asNew func(int32) int32) (nodes []freeNode) {
	after := int32(None)
	s.Below(parent, func(i int32) {
		switch {
		case !r.deep && s.nodes[i].Parent != parent:
		case s.twin[i] == None:
			nodes = append(nodes, freeNode{i, after})
		case r.anchored:
			after = asNew(i)
		}
	})
	return nodes
}
