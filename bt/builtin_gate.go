package bt

import (
	"fmt"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The decorators that decide whether their child is ticked at all.

// checkResult refuses the literal IDLE in a port that gives a node's result.
func checkResult(p In[Status]) error {
	if s, ok := literalOf(p); ok && !s.isResult() {
		return fmt.Errorf("port %q: %v is not a result", p.b.name, s)
	}
	return nil
}

func resultFrom(e *engine, p In[Status]) Status {
	s := p.Get(&e.Context)
	if !s.isResult() {
		e.raise(fmt.Errorf("%v: %v is not a result", p.b, s))
	}
	return s
}

var runOnceType = builtin(spec.Spec{
	ID: "RunOnce", Targets: spec.NewerOnly, Flow: spec.Gate, Alone: spec.Skips | spec.Finishes, Withholds: spec.UnlessRunning,
	Keeps: spec.Memory{Holds: spec.LastResult, Kept: true}, Logs: spec.Logging{QuietAlone: true},
	Words: spec.Words{Alone: "runs its child only once, and {child ended}"},
	Doc:   "It keeps the child's first result. From then on it is SKIPPED or, if `then_skip` is false, returns that result.",
}, &runOnce{})

type runOnce struct {
	ThenSkip In[bool] `port:"then_skip" role:"skips_done" default:"true" doc:"whether later ticks are SKIPPED, or repeat the result"`
}

func (r *runOnce) tick(e *engine, n *node) Status {
	if kept := Status(e.state.memory(n)[0]); kept != Idle {
		if inputOr(&e.Context, r.ThenSkip, true) {
			return Skipped
		}
		return kept
	}
	s := e.tickChild(n, 0)
	if s.isFinished() {
		e.state.memory(n)[0] = byte(s)
	}
	return s
}

var preconditionType = builtin(spec.Spec{
	ID: "Precondition", Targets: spec.NewerOnly, Flow: spec.Gate, Withholds: spec.UnlessRunning, Logs: spec.Logging{Quiet: true},
	Words: spec.Words{Alone: "found {attr if} false{values}"},
	Doc:   "It starts the child only if the script is true, and otherwise returns `else`.",
}, &precondition{})

type precondition struct {
	If   In[string] `port:"if" role:"test" doc:"the script that must be true for the child to start"`
	Else In[Status] `port:"else" role:"result" default:"FAILURE" doc:"the result when it is not"`
}

func (p *precondition) prepare(*compiler, *node) error { return checkResult(p.Else) }

func (p *precondition) tick(e *engine, n *node) Status {
	if e.state.isRunning(n.kids[0]) || runPort(&e.Context, p.If.b, true) {
		return e.tickChild(n, 0)
	}
	return resultFrom(e, p.Else)
}

var blackboardCheckTypes = []*def.Type{
	blackboardCheckType[int]("Int"), blackboardCheckType[float64]("Double"),
	blackboardCheckType[bool]("Bool"), blackboardCheckType[string]("String"),
}

func blackboardCheckType[T any](suffix string) *def.Type {
	return builtin(spec.Spec{
		ID: "BlackboardCheck" + suffix, Targets: spec.Untargeted | spec.Version3,
		Flow: spec.Gate, Withholds: spec.Anytime,
		Words:    spec.Words{Alone: "found that {attr value_A} and {attr value_B} differ{values}"},
		Doc:      "It ticks the child for as long as the two values are equal. It is for version 3 files.",
		Portable: "put a _while guard on the child, or a ScriptCondition before it in a ReactiveSequence",
	}, &blackboardCheck{typ: value.TypeOf(reflect.TypeFor[T]())})
}

// blackboardCheck is version 3's BlackboardCheckInt and its kin.
type blackboardCheck struct {
	A        In[any]    `port:"value_A"`
	B        In[any]    `port:"value_B"`
	Mismatch In[Status] `port:"return_on_mismatch" role:"result" default:"FAILURE" doc:"the result when they differ"`
	typ      *value.Type
}

func (b *blackboardCheck) prepare(c *compiler, _ *node) error {
	for _, port := range []*binding{b.A.b, b.B.b} {
		if port.isLiteral() {
			v, err := b.typ.Convert(port.literal.Value(), c.enums)
			if err != nil {
				return fmt.Errorf("%v: %w", port, err)
			}
			port.literal.Set(v)
		}
	}
	return checkResult(b.Mismatch)
}

func (b *blackboardCheck) tick(e *engine, n *node) Status {
	x, xErr := b.typ.Convert(b.A.b.read(&e.Context), e.program.enums)
	y, yErr := b.typ.Convert(b.B.b.read(&e.Context), e.program.enums)
	if xErr == nil && yErr == nil && sameValue(x, y) {
		return e.tickChild(n, 0)
	}
	e.reset(n.kids[0])
	return resultFrom(e, b.Mismatch)
}

// sameValue compares two numbers or texts of one kind.
func sameValue(x, y value.Value) bool {
	switch x.Kind() {
	case value.Real:
		return script.Near(x.Real(), y.Real())
	case value.Text:
		return x.Text() == y.Text()
	}
	return x.Int() == y.Int()
}
