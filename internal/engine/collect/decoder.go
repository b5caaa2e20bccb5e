package collect

import (
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// keptOfEndless is how many of a runaway tick's first events are kept, besides the halts that close it.
const keptOfEndless = 1000

// A decoder makes the ticks of one part of a tape.
type decoder struct {
	*part
	outline *outline.Outline
	board   board
	began   time.Time

	ticks   int         // that have ended
	pending record.Tick // what happened since
	inTick  bool
	endless bool
	room    int  // for the events of a tick
	reuses  bool // that room

	next   record.Event // what is known of it so far
	reason string       // the last
	wall   *time.Duration
	author tape.Author
	wrote  map[int]map[string]any // by the UIDs of the nodes that have yet to end
}

func newDecoder(p *part, ticksBefore int) *decoder {
	return &decoder{part: p, outline: inside.Outline(p.tree), ticks: ticksBefore, wrote: map[int]map[string]any{}}
}

// skipTo goes on after a gap, with a tape that begins with its state.
func (d *decoder) skipTo(ticksBefore int) {
	d.ticks, d.pending = ticksBefore, record.Tick{}
	d.board.forget()
}

var eventKinds = [...]string{tape.Start: record.Start, tape.Running: record.Running, tape.Guard: record.Guard, tape.Halt: record.Halt}

// read decodes whole frames. While emit runs, the board is as that tick left it.
func (d *decoder) read(data []byte, emit func(record.Tick)) {
	var ended *record.Tick // it waits for an overrun to follow
	for item := range tape.Items(data) {
		if ended != nil && item.Op != tape.Overrun {
			emit(*ended)
			ended = nil
		}
		switch item.Op {
		case tape.Start, tape.Running, tape.Guard, tape.Halt:
			d.addEvent(item)
		case tape.End:
			ended = d.endTick(item)
		case tape.Overrun:
			period, took := item.Overrun()
			ended.Overran, ended.Took = record.Seconds(period), record.Seconds(took)
		default:
			d.note(item)
		}
	}
	if ended != nil {
		emit(*ended)
	}
}

func (d *decoder) note(item tape.Item) {
	switch item.Op {
	case tape.GuardName:
		d.next.Guard = string(item.Data)
	case tape.Reason:
		d.reason = string(item.Data)
		d.next.Reason = d.reason
	case tape.SameReason:
		d.next.Reason = d.reason
	case tape.Took:
		d.next.Took = record.Seconds(item.Time)
	case tape.Fault:
		d.pending.Faults = append(d.pending.Faults, record.Fault{UID: int(item.ID), Message: string(item.Data)})
	case tape.Drew:
		if !d.endless || len(d.pending.Draws) < keptOfEndless {
			d.pending.Draws = append(d.pending.Draws, record.Draw{UID: int(item.ID) + 1, Outcome: item.Outcome()})
		}
	case tape.Begin:
		d.inTick, d.endless = true, item.Status == tape.Endless
	case tape.NoRoot:
		d.pending.CleanupsOnly = true
	case tape.Began:
		d.began = time.Unix(0, int64(item.Time))
	case tape.Wall:
		d.wall = new(item.Time)
	case tape.Pause:
		d.setTime(item.Time)
	case tape.Replace:
		d.pending.Reset = true
		d.board.forget()
	case tape.Name:
		d.board.cell(item.ID).name = d.outline.Qualify(item.Slot())
	case tape.Value:
		d.board.hold(item)
	case tape.By:
		d.author = tape.Author(item.ID)
	default:
		d.addWrite(d.board.write(item.ID))
	}
}

// followsFromTheTree reports whether a reader can work out what a node of the type wrote.
func followsFromTheTree(s *spec.Spec) bool { return s.Flow != spec.Unknown && !s.TakesEvents() }

func (d *decoder) addWrite(c *cell) {
	t, uid := &d.pending, int(d.author)
	if d.inTick {
		c.written = d.ticks + 1
	}
	switch {
	case d.author == tape.Tree:
	case d.author != tape.Program && followsFromTheTree(&d.outline.Nodes[uid-1].Impl.Spec):
	case d.inTick:
		wrote := d.wrote[uid]
		put(&wrote, c.name, c.plain)
		d.wrote[uid] = wrote
	default:
		if place, listed := slices.BinarySearch(t.Late, c.name); !listed && (t.Before > 0 || t.Reset) {
			t.Late = slices.Insert(t.Late, place, c.name)
			if early, wasGiven := t.Given[c.name]; wasGiven && t.Before > 0 {
				put(&t.Early, c.name, early)
			}
		}
		put(&t.Given, c.name, c.plain)
	}
}

func (d *decoder) addEvent(item tape.Item) {
	t, e := &d.pending, d.next
	e.UID, e.Kind, e.Status = int(item.ID)+1, eventKinds[item.Op], item.Status
	if d.next = (record.Event{}); len(d.wrote) > 0 {
		e.Wrote = d.wrote[e.UID]
		delete(d.wrote, e.UID)
	}
	if d.endless && len(t.Events) >= keptOfEndless && item.Op != tape.Halt {
		t.Events = t.Events[:keptOfEndless]
		return
	}
	switch r := d.reads()[item.ID]; {
	case !d.inTick:
		t.Before++
	case r == nil || item.Op == tape.Halt:
	case item.Op != tape.Guard && d.tickedChild(e.UID):
		e.Values = d.board.values(r.ports, d.ticks+1)
	case item.Op != tape.Guard:
		e.Values = d.board.values(r.ports, -1)
	default:
		e.Values = d.board.values(r.guards[e.Guard], -1)
	}
	if had, nodes := len(t.Events), len(d.outline.Nodes); had == cap(t.Events) && had < nodes {
		// A tick is mostly as long as the last, and a large one visits each node once. Append would copy it dozens of times.
		t.Events = append(make([]record.Event, 0, max(d.room, min(4*had+1, nodes))), t.Events...)
	}
	t.Events = append(t.Events, e)
}

// tickedChild reports whether the last events are those of a descendant that ran, and may have written.
func (d *decoder) tickedChild(uid int) bool {
	for _, e := range slices.Backward(d.pending.Events) {
		if e.UID <= uid || e.UID > int(d.outline.Nodes[uid-1].End) {
			break
		}
		if e.Kind != record.Halt {
			return true
		}
	}
	return false
}

func (d *decoder) setTime(now time.Duration) {
	d.pending.Time, d.pending.Lag = record.Seconds(now), 0
	if d.wall != nil {
		d.pending.Lag, d.wall = record.Seconds(*d.wall-now), nil
	}
}

func (d *decoder) endTick(item tape.Item) *record.Tick {
	d.setTime(item.Time)
	d.ticks++
	t := d.pending
	t.Number, t.Status, t.Took, t.Set = d.ticks, item.Status, d.next.Took, d.board.takeChanges()
	d.pending, d.next, d.inTick, d.endless, d.room = record.Tick{}, record.Event{}, false, false, len(t.Events)
	if clear(d.wrote); d.reuses {
		d.pending.Events = t.Events[:0]
	}
	return &t
}

// end returns what has happened since the last tick.
func (d *decoder) end(reason string) record.End {
	if t := d.pending; len(t.Events)+len(t.Faults) > 0 {
		return record.End{Reason: reason, Time: t.Time, Lag: t.Lag, Events: t.Events, Faults: t.Faults}
	}
	return record.End{Reason: reason}
}
