package bt

import (
	"errors"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A tape (package tape) is how recorders and monitors watch. Besides the events it gets each write of an entry,
// which it finds by looking at the entries that a node mentions, around that node's tick.

func (in *Instance) attachTape(t *tape.Writer) {
	all := &in.engine.needServices().observers
	all.tapes, all.program = append(slices.Clip(all.tapes), t), nil
}

func (all *observers) readyTapes() {
	for _, t := range all.tapes {
		if !t.Ready() {
			all.tapes = slices.DeleteFunc(slices.Clone(all.tapes), func(other *tape.Writer) bool { return other == t })
			all.program = nil
		}
	}
}

// flushTapes follows a tick, a halt or an event between ticks.
func (e *engine) flushTapes() {
	all := e.observers()
	for _, t := range all.taping {
		switch {
		case len(t.Data) == 0:
			continue
		case t.Status == spec.Idle:
			t.Pause(e.Now(), e.clock.wallInstant())
		case all.holdsTick:
			continue
		}
		t.Flush()
	}
}

func (b *blackboard) forTape() tape.Board { return tape.Board{Slots: b.keys.named, Entries: b.Entries} }

// mentions lists the slots that each node's ports and scripts name.
type mentions struct {
	slots []int32
	ends  []int32 // by node
}

func (m *mentions) of(id int32) []int32 {
	if id == 0 {
		return m.slots[:m.ends[0]]
	}
	return m.slots[m.ends[id-1]:m.ends[id]]
}

func (n *node) author() tape.Author { return tape.Author(n.id + 1) }

// lookAt gives an author all that is new in the entries that n mentions.
func (all *observers) lookAt(e *engine, n *node, by tape.Author) {
	if n.mentionsAny && len(all.taping) > 0 {
		all.look(&e.Context, e.program.mentions.of(n.id), by)
	}
}

func (all *observers) look(c *Context, slots []int32, by tape.Author) {
	for _, t := range all.taping {
		t.LookAt(c.board.forTape(), slots, by)
	}
}

// noteWrites follows a write that no port or script of the running node foretold.
func (c *Context) noteWrites(slots ...int32) {
	if c.hasServices && c.phase != betweenTicks {
		c.extra.services.observers.look(c, slots, tape.Author(c.node+1))
	}
}

// noteProgramsWrites precedes a halt between ticks.
func (e *engine) noteProgramsWrites() {
	if e.hasServices {
		for _, t := range e.observers().taping {
			t.LookAtAll(e.board.forTape(), tape.Program)
		}
	}
}

var tapeOps = [...]tape.Op{EventStart: tape.Start, EventRunning: tape.Running, EventGuard: tape.Guard, EventHalt: tape.Halt}

func (e *engine) writeEvent(t *tape.Writer, event *Event) {
	switch event.Kind {
	case EventTickBegin:
		t.LookAtAll(e.board.forTape(), tape.Program)
		t.Begin(e.observers().cleanupsOnly)
	case EventTickEnd:
		t.LookAtAll(e.board.forTape(), tape.Tree)
		t.Details("", nil, event.Took)
		t.End(spec.Status(event.Status), event.Now, e.clock.wallInstant())
	case EventFault:
		if fault, ok := errors.AsType[*Fault](event.Err); ok {
			t.Fault(event.Node.UID(), fault.Err) // a reader knows the node's name and place
		}
	case EventOverrun:
		if overrun, ok := errors.AsType[*Overrun](event.Err); ok {
			t.Overrun(overrun.Took, overrun.Period)
		}
	case EventReplace:
		t.Replace()
	default:
		t.Details(event.Guard, event.Err, event.Took)
		t.Event(tapeOps[event.Kind], event.Node.ref.id, spec.Status(event.Status))
	}
}
