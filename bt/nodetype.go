package bt

import (
	"context"
	"reflect"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// What the engine calls on a program's own nodes.
type (
	checker interface{ Check(*Context) bool }
	doer    interface{ Do(*Context) Status }
	actor   interface {
		OnStart(*Context) Status
		OnRunning(*Context) Status
		OnHalted(*Context)
	}
	runner interface {
		Run(context.Context, *Context) error
	}
	controller interface {
		Tick(*Context, []Child) Status
		OnHalted(*Context)
	}
	decorator interface {
		Tick(*Context, Child) Status
		OnHalted(*Context)
	}
)

// Condition returns a leaf that succeeds when Check returns true, and fails otherwise.
//
// The prototype is copied, shallowly, for each node of each instance; see [Action].
func Condition[T any, P interface {
	*T
	Check(*Context) bool
}](id string, prototype T) Node {
	return define(spec.Spec{ID: id, Category: spec.Condition}, &prototype, shape{wire: wireCondition, starting: "Check"})
}

// ConditionFunc returns a [Condition] that has no ports and no state.
func ConditionFunc(id string, check func(*Context) bool) Node {
	return define(spec.Spec{ID: id, Category: spec.Condition}, &check, shape{isFunc: true, wire: wireCheck(check)})
}

// Instant returns a leaf that does its work within one tick. It is a fault for Do to return [Running].
//
// The prototype is copied, shallowly, for each node of each instance; see [Action].
func Instant[T any, P interface {
	*T
	Do(*Context) Status
}](id string, prototype T) Node {
	return define(spec.Spec{ID: id, Category: spec.Action}, &prototype, shape{wire: wireInstant, starting: "Do"})
}

// InstantFunc returns an [Instant] that has no ports and no state.
func InstantFunc(id string, do func(*Context) Status) Node {
	return define(spec.Spec{ID: id, Category: spec.Action}, (*doFunc)(&do), shape{isFunc: true, wire: wireInstant})
}

type doFunc func(*Context) Status

func (f *doFunc) Do(c *Context) Status { return (*f)(c) }

// Action returns a leaf that may take many ticks. OnStart begins it, OnRunning continues it while it
// returns [Running], and OnHalted ends it if no result did. None of them may block. OnHalted may come
// after the OnStart of the action that takes over, and it also follows a fault in OnStart.
//
// The prototype is copied, shallowly, for each node of each instance, when that node first starts.
// The copy lasts until [Instance.Reset]. [Compile] refuses a prototype that holds a lock by value,
// a slice with capacity, or state that value receivers could not change. Tag a field `bt:"shared"`
// if it never changes, so that all copies may share it.
func Action[T any, P interface {
	*T
	OnStart(*Context) Status
	OnRunning(*Context) Status
	OnHalted(*Context)
}](id string, prototype T) Node {
	return define(spec.Spec{ID: id, Category: spec.Action}, &prototype, shape{
		wire: wireAction, starting: "OnStart", preempts: true,
	})
}

// Async returns a leaf whose Run may block. Each start runs a fresh copy of the prototype on a goroutine
// of its own, which is launched after the tick, once the instance's halted runs of this ID have returned.
// In the cleanup of a [Finally], it also waits for those of the first child. See also [Node.WithResource].
//
// Inputs are captured at the start. Outputs apply between ticks, before the result, and are dropped
// after a halt. A nil error is SUCCESS, any other is FAILURE with that reason, and a panic faults the
// next tick. A halt cancels the context, with a [HaltCause], and does not wait; [Instance.Wait] does.
//
// A port's Get faults by panicking, so read inputs before you start a goroutine of your own.
func Async[T any, P interface {
	*T
	Run(context.Context, *Context) error
}](id string, prototype T) Node {
	return define(spec.Spec{ID: id, Category: spec.Action}, &prototype, shape{wire: wireAsync, async: true, preempts: true})
}

// AsyncFunc returns an [Async] that has no ports.
func AsyncFunc(id string, run func(context.Context, *Context) error) Node {
	return define(spec.Spec{ID: id, Category: spec.Action}, (*runFunc)(&run), shape{isFunc: true, wire: wireAsync, async: true, preempts: true})
}

type runFunc func(context.Context, *Context) error

func (f *runFunc) Run(ctx context.Context, c *Context) error { return (*f)(ctx, c) }

// Control returns a node that decides which of its children to tick. Tick must not change the slice.
// When it ends or is halted, the engine halts its running children, before OnHalted, and resets them all.
//
// It takes one child or more, unless it has a method ChildCount() (least, most int), where a negative
// most is no limit. The prototype is copied as an [Action]'s is.
func Control[T any, P interface {
	*T
	Tick(*Context, []Child) Status
	OnHalted(*Context)
}](id string, prototype T) Node {
	s := spec.Spec{ID: id, Category: spec.Control, Children: spec.AtLeast(1)}
	if counter, ok := any(&prototype).(interface{ ChildCount() (int, int) }); ok {
		if s.Children.Least, s.Children.Most = counter.ChildCount(); s.Children.Most < 0 {
			s.Children.Most = spec.Unlimited
		}
	}
	return define(s, &prototype, shape{wire: wireControl, starting: "Tick", memory: spec.Memory{Holds: tickedRange}})
}

// Decorator returns a [Control] with exactly one child, which is reset as soon as it ends.
func Decorator[T any, P interface {
	*T
	Tick(*Context, Child) Status
	OnHalted(*Context)
}](id string, prototype T) Node {
	s := spec.Spec{ID: id, Category: spec.Decorator, Children: spec.Exactly(1)}
	return define(s, &prototype, shape{wire: wireDecorator, starting: "Tick", memory: spec.Memory{Holds: tickedRange}})
}

// A specified struct says what its type means. Only this module's own can, since nobody else can name a Spec.
type specified interface{ Spec() spec.Spec }

// define makes a program's own type, placed where its constructor was called.
func define[T any](described spec.Spec, prototype *T, s shape) Node {
	if own, ok := any(prototype).(specified); ok {
		declared := own.Spec().WithDefaults()
		declared.ID = described.ID
		described = declared
	}
	t := newType(described, reflect.ValueOf(prototype), s)
	t.Pos = source.Caller()
	t.clone = func(bound any) any {
		fresh := *bound.(*T)
		return &fresh
	}
	t.vet()
	return Node{&def.Node{Type: t.ID, Impl: &t.Type, Pos: t.Pos}}
}
