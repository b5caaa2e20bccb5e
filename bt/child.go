package bt

import (
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Child is a child of a [Control] or a [Decorator]. It is valid only during its parent's Tick.
type Child struct {
	e        *engine
	parent   int32
	position int32
}

func childrenOf(e *engine, n *node) []Child {
	place := e.ownPlace(n.listAt)
	list, made := (*place).([]Child)
	if !made {
		list = make([]Child, len(n.kids))
		for i := range list {
			list[i] = Child{e, n.id, int32(i)}
		}
		*place = list
	}
	return list
}

// Tick starts the child, or continues it if it is RUNNING.
func (ch Child) Tick() Status {
	e, parent := ch.e, ch.checkedParent()
	e.state.noteTicked(parent, uint32(ch.position))
	defer ch.recordPanic()
	var s Status
	if e.clock.rests {
		s = e.tickChildAndNote(parent, int(ch.position))
	} else {
		s = e.tickChild(parent, int(ch.position))
	}
	if parent.typ.Category == spec.Control {
		e.state.keep(parent.kids[ch.position], s)
	}
	return s
}

// Reset makes the child IDLE, and halts it if it is RUNNING.
func (ch Child) Reset() {
	parent := ch.checkedParent()
	defer ch.recordPanic()
	ch.e.reset(parent.kids[ch.position])
}

// Status returns [Idle], [Running], or the result that the child keeps until it is reset.
func (ch Child) Status() Status {
	return ch.e.state.status(ch.e.program.nodes[ch.parent].kids[ch.position])
}

// Reason returns the error behind the FAILURE that the child has just returned: the newest that a node in it gave
// to [Context.Fail]. It is nil if there is none.
func (ch Child) Reason() error {
	child := ch.e.program.nodes[ch.parent].kids[ch.position]
	if ch.e.state.isRunning(child) {
		return nil
	}
	return ch.e.reasons().within(child.id, ch.e.program.outline.Nodes[child.id].End)
}

func (ch Child) checkedParent() *node {
	e := ch.e
	e.rethrow()
	if e.phase == betweenTicks || e.node != ch.parent || e.state.status(&e.program.nodes[ch.parent]) == ending {
		panic("bt: a Child was used outside its parent's Tick")
	}
	return &e.program.nodes[ch.parent]
}

// recordPanic is deferred where a panic is about to pass through a program's own control, which might recover.
func (ch Child) recordPanic() {
	if thrown := recover(); thrown != nil {
		ch.e.recordPanic(thrown)
		ch.e.rethrow()
	}
}
