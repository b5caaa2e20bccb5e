package sim

import (
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A binder copies the trees that a run uses, and gives every node in them something to run as.
type binder struct {
	sim      *Simulation
	project  *project.Project
	mistakes *source.List

	real      map[string]*def.Type // Nav2's types and the caller's
	standIns  map[string]*def.Type
	mockTypes map[string]*def.Type
	passTypes map[string]*def.Type

	trees   map[string]*def.Tree
	unbound []*def.Tree
	written map[*def.Node]*def.Node // for a copy that does not run as its own type, the original
}

func newBinder(s *Simulation, p *project.Project, types []bt.Node, mistakes *source.List) *binder {
	return &binder{
		sim: s, project: p, mistakes: mistakes,
		real: stock.With(types), standIns: map[string]*def.Type{},
		mockTypes: map[string]*def.Type{}, passTypes: map[string]*def.Type{},
		trees: map[string]*def.Tree{}, written: map[*def.Node]*def.Node{},
	}
}

// known returns the types that run as themselves.
func (b *binder) known() map[string]*def.Type {
	known := maps.Clone(inside.Builtins())
	delete(known, def.SubTreeType)
	maps.Copy(known, b.real)
	return known
}

func (b *binder) addStandIns(standIns []scenario.StandIn) {
	if len(standIns) == 0 {
		return
	}
	known, used := b.known(), map[string]bool{}
	for _, tree := range b.project.Trees {
		project.Walk(tree.Root, func(n *def.Node) { used[n.Type] = true })
	}
	delete(used, def.SubTreeType)
	for _, s := range standIns {
		if !used[s.Type.Text] {
			b.mistakes.Addf(s.Type.Pos, "no loaded tree has a node of type %q%s", s.Type.Text, source.Suggest(s.Type.Text, maps.Keys(used)))
		}
		if b.standIns[s.Type.Text] = known[s.As.Text]; known[s.As.Text] == nil {
			b.mistakes.Addf(s.As.Pos, "%q is not a built-in or Nav2 node type%s", s.As.Text, source.Suggest(s.As.Text, maps.Keys(known)))
		}
	}
}

// bindAll binds a tree and those that it calls.
func (b *binder) bindAll(main *def.Tree) *def.Tree {
	bound := b.use(main.ID, main)
	for len(b.unbound) > 0 {
		tree := b.unbound[0]
		b.unbound = b.unbound[1:]
		if tree.Root != nil {
			tree.Root = b.bind(tree.Root)
		}
	}
	for id, tree := range b.project.Trees {
		if b.trees[id] == nil {
			b.trees[id] = tree // never compiled, but a misspelled call may have meant it
		}
	}
	return bound
}

func (b *binder) use(id string, tree *def.Tree) *def.Tree {
	if b.trees[id] == nil && tree != nil {
		b.trees[id] = new(*tree)
		b.unbound = append(b.unbound, b.trees[id])
	}
	return b.trees[id]
}

func (b *binder) bind(written *def.Node) *def.Node {
	n := new(*written)
	standIn, hasStandIn := b.standIns[n.Type]
	switch {
	case n.IsSubTree():
		b.use(n.Callee, b.project.Trees[n.Callee])
	case standIn != nil:
		n.Impl, b.written[n] = standIn, written
		n.Attrs = slices.DeleteFunc(slices.Clone(n.Attrs), func(a def.Attr) bool { return a.IsPort() && standIn.Port(a.Name) == nil })
	case b.real[n.Type] != nil:
		n.Impl = b.real[n.Type]
	case inside.Builtins()[n.Type] != nil && !b.project.IsUsersOwn(n):
	case len(n.Children) == 0:
		n.Impl, b.written[n] = b.mockType(n), written
	case len(n.Children) == 1:
		n.Impl, b.written[n] = b.passType(n), written
	default:
		if !hasStandIn { // a wrong one is already reported
			b.mistakes.Addf(n.Pos, "unknown node type %q has %d children%s\n  To run it as a known type, add a line like this to the scenario:\n  stand_in: {%s: %s}",
				n.Type, len(n.Children), b.suggestType(n), n.Type, b.likelyControl(n))
		}
		n.Impl = inside.Def(bt.Control(n.Type, unknownControl{})).Impl // so that compiling finds the other mistakes
	}
	n.Children = make([]*def.Node, len(written.Children))
	for i, child := range written.Children {
		n.Children[i] = b.bind(child)
	}
	return n
}

func (b *binder) suggestType(n *def.Node) string { return source.Suggest(n.Type, maps.Keys(b.known())) }

func (b *binder) likelyControl(n *def.Node) string {
	known := b.known()
	if meant := known[source.Nearest(n.Type, maps.Keys(known))]; meant != nil && meant.Category == def.Control {
		return meant.ID
	}
	return "Sequence"
}

func (b *binder) mockType(n *def.Node) *def.Type {
	if b.mockTypes[n.Type] == nil {
		b.mockTypes[n.Type] = inside.Def(inside.Mock(n.Type, &mock{sim: b.sim})).Impl
		if meant := source.Nearest(n.Type, maps.Keys(inside.Builtins())); strings.EqualFold(meant, n.Type) && b.project.Models[n.Type] == nil {
			b.sim.noticef(n.Pos, "%q runs as a mock; did you mean the built-in %q?", n.Type, meant)
		}
	}
	return b.mockTypes[n.Type]
}

func (b *binder) passType(n *def.Node) *def.Type {
	if b.passTypes[n.Type] == nil {
		b.passTypes[n.Type] = inside.Def(bt.Decorator(n.Type, passThrough{})).Impl
		b.sim.noticef(n.Pos, "unknown node type %q passes its child's status through%s", n.Type, b.suggestType(n))
	}
	return b.passTypes[n.Type]
}

// unknownControl is compiled, but never run.
type unknownControl struct{ Ports bt.Ports }

func (*unknownControl) Tick(*bt.Context, []bt.Child) bt.Status { return bt.Failure }

func (*unknownControl) OnHalted(*bt.Context) {}

// header describes the tree as it was written, and not the types that ran in its place.
func (b *binder) header(o *outline.Outline) record.Header {
	shown := *o
	shown.Nodes = slices.Clone(o.Nodes)
	for i, n := range o.Nodes {
		if written := b.written[n.Node]; written != nil {
			shown.Nodes[i].Node = new(*written)
			shown.Nodes[i].Impl = &def.Type{ID: n.Type}
		}
	}
	h := record.NewHeader(&shown, b.project.Models)
	for i, n := range o.Nodes {
		if standIn := b.standIns[n.Type]; standIn != nil {
			h.Nodes[i].StandIn = standIn.ID
		}
	}
	return h
}

func (b *binder) mocks(o *outline.Outline) []*mockState {
	mocks := make([]*mockState, len(o.Nodes))
	for i, n := range o.Nodes {
		if n.Impl != nil && n.Impl == b.mockTypes[n.Type] {
			mocks[i] = new(mockState)
		}
	}
	return mocks
}
