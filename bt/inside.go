package bt

import (
	"reflect"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

func init() { hook.Engine = engine{} }

// engine serves package inside, which documents these methods.
type engine struct{}

func (engine) Node(n *def.Node) any              { return Node{n} }
func (engine) Def(n any) *def.Node               { return n.(Node).def }
func (engine) Builtins() map[string]*def.Type    { return builtins }
func (engine) Outline(tree any) *outline.Outline { return tree.(*Tree).outline }
func (engine) Enums(tree any) value.Enums        { return tree.(*Tree).enums }
func (engine) At(c any) int32                    { return c.(*Context).node }
func (engine) RunScript(c any, code string)      { c.(*Context).runCode(code, false) }

func (engine) WithTree(tree *def.Tree) any { return withTree(tree) }

func (engine) Subtrees(options any) (map[string]*def.Tree, error) {
	config := configure(nil, options.([]CompileOption))
	return config.trees, config.errors.Err()
}

func (engine) Compile(main *def.Tree, trees map[string]*def.Tree, options any) (any, error) {
	return compile(main, configure(trees, options.([]CompileOption)))
}

func (engine) Entries(instance any) ([]*value.Slot, []value.Entry) {
	c := &instance.(*Instance).c
	if h := c.host(); h != nil && h.dynamic.named != nil {
		return h.dynamic.named, c.board.Entries
	}
	return c.program.named, c.board.Entries
}

func (engine) Mock(id string, prototype any) any {
	t := newType(id, def.Action, reflect.ValueOf(prototype), shape{wire: wireAction})
	t.others = nil
	return Node{&def.Node{Type: id, Impl: &t.Type}}
}

func (engine) WillRun(context any) {
	c := context.(*Context)
	c.haltLaterBranches(&c.program.nodes[c.node])
}

func (engine) Intercept(instance, with any) {
	c := &instance.(*Instance).c
	c.needHost().watch.interceptor, _ = with.(interceptor)
	c.hosted = true
}
