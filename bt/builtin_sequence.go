package bt

import "github.com/ticktree/ticktree/internal/tree/spec"

// The Sequence and Fallback families. Each pair is written once, and differs only in its Spec's GoOn.

var (
	sequenceType = builtin(resuming("Sequence", spec.Succeeds), &inOrder{})
	fallbackType = builtin(resuming("Fallback", spec.Fails), &inOrder{})

	reactiveSequenceType = builtin(rechecking("ReactiveSequence", spec.Succeeds), &reactive{})
	reactiveFallbackType = builtin(rechecking("ReactiveFallback", spec.Fails), &reactive{})

	asyncSequenceType = builtin(yielding("AsyncSequence", spec.Succeeds), &inOrder{})
	asyncFallbackType = builtin(yielding("AsyncFallback", spec.Fails), &inOrder{})

	sequenceWithMemoryType = builtin(spec.Spec{
		ID: "SequenceWithMemory", Flow: spec.InOrder, GoOn: spec.Succeeds, Yields: true,
		Keeps: spec.Memory{Holds: spec.Position, Kept: true},
		Doc:   "It is an AsyncSequence that keeps its position after a FAILURE or a halt.",
	}, &sequenceWithMemory{})
)

var position = spec.Memory{Holds: spec.Position}

func resuming(id string, goOn spec.Set) spec.Spec {
	return spec.Spec{
		ID: id, Flow: spec.InOrder, GoOn: goOn, Keeps: position, SavesProgress: true,
		Doc: "It continues at the running child, and does not tick the earlier ones again.",
	}
}

func rechecking(id string, goOn spec.Set) spec.Spec {
	return spec.Spec{
		ID: id, Flow: spec.Reactive, GoOn: goOn, Keeps: position,
		Doc: "It goes back to the first child on each tick. When a child is RUNNING, it resets the others.",
	}
}

func yielding(id string, goOn spec.Set) spec.Spec {
	return spec.Spec{
		ID: id, Targets: spec.NewerOnly, Flow: spec.InOrder, GoOn: goOn, Yields: true, Keeps: position,
		Doc: "It continues at the running child. After a child that started and ended in one tick, it yields before it goes on.",
	}
}

func goOnOf(n *node) Status { return Status(n.typ.GoOn.Only()) }

// tickInOrder runs n's first count children from its place. It leaves the place at the child that stopped it,
// or at 0 if none did.
func tickInOrder(e *engine, n *node, count int, goOn Status) Status {
	for {
		p := e.state.place(n)
		started := !e.state.isRunning(n.kids[p.position()])
		s := e.tickChild(n, p.position())
		if s != goOn && s != Skipped {
			return s
		}
		if s == goOn {
			p |= wentOn
		}
		if p.position()+1 == count {
			e.state.setPlace(n, 0)
			if p&wentOn != 0 {
				return goOn
			}
			return Skipped
		}
		e.state.setPlace(n, p.next())
		if n.typ.Yields && started && s == goOn {
			return e.Yield()
		}
	}
}

// haltsAtPlace is for the controls of which only the child at their place can be running.
type haltsAtPlace struct{}

func (haltsAtPlace) halt(e *engine, n *node) {
	if e.phase == haltingAfterFault {
		e.resetAll(n.kids)
	} else {
		e.reset(e.state.current(n))
	}
}

type inOrder struct{ haltsAtPlace }

func (*inOrder) wire(n *node) {
	if wireLogic(n); !n.typ.Yields {
		n.offerFastPath()
	}
}

func (*inOrder) tick(e *engine, n *node) Status { return tickInOrder(e, n, len(n.kids), goOnOf(n)) }

type reactive struct{ haltsAtPlace }

func (*reactive) wire(n *node) {
	wireLogic(n)
	n.offerFastPath()
}

func (*reactive) tick(e *engine, n *node) Status {
	result, at, goOn := Skipped, 0, goOnOf(n)
	for at = range n.kids {
		if s := e.tickChild(n, at); s != Skipped {
			if result = s; s != goOn {
				break
			}
		}
	}
	// An earlier child that was running has ended by now. A later one is preempted.
	if e.state.place(n).position() > at {
		e.reset(e.state.current(n))
	}
	e.state.setPlace(n, placeAt(at))
	return result
}

type sequenceWithMemory struct{ haltsAtPlace }

func (*sequenceWithMemory) tick(e *engine, n *node) Status {
	if p := e.state.place(n); p.position() > 0 && !e.state.isRunning(n) {
		e.state.setPlace(n, p|wentOn) // this run does not skip the earlier children: it leaves them out
	}
	return tickInOrder(e, n, len(n.kids), Success)
}
