package lint

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// These stand in for the program's types while a tree is compiled. They take any port, and never run.
type (
	anyLeaf    struct{ Ports bt.Ports }
	anyControl struct{ Ports bt.Ports }
)

func (*anyLeaf) OnStart(*bt.Context) bt.Status   { return bt.Failure }
func (*anyLeaf) OnRunning(*bt.Context) bt.Status { return bt.Failure }
func (*anyLeaf) OnHalted(*bt.Context)            {}

func (*anyControl) Tick(*bt.Context, []bt.Child) bt.Status { return bt.Failure }
func (*anyControl) OnHalted(*bt.Context)                   {}

func (u *unit) bind() {
	u.used = map[string]bool{}
	u.Bind(func(n *def.Node) *def.Type {
		u.used[n.Type] = true
		switch {
		case stock.Types[n.Type] != nil:
			return stock.Types[n.Type]
		case inside.Builtins()[n.Type] != nil && !u.IsUsersOwn(n):
			return nil
		case len(n.Children) == 0:
			return inside.Def(inside.Mock(n.Type, &anyLeaf{})).Impl
		}
		return inside.Def(bt.Control(n.Type, anyControl{})).Impl
	})
}
