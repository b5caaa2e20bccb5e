package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// What a control that chooses among its children knows of them.

// A ChildName is a name that a child answers to.
type ChildName struct {
	Name     string
	Position int
}

// ChildNames lists what the children of node i are shown as, and then the IDs of the subtrees that they call
// under other names, unless such an ID could mean two children.
func (o *Outline) ChildNames(i int32) (names []ChildName) {
	children, uses := o.Nodes[i].Children, map[string]int{}
	for position, child := range children {
		shown, callee := namesOf(child)
		names = append(names, ChildName{shown, position})
		if uses[shown]++; callee != shown {
			uses[callee]++
		}
	}
	for position, child := range children {
		if shown, callee := namesOf(child); callee != "" && callee != shown && uses[callee] == 1 {
			names = append(names, ChildName{callee, position})
		}
	}
	return slices.Clip(names)
}

// namesOf sees through a call that was rebuilt from a trace, which has its path for a name if it had none.
func namesOf(n *def.Node) (shown, callee string) {
	if n.Called != "" && strings.HasPrefix(n.Name, n.Called+"::") {
		return n.Called, n.Called
	}
	return n.DisplayName(), cmp.Or(n.Called, n.Callee)
}

// Scorer returns the node that gives a child its score: the child, or the root of the subtree that it calls. It is -1 if there is none.
func (o *Outline) Scorer(child int32) int32 {
	for o.Nodes[child].IsSubTree() && o.Nodes[child].End > child+1 {
		child++
	}
	if n := o.Nodes[child]; n.Impl == nil || n.Impl.PortFor(spec.Score) == nil {
		return -1
	}
	return child
}

// Scorers lists the nodes whose scores node i works out, which it does before it ticks any child.
func (o *Outline) Scorers(i int32) (scorers []int32) {
	if typ := o.Nodes[i].Impl; typ == nil || typ.Flow != spec.Ranked {
		return nil
	}
	for child := range o.Children(i) {
		if scorer := o.Scorer(child); scorer >= 0 {
			scorers = append(scorers, scorer)
		}
	}
	return scorers
}

// SuggestChild ends a message about a name that no child has.
func SuggestChild(wrong string, children []ChildName) string {
	const mostShown = 8
	var names []string
	for _, child := range children {
		names = append(names, child.Name)
	}
	if hint := source.Suggest(wrong, slices.Values(names)); hint != "" || len(names) > mostShown {
		return hint
	}
	return "; it has " + strings.Join(names, ", ")
}
