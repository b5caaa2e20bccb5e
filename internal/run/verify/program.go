package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A program is what a proof makes of a program's Go types.
//
// Its leaves stand for the world, which one run of their code would not cover, so each is a mock that may do
// all that its kind and its ports allow. A decorator or a control is run if the state holds all that it
// depends on. Otherwise it is unknown, which covers whatever its code does.
type program struct {
	types    map[string]*def.Node // as the simulation gets them
	stateful map[string]bool      // the leaves that may answer differently because they were asked before
	async    map[string]bool      // those that write between ticks
	notRun   map[string]string    // why a decorator or a control is unknown
}

func newProgram(types map[string]*def.Node) *program {
	p := &program{types: maps.Clone(types), stateful: map[string]bool{}, async: map[string]bool{}, notRun: map[string]string{}}
	for id, n := range types {
		traits := inside.Traits(n.Impl)
		switch {
		case n.Impl.Origin != spec.Program: // the same code, which leaves its trigger to the search
			if n.Impl.HasTrigger() {
				p.types[id] = new(*n)
				p.types[id].Impl = stock.Catalog.Stock(id)
			}
		case n.Impl.Category == spec.Condition:
			p.types[id], p.stateful[id] = withoutCode(n, spec.Finishes), traits.HasState
		case n.Impl.Category == spec.Action:
			p.types[id], p.async[id] = withoutCode(n, spec.Finishes|spec.Skips|spec.Runs.If(traits.Runs)), traits.Async
		case traits.Uncaptured != "":
			p.types[id], p.notRun[id] = withoutCode(n, 0), traits.Uncaptured
		}
	}
	return p
}

// withoutCode returns the model of a type. Its ports' defaults are set on it, since only code applies those.
func withoutCode(n *def.Node, alone spec.Set) *def.Node {
	model := *n
	model.Impl, model.Attrs = &def.Type{Spec: n.Impl.Spec, Pos: n.Impl.Pos}, slices.Clone(n.Attrs)
	model.Impl.Alone = alone
	for _, port := range n.Impl.Ports {
		if port.HasDefault && n.Attr(port.Name) == nil {
			model.Attrs = append(model.Attrs, def.Attr{Name: port.Name, Text: port.Default, Pos: n.Pos})
		}
	}
	return &model
}

// An outsider is a type that was run for real, and turned out to depend on more than the state.
type outsider struct {
	id  string // "" if it could be any of them
	why string
}

func (o *outsider) Error() string {
	return fmt.Sprintf("cannot search %s: %s", cmp.Or(o.id, "the tree"), o.why)
}

var errUnsteady = &outsider{why: "the same tick went two ways"}

// setAside makes an outsider unknown, and reports whether that changed anything.
func (p *program) setAside(o *outsider) (changed bool) {
	for id, n := range p.types {
		if (o.id == "" || o.id == id) && n.Impl.HasCode() && n.Impl.Origin == spec.Program {
			p.types[id], p.notRun[id], changed = withoutCode(n, 0), o.why, true
		}
	}
	return changed
}
