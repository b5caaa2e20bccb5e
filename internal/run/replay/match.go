package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A tree is the recorded or the edited one.
type tree struct {
	*recorded.Wiring
	twin     []int           // by UID, the same node in the other tree, or 0
	scripted map[string]bool // the keys that its scripts and built-in nodes write
}

func newTree(w *recorded.Wiring, h record.Header) *tree {
	return &tree{w, make([]int, len(w.Nodes)), recorded.ScriptedKeys(h)}
}

func (t *tree) isCall(uid int) bool { return t.Nodes[uid].Type == def.SubTreeType }

// portTrait spells a node's ports by where they lead, which outlasts a move into a subtree that has its own names for them.
func (t *tree) portTrait(uid int) string {
	all := map[string]string{}
	for name, port := range t.Ports(uid) {
		if all[name] = port.Text; port.IsEntry() {
			all[name] = "{" + port.Entry.Key + "}"
		}
	}
	return fmt.Sprintf("%q", all)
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
	all := make([]traits, len(t.Nodes))
	for _, n := range t.Nodes[1:] {
		x, above := &all[n.UID], all[n.Parent]
		x[traitCount], x[byName], x[byPorts] = number(n.Type), number(n.Name), number(n.Subtree, t.portTrait(n.UID))
		x[byAncestors], x[bySubtrees] = number(above[byAncestors], above[traitCount], above[byName]), above[bySubtrees]
		if t.isCall(n.Parent) {
			x[bySubtrees] = number(above[bySubtrees], above[byName])
		}
	}
	for _, siblings := range t.Children {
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
	if slices.EqualFunc(a.Nodes, b.Nodes, differOnlyInKeys) { // a renamed entry may take another's name, and mislead the traits
		matchInOrder(a, b)
		return
	}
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

func matchInOrder(a, b *tree) {
	for uid := range a.twin {
		a.twin[uid], b.twin[uid] = uid, uid
	}
}

func differOnlyInKeys(a, b *record.Node) bool {
	isKey := func(text string) bool {
		_, is := (&def.Attr{Text: text}).Key()
		return is
	}
	return a.Parent == b.Parent && a.Type == b.Type && a.Name == b.Name &&
		maps.EqualFunc(a.Attrs, b.Attrs, func(x, y string) bool { return x == y || isKey(x) && isKey(y) })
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
