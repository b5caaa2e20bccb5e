// Package mutants lists the small mistakes that someone could make in a tree. It goes by the nodes' Specs.
//
// A scenario names nodes by type, name and number, so an edit keeps those where it can: another type comes as
// a stand-in, and a node that is dropped stays in its place and is skipped.
package mutants

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Edit is one mistake.
type Edit struct {
	Pos  source.Pos // of what is changed
	Text string
	Node *def.Node // as it was loaded; the edit matters only to a run that comes to this node

	change func(*def.Node) // is given a copy that has its own Attrs and Children
}

// In returns a copy of a tree, of any load of the same file, with the edit made.
func (e Edit) In(tree *def.Tree) *def.Tree {
	edited := *tree
	edited.Root = e.below(tree.Root)
	return &edited
}

func (e Edit) below(n *def.Node) *def.Node {
	own := *n
	own.Attrs, own.Children = slices.Clone(n.Attrs), slices.Clone(n.Children)
	if n.Pos.Line() == e.Node.Pos.Line() && n.Pos.Column() == e.Node.Pos.Column() && n.Type == e.Node.Type {
		e.change(&own)
		return &own
	}
	for i, child := range n.Children {
		own.Children[i] = e.below(child)
	}
	return &own
}

// Of lists the edits of a tree as it was loaded, in the order of its nodes. typeOf gives each node's type.
func Of(tree *def.Tree, types *catalog.Catalog, typeOf func(*def.Node) *def.Type) []Edit {
	f := finder{target: types.Target(), typeOf: typeOf}
	for t := range types.Types() {
		if t = t.For(f.target); t.HasCode() && t.Origin == spec.BTCPP && len(t.Ports)+len(t.Results) == 0 && !t.Yields && !t.Keeps.Kept {
			f.plain = append(f.plain, t)
		}
	}
	slices.SortFunc(f.plain, func(a, b *def.Type) int { return cmp.Compare(a.ID, b.ID) })
	f.visit(tree.Root, nil)
	return f.edits
}

type finder struct {
	target spec.Target
	typeOf func(*def.Node) *def.Type
	plain  []*def.Type // the built-ins that are no more than their flow
	edits  []Edit
}

func (f *finder) add(n *def.Node, pos source.Pos, change func(*def.Node), format string, args ...any) {
	f.edits = append(f.edits, Edit{pos, fmt.Sprintf(format, args...), n, change})
}

func (f *finder) visit(n, parent *def.Node) {
	f.retype(n)
	if parent != nil && len(n.Children) == 0 {
		f.drop(n, parent)
	}
	for _, a := range n.Attrs {
		f.editAttr(n, a)
	}
	f.swapChildren(n)
	for _, child := range n.Children {
		f.visit(child, n)
	}
}

// standIn adds the edit that runs a node as the first plain type that fits, if there is one.
func (f *finder) standIn(n *def.Node, fits func(*def.Type) bool, text func(id string) string) {
	if i := slices.IndexFunc(f.plain, fits); i >= 0 {
		t := f.plain[i]
		f.add(n, n.Pos, func(n *def.Node) { n.Impl, n.StandIn = t, true }, "%s %s", n.DisplayName(), text(t.ID))
	}
}

func (f *finder) retype(n *def.Node) {
	t := f.typeOf(n)
	becomes := func(flow spec.Flow, rechecks bool) {
		f.standIn(n, func(twin *def.Type) bool {
			return twin.Flow == flow && twin.GoOn == t.GoOn && twin.Rechecks == rechecks && twin.Children.Has(len(n.Children))
		}, func(id string) string { return "becomes " + id })
	}
	switch {
	case len(n.Children) == 1 && t.HasCode() && t.Category == spec.Decorator:
		f.standIn(n, func(t *def.Type) bool { return t.Flow == spec.InOrder }, func(string) string { return "is removed, and its child stays" })
	case len(n.Children) < 2:
	case t.Flow == spec.Branch:
		becomes(spec.Branch, !t.Rechecks)
	case t.Flow == spec.Reactive, t.Flow == spec.Overlap, t.Flow == spec.InOrder && t.RemembersPosition():
		becomes(spec.InOrder, false)
	case t.Flow == spec.CleanUp:
		f.standIn(n, func(twin *def.Type) bool { return twin.Flow == spec.InOrder && twin.GoOn == spec.Succeeds }, func(id string) string { return "becomes " + id })
	case t.Flow == spec.InOrder:
		becomes(spec.Reactive, false)
	}
}

// drop is for a leaf or a call.
func (f *finder) drop(n, parent *def.Node) {
	above := f.typeOf(parent)
	switch {
	case len(parent.Children) < 2 || !above.TakesTurns() && above.Flow != spec.Overlap:
	case !f.target.In(spec.Version3):
		f.add(n, n.Pos, func(n *def.Node) {
			n.Attrs = append(slices.DeleteFunc(n.Attrs, func(a def.Attr) bool { return a.IsScript() }), def.Attr{Name: def.SkipIf, Text: "true", Pos: n.Pos})
		}, "%s is dropped", n.DisplayName())
	case n.IsSubTree():
	case cmp.Or(f.typeOf(n).Category, n.Tag) == spec.Condition || above.Flow == spec.Reactive && n == parent.Children[0]: // version 3 cannot skip
		goOn := above.GoOn & spec.Finishes
		f.standIn(n, func(t *def.Type) bool { return t.Flow == spec.Leaf && t.Alone == goOn }, func(id string) string { return "becomes " + id })
	}
}

func (f *finder) swapChildren(n *def.Node) {
	if t := f.typeOf(n); !t.HasCode() || t.Flow == spec.Shuffled || t.Flow == spec.SideBySide || t.Flow == spec.ByName {
		return
	}
	for i := 1; i < len(n.Children); i++ {
		if a, b := n.Children[i-1], n.Children[i]; !areAlike(a, b) {
			f.add(n, a.Pos, func(n *def.Node) { n.Children[i-1], n.Children[i] = n.Children[i], n.Children[i-1] },
				"%s changes places with the next node, %s", a.DisplayName(), b.DisplayName())
		}
	}
}

func areAlike(a, b *def.Node) bool {
	return a.Type == b.Type && a.DisplayName() == b.DisplayName() && slices.EqualFunc(a.Children, b.Children, areAlike) &&
		slices.EqualFunc(a.Attrs, b.Attrs, func(a, b def.Attr) bool { return a.Name == b.Name && a.Text == b.Text })
}
