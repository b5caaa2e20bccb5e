package replay

import (
	"fmt"
	"maps"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A tree is a header with what follows from it. Its slices go by UID.
type tree struct {
	nodes    []*record.Node
	children [][]int
	twin     []int            // the same node in the other tree, or 0
	scopes   *outline.Outline // nil if the header is not one that a tree could have
}

func newTree(h record.Header) *tree {
	size := len(h.Nodes) + 1
	t := &tree{append(make([]*record.Node, 0, size), new(record.Node)), make([][]int, size), make([]int, size), nil}
	for i, n := range h.Nodes {
		t.nodes = append(t.nodes, &h.Nodes[i])
		t.children[n.Parent] = append(t.children[n.Parent], n.UID)
	}
	target, _ := spec.ParseTarget(h.Target) // none, if it is not known
	t.scopes = t.outline(target)
	return t
}

func (t *tree) isLeaf(uid int) bool { return len(t.children[uid]) == 0 }

// ports returns a node's attributes without its guards and post scripts.
func ports(n *record.Node) map[string]string {
	all := maps.Clone(n.Attrs)
	maps.DeleteFunc(all, func(name, text string) bool {
		a := def.Attr{Name: name, Text: text}
		return !a.IsPort() || a.IsBlank()
	})
	return all
}

// The traits by which a node is known. None depends on UIDs, which shift with every edit.
const (
	byName = iota
	byPorts
	bySubtrees // the calls that it is in
	byAncestors
	byPrevious // sibling
	byNext
	traitCount
)

type traits [traitCount + 1]int // the last is its type

// likeness lists the traits that must agree, from the surest to the loosest.
var likeness = [][]int{
	{byName, byPorts, byAncestors, byPrevious, byNext},
	{byName, byPorts, byAncestors},
	{byName, byPorts, bySubtrees},
	{byName, byPorts, byAncestors, byNext},
	{byName, byPorts, byAncestors, byPrevious},
	{byName, byPorts, bySubtrees, byNext},
	{byName, byPorts, bySubtrees, byPrevious},
	{byName, byPorts},
	{byName, bySubtrees},
	{byName},
	{byPorts},
}

func (t *tree) traits(number func(...any) int) []traits {
	all := make([]traits, len(t.nodes))
	for _, n := range t.nodes[1:] {
		x, above := &all[n.UID], all[n.Parent]
		x[traitCount], x[byName], x[byPorts] = number(n.Type), number(n.Name), number(n.Subtree, fmt.Sprintf("%q", ports(n)))
		x[byAncestors], x[bySubtrees] = number(above[byAncestors], above[traitCount], above[byName]), above[bySubtrees]
		if t.nodes[n.Parent].Type == def.SubTreeType {
			x[bySubtrees] = number(above[bySubtrees], above[byName])
		}
	}
	for _, siblings := range t.children {
		for i := 1; i < len(siblings); i++ {
			left, right := &all[siblings[i-1]], &all[siblings[i]]
			left[byNext], right[byPrevious] = number(right[byName], right[byPorts]), number(left[byName], left[byPorts])
		}
	}
	return all
}

// match pairs the nodes of two trees. Nodes that are alike pair up in order: first only where both
// trees have as many of them, which leaves no doubt, and then as far as they go.
func match(a, b *tree) {
	numbers := map[string]int{}
	number := func(parts ...any) int {
		key := fmt.Sprintf("%#v", parts)
		if numbers[key] == 0 {
			numbers[key] = len(numbers) + 1
		}
		return numbers[key]
	}
	ofA, ofB := a.traits(number), b.traits(number)
	for _, sure := range []bool{true, false} {
		for _, wanted := range likeness {
			inB := b.unmatched(ofB, wanted)
			for key, these := range a.unmatched(ofA, wanted) {
				if those := inB[key]; !sure || len(these) == len(those) {
					for i := range min(len(these), len(those)) {
						a.twin[these[i]], b.twin[those[i]] = those[i], these[i]
					}
				}
			}
		}
	}
}

func (t *tree) unmatched(all []traits, wanted []int) map[traits][]int {
	groups := map[traits][]int{}
	for uid := 1; uid < len(all); uid++ {
		if t.twin[uid] == 0 {
			key := traits{traitCount: all[uid][traitCount]}
			for _, trait := range wanted {
				key[trait] = all[uid][trait]
			}
			groups[key] = append(groups[key], uid)
		}
	}
	return groups
}
