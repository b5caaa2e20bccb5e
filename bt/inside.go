package bt

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func init() { hook.Engine = internals{} }

// internals serves package inside, which documents these methods.
type internals struct{}

func (internals) Node(n *def.Node) any              { return Node{n} }
func (internals) Def(n any) *def.Node               { return n.(Node).def }
func (internals) Builtins() []*def.Type             { return builtinTypes }
func (internals) Outline(tree any) *outline.Outline { return tree.(*Tree).outline }
func (internals) Enums(tree any) value.Enums        { return tree.(*Tree).enums }
func (internals) Target(tree any) spec.Target       { return tree.(*Tree).target }
func (internals) At(c any) int32                    { return c.(*Context).node }
func (internals) RunScript(c any, code string)      { runCode(c.(*Context), code, false) }
func (internals) WithTree(tree *def.Tree) any       { return withTree(tree) }

func (internals) Options(options any) (hook.Settings, error) {
	config := configure(def.Trees{}, options.([]CompileOption))
	return hook.Settings{Subtrees: config.subtrees, Enums: config.enums, Target: config.target}, config.errors.Err()
}

func (internals) Compile(main *def.Tree, trees def.Library, substitute hook.Substitute, options any) (any, error) {
	config := configure(trees, options.([]CompileOption))
	config.substitute = substitute
	return compile(main, config)
}

func (internals) Check(main *def.Tree, trees def.Library, enums value.Enums, target spec.Target) error {
	config, placeholders := configure(trees, nil), map[*def.Type]*def.Type{}
	config.enums, config.target = enums, target
	config.substitute = func(n *def.Node, _ *source.List) *def.Type {
		if placeholders[n.Impl] == nil {
			placeholders[n.Impl] = placeholder(n.Impl)
		}
		return placeholders[n.Impl]
	}
	_, err := compileNodes(main, config)
	return err
}

// placeholder returns a type that is compiled but never run. It takes what an exact model says, or else anything.
func placeholder(model *def.Type) *def.Type {
	s := spec.Spec{OtherPorts: true, Children: spec.AtLeast(0)}
	if model.Exact {
		s = model.Spec
	}
	t := newType(spec.Spec{}, reflect.ValueOf(&struct{}{}), shape{})
	t.Spec = s
	return &t.Type
}

func (internals) Entries(instance any) ([]*value.Slot, []value.Entry) {
	board := &instance.(*Instance).engine.board
	return board.keys.named, board.Entries
}

func (internals) Mock(prototype any) *def.Type {
	t := newType(spec.Spec{Category: spec.Action}, reflect.ValueOf(prototype), shape{wire: wireAction})
	t.others = nil
	return &t.Type
}

func (internals) WillRun(context any) {
	e := (*engine)(unsafe.Pointer(context.(*Context))) // a mock's Context is always an engine's, and is all of it
	haltLaterBranches(e, &e.program.nodes[e.node])
}

func (internals) Intercept(instance, with any) {
	all := &instance.(*Instance).engine.needServices().observers
	all.interceptor, _ = with.(interceptor)
	all.program = nil
}

func (internals) OnStart(instance any, f func(node int32)) {
	all := &instance.(*Instance).engine.needServices().observers
	all.starting, all.program = f, nil
}
func (internals) Tape(instance any, w *tape.Writer) { instance.(*Instance).attachTape(w) }

func (internals) SetTriggers(instance any, triggers func(node int32) bool) {
	instance.(*Instance).engine.needServices().triggers = triggers
}

func (internals) SetDealer(instance any, d hook.Dealer) {
	instance.(*Instance).engine.needServices().dealer = d
}

func (internals) Trigger(context any) bool {
	c := context.(*Context)
	if c.hasServices && c.extra.services.triggers != nil {
		return c.extra.services.triggers(c.node)
	}
	return c.program.nodes[c.node].typ.Trigger.Default
}

func (internals) Ports(context any) any {
	c := context.(*Context)
	return Ports{all: c.program.nodes[c.node].ports, readOnly: true}
}

func (internals) Write(context any, key string, v any) {
	c := context.(*Context)
	o := c.program.outline
	slot := c.board.slot(o.Resolve(o.Nodes[c.node].Scope, key))
	c.board.entry(slot).Set(value.Of(v))
	c.noteWrites(slot.Index)
}

func (internals) TakeEvent(context any, event string) (payload any, found bool) {
	v, found := context.(*Context).takeEvent(event)
	return v.Any(), found
}

func (internals) TickCleanups(instance any, now time.Duration) error {
	_, err := instance.(*Instance).fullTick(instant{true, now}, cleanupsAlone)
	return err
}
