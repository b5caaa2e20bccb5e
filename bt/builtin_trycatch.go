package bt

import "github.com/ticktree/ticktree/internal/tree/spec"

var tryCatchType = builtin(spec.Spec{
	ID: "TryCatch", Targets: spec.NewerOnly, Flow: spec.Catch, Keeps: position,
	Doc: "It runs all but the last child as a Sequence. If that fails, it runs the last child and then fails. " +
		"With `catch_on_halt`, a halt also gives the last child one tick.",
}, &tryCatch{})

type tryCatch struct {
	CatchOnHalt In[bool] `port:"catch_on_halt" role:"on_halt" default:"false" doc:"whether a halt in the first part ticks the last child once"`
}

func (*tryCatch) tick(e *engine, n *node) Status {
	catch := len(n.kids) - 1
	if e.state.place(n).position() < catch {
		if s := tickInOrder(e, n, catch, Success); s != Failure {
			return s
		}
		e.state.setPlace(n, placeAt(catch))
	}
	if e.tickChild(n, catch) == Running {
		return Running
	}
	return Failure
}

func (t *tryCatch) halt(e *engine, n *node) {
	haltsAtPlace{}.halt(e, n)
	catch := len(n.kids) - 1
	if e.state.place(n).position() == catch {
		return
	}
	e.state.setPlace(n, placeAt(catch))
	if e.node = n.id; inputOr(&e.Context, t.CatchOnHalt, false) {
		e.tickChild(n, catch)
		e.reset(n.kids[catch])
	}
}
