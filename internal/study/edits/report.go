package edits

import (
	"cmp"
	"fmt"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A reporter words what differs once the nodes are paired. In its methods, a is an old node and b a new one.
type reporter struct {
	old, new *side
	edits    []Edit
	told     map[Edit]bool
}

func (r *reporter) add(e Edit) {
	if !r.told[e] {
		r.told[e], r.edits = true, append(r.edits, e)
	}
}

func (r *reporter) addf(kind Kind, a, b int32, format string, args ...any) {
	r.add(Edit{kind, fmt.Sprintf(format, args...), r.old.Nodes[max(a, 0)].Pos, r.new.Nodes[max(b, 0)].Pos})
}

func (r *reporter) treeRenamed(before, after string, was, is source.Pos) {
	const unnamed = "(no ID)"
	r.add(Edit{Renamed, fmt.Sprintf("the tree %s is renamed to %s", cmp.Or(before, unnamed), cmp.Or(after, unnamed)), was, is})
}

// under reports all that is below a pair.
func (r *reporter) under(a, b int32) {
	for child := range r.old.Children(a) {
		r.removals(child, b)
	}
	for child := range r.new.Children(b) {
		r.additions(a, child)
	}
	kept := r.new.kept(b)
	r.moves(a, kept)
	for _, n := range kept {
		if r.node(r.new.Twin(n), n) {
			r.under(r.new.Twin(n), n)
		}
	}
}

// node reports what differs within a pair, and whether what is below the two can be compared.
func (r *reporter) node(a, b int32) (goOn bool) {
	before, after := r.old.Nodes[a].Node, r.new.Nodes[b].Node
	goOn = true
	switch {
	case before.Type != after.Type:
		r.addf(Replaced, a, b, "%s is now %s", title(before), title(after))
	case before.Callee == after.Callee:
	case !r.new.callees[before.Callee] && !r.old.callees[after.Callee] && r.old.Twin(a+1) == b+1:
		r.treeRenamed(before.Callee, after.Callee, r.old.Nodes[a+1].Pos, r.new.Nodes[b+1].Pos)
	default:
		r.addf(Replaced, a, b, "the call of %s is now a call of %s", before.Callee, after.Callee)
		goOn = !r.new.callees[before.Callee] && !r.old.callees[after.Callee]
	}
	if before.Type == after.Type && before.Name != after.Name && before.DisplayName() != after.DisplayName() {
		r.addf(Renamed, a, b, "%s is renamed to %s", title(before), after.DisplayName())
	}
	r.attributes(before, after)
	return goOn
}

func (r *reporter) removals(a, parent int32) {
	if r.old.Twin(a) != none {
		return
	}
	n, held := r.old.Nodes[a], r.old.stayed(a, r.new)
	switch {
	case len(held) == 0:
		r.addf(Removed, a, parent, "%s is gone%s", r.old.branch(a), r.old.place(" from ", a))
		return
	case n.IsSubTree():
		r.addf(Inlined, a, parent, "the subtree %s is inlined", n.Callee)
	default:
		r.addf(Removed, a, parent, "%s is gone from around %s", title(n.Node), r.old.titles(held))
	}
	for child := range r.old.Children(a) {
		r.removals(child, parent)
	}
}

func (r *reporter) additions(parent, b int32) {
	if r.new.Twin(b) != none {
		return
	}
	n, held := r.new.Nodes[b], r.new.stayed(b, r.old)
	switch {
	case len(held) == 0:
		r.addf(Added, parent, b, "%s is new%s", r.new.branch(b), r.new.place(" in ", b))
		return
	case n.IsSubTree():
		r.addf(Extracted, r.new.Twin(held[0]), b, "the subtree %s is extracted, and holds %s%s", n.Callee, r.new.titles(held), spelled(n.Node, "; its call has"))
	default:
		r.addf(Added, r.new.Twin(held[0]), b, "%s%s is new around %s", title(n.Node), spelled(n.Node, " with"), r.new.titles(held))
	}
	for child := range r.new.Children(b) {
		r.additions(parent, child)
	}
}

// stayed lists the kept nodes under i that did not come from, or go to, another part of the tree.
func (s *side) stayed(i int32, other *side) (nodes []int32) {
	home := s.Twin(s.keptAncestor(i))
	for _, n := range s.kept(i) {
		if other.keptAncestor(s.Twin(n)) == home {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// moves reports which of the new nodes were not under a, or have changed their order.
func (r *reporter) moves(a int32, kept []int32) {
	var stayed []int32
	for _, b := range kept {
		if was := r.new.Twin(b); r.old.keptAncestor(was) == a {
			stayed = append(stayed, was)
		} else {
			r.addf(Moved, was, b, "%s has moved%s%s", title(r.new.Nodes[b].Node), r.old.place(" from ", was), cmp.Or(r.new.place(" to ", b), " to the root"))
		}
	}
	for _, i := range outOfOrder(stayed) {
		side, neighbour := "after", i-1
		if i == 0 || i+1 < len(stayed) && stayed[i] > stayed[i+1] {
			side, neighbour = "before", i+1
		}
		b := r.old.Twin(stayed[i])
		r.addf(Moved, stayed[i], b, "%s has moved %s %s", title(r.new.Nodes[b].Node), side, title(r.new.Nodes[r.old.Twin(stayed[neighbour])].Node))
	}
}

func title(n *def.Node) string {
	switch {
	case n.IsSubTree():
		return "the call of " + n.Callee
	case n.DisplayName() != n.Type:
		return fmt.Sprintf("%s (%s)", n.Name, n.Type)
	}
	return n.Type
}

// spelled gives a node's attributes after a lead, if it has any.
func spelled(n *def.Node, lead string) (text string) {
	for _, a := range meaningful(n) {
		text, lead = fmt.Sprintf("%s%s %s=%q", text, lead, a.Name, tidy(a.Spelled())), ""
	}
	return text
}

func (s *side) titles(nodes []int32) string {
	const most = 4
	var words []string
	for _, i := range nodes[:min(len(nodes), most)] {
		words = append(words, title(s.Nodes[i].Node))
	}
	if len(nodes) > most {
		words = append(words, fmt.Sprintf("%d more", len(nodes)-most))
	}
	return plural.List(words)
}

// branch names a node with its attributes, and says how much is written below it.
func (s *side) branch(i int32) string {
	n, below := s.Nodes[i].Node, -1
	n.Walk(func(*def.Node) { below++ })
	if below == 0 {
		return title(n) + spelled(n, " with")
	}
	return fmt.Sprintf("%s%s, over %s,", title(n), spelled(n, " with"), plural.Count(below, "node"))
}

// place names a node's parent after a preposition. It is empty for the root.
func (s *side) place(preposition string, i int32) string {
	parent := s.Nodes[i].Parent
	if parent == none {
		return ""
	}
	if n := s.Nodes[parent]; n.IsSubTree() {
		return preposition + "the tree " + n.Callee
	}
	return preposition + title(s.Nodes[parent].Node)
}
