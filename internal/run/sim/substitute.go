package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// withStandIns adds the stand-ins of the project and then of a scenario to a catalog. The project's yield to real types.
func withStandIns(types *catalog.Catalog, p *project.Project, program map[string]*def.Node, own []scenario.StandIn, mistakes *source.List) *catalog.Catalog {
	if len(own)+len(p.StandIns) == 0 {
		return types
	}
	used, byID := p.UsedTypes(), map[string]*def.Type{}
	all := slices.DeleteFunc(slices.Clone(p.StandIns), func(s project.StandIn) bool { return !used[s.Type] || program[s.Type] != nil })
	for _, s := range own {
		if !used[s.Type.Text] {
			mistakes.Addf(s.Type.Pos, "no loaded tree has a node of type %q%s", s.Type.Text, source.Suggest(s.Type.Text, maps.Keys(used)))
		}
		all = append(all, project.StandIn{Type: s.Type.Text, As: s.As.Text, Pos: s.As.Pos})
	}
	for _, s := range all {
		as, err := stock.StandIn(types, s)
		mistakes.Add(err)
		byID[s.Type] = cmp.Or(as, anyControl) // so that its nodes are not reported too
	}
	return types.WithStandIns(byID)
}

// substitutes give something to run as to the nodes whose types have no code.
type substitutes struct {
	sim     *Simulation
	types   *catalog.Catalog
	mock    *def.Type
	noticed map[string]bool // by type
	hints   standInHints
}

func newSubstitutes(s *Simulation, types *catalog.Catalog, main *def.Tree, trees def.Library) *substitutes {
	return &substitutes{sim: s, types: types, mock: inside.Mock(&mock{sim: s}), noticed: map[string]bool{},
		hints: standInHints{types: types, main: main, trees: trees}}
}

func (x *substitutes) of(n *def.Node, mistakes *source.List) *def.Type {
	isNew := !x.noticed[n.Type]
	x.noticed[n.Type] = true
	switch len(n.Children) {
	case 0:
		if isNew && !n.Impl.IsDescribed() {
			x.noticeWrongCase(n)
		}
		return x.mock
	case 1:
		if isNew {
			x.sim.noticef(n.Pos, "unknown node type %q passes its child's status through%s", n.Type, x.hint(n))
			x.sim.unknown.notices = append(x.sim.unknown.notices, typeNotice{n.Type, x.sim.notices[len(x.sim.notices)-1]})
		}
		return x.sim.unknownParent(n)
	}
	if x.sim.unknown.allowsControls || x.sim.unknown.program[n.Type] != nil { // a proof has set a program's code aside
		return x.sim.unknownParent(n)
	}
	if !mistakes.Full() {
		mistakes.Addf(n.Pos, "unknown node type %q has %d children%s\n  %s", n.Type, len(n.Children), x.hint(n), x.hints.of(n.Type))
	}
	return anyControl // so that compiling finds the other mistakes
}

func (x *substitutes) noticeWrongCase(n *def.Node) {
	builtins := x.types.IDs(func(t *def.Type) bool { return t.IsBuiltin() })
	if meant := source.Nearest(n.Type, builtins); strings.EqualFold(meant, n.Type) {
		x.sim.noticef(n.Pos, "%q runs as a mock; did you mean the built-in %q?", n.Type, meant)
	}
}

func (x *substitutes) hint(n *def.Node) string {
	if x.types.Stock(n.Type) != nil && n.Impl.IsDescribed() {
		return fmt.Sprintf("; its model at %v shows that it is not the one that bt has", n.Impl.Pos)
	}
	return source.Suggest(n.Type, x.types.IDs(stock.CanStandIn))
}

var anyControl = inside.Def(bt.Control("unknown control", neverRun{})).Impl

// neverRun is only compiled.
type neverRun struct{ Ports bt.Ports }

func (*neverRun) ChildCount() (least, most int)          { return 0, -1 }
func (*neverRun) Tick(*bt.Context, []bt.Child) bt.Status { return bt.Failure }
func (*neverRun) OnHalted(*bt.Context)                   {}
