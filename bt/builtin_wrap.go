package bt

import (
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The nodes whose Spec is all that there is to them.

var (
	subTreeType = builtin(spec.Spec{
		ID: def.SubTreeType, Category: spec.SubTree, Flow: spec.Wrap, OtherPorts: true,
		Doc: "It runs the tree that its `ID` names, in a blackboard scope of its own.",
	}, &replacer{})

	inverterType = builtin(spec.Spec{
		ID: "Inverter", Flow: spec.Wrap, Results: map[spec.Status]spec.Set{spec.Success: spec.Fails, spec.Failure: spec.Succeeds},
		Words: spec.Words{Changes: "it inverts {child which}"},
		Doc:   "It swaps SUCCESS and FAILURE.",
	}, &replacer{})

	forceSuccessType = builtin(spec.Spec{
		ID: "ForceSuccess", Flow: spec.Wrap, Results: map[spec.Status]spec.Set{spec.Failure: spec.Succeeds},
		Words: spec.Words{Changes: "it overrides {child which}"},
		Doc:   "It turns FAILURE into SUCCESS.",
	}, &replacer{})

	forceFailureType = builtin(spec.Spec{
		ID: "ForceFailure", Flow: spec.Wrap, Results: map[spec.Status]spec.Set{spec.Success: spec.Fails},
		Words: spec.Words{Changes: "it overrides {child which}"},
		Doc:   "It turns SUCCESS into FAILURE.",
	}, &replacer{})

	keepRunningUntilFailureType = builtin(spec.Spec{
		ID: "KeepRunningUntilFailure", Flow: spec.Wrap, Results: runsUntilFailure,
		Words: spec.Words{Changes: "it goes on until a failure of {child which}"},
		Doc:   "It is RUNNING until the child fails.",
	}, &replacer{})

	alwaysSuccessType = builtin(spec.Spec{
		ID: "AlwaysSuccess", Category: spec.Action, Flow: spec.Leaf, Alone: spec.Succeeds, Doc: "It succeeds.",
	}, &constant{})

	alwaysFailureType = builtin(spec.Spec{
		ID: "AlwaysFailure", Category: spec.Action, Flow: spec.Leaf, Alone: spec.Fails, Doc: "It fails.",
	}, &constant{})
)

var runsUntilFailure = map[spec.Status]spec.Set{spec.Success: spec.Runs, spec.Skipped: spec.Runs}

// A replacer ticks its child, and replaces the result as its Spec's Results say.
type replacer struct{}

func (*replacer) wire(n *node) {
	results := [8]Status{Running: Running, Success: Success, Failure: Failure, Skipped: Skipped} // 8 needs no bounds check
	for given, returned := range n.typ.Results {
		results[given] = Status(returned.Only())
	}
	n.halt = haltChildren
	n.own = func(e *engine, n *node) Status {
		child := n.kids[0]
		s := results[child.tick(e, child)%8]
		if e.hasError {
			e.reviewErrors(n, s)
		}
		e.state.settle(n, s)
		return s
	}
}

// A constant returns the one result that its Spec has.
type constant struct{}

var (
	wireTrue  = wireCheck(func(*Context) bool { return true })
	wireFalse = wireCheck(func(*Context) bool { return false })
)

func (*constant) wire(n *node) {
	if n.typ.Alone == spec.Succeeds {
		wireTrue(n)
	} else {
		wireFalse(n)
	}
}
