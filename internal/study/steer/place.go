package steer

import (
	"fmt"
	"hash/fnv"

	"github.com/ticktree/ticktree/internal/record"
)

// A Place names a node so that it can be found in a later edition of the tree, where its UID and its path may differ.
type Place struct {
	UID  int    `json:"uid"` // 0 if the tree no longer has the node
	Name string `json:"name"`

	mark mark
}

// A mark tells namesakes apart by their order, which means something only while there are as many of them.
type mark struct {
	kin        uint64 // stands for the node's type and name, and those of the SubTrees above it
	nth, among int
}

// Lost says why a Place has no UID.
const Lost = "the tree no longer has this node, or has another number of nodes like it"

// Places has those of one tree.
type Places struct {
	nodes []record.Node
	marks []mark
	uids  map[mark]int
}

// NewPlaces returns the Places of a tree's nodes.
func NewPlaces(h record.Header) Places {
	p := Places{h.Nodes, make([]mark, len(h.Nodes)), map[mark]int{}}
	calls, counts := make([]uint64, len(h.Nodes)+1), map[uint64]int{} // by UID, the call that its children are in
	for i, n := range h.Nodes {
		hash := fnv.New64a()
		_, _ = fmt.Fprintf(hash, "%d %q %q %q", calls[n.Parent], n.Type, n.Name, n.Subtree)
		kin := hash.Sum64()
		if calls[n.UID] = calls[n.Parent]; n.Subtree != "" {
			calls[n.UID] = kin
		}
		p.marks[i] = mark{kin: kin, nth: counts[kin]}
		counts[kin]++
	}
	for i := range p.marks {
		p.marks[i].among = counts[p.marks[i].kin]
		p.uids[p.marks[i]] = i + 1
	}
	return p
}

// Of returns a node's Place.
func (p Places) Of(uid int) Place { return Place{uid, p.nodes[uid-1].Name, p.marks[uid-1]} }

// Find returns a Place of another edition with the UID that it has in this one.
func (p Places) Find(earlier Place) Place {
	earlier.UID = p.uids[earlier.mark]
	return earlier
}
