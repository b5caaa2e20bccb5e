package bt

import (
	"math"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An instance may sleep for as long as a tick would do nothing new. To find that out, the next tick is rehearsed on a
// copy (sleep_rehearsal.go), so a built-in takes part without saying anything. A program's code cannot be run there.
// In its place stand the promises that it made in the last tick, which this file keeps.

// Forever is a time that never comes.
const Forever time.Duration = math.MaxInt64

// QuietUntil promises that the node would answer as it does in this call, and do nothing that matters, until the time t
// of [Context.Now], unless an entry is written or the instance is woken. The instance may then skip ticks; see
// [Instance.NextWake]. A node that does not call it keeps its instance awake for as long as it is ticked.
//
// The promise is for the ticks up to the next that is made, so call it each time. It counts from a condition, and from an
// action that returns [Running]. A control or a decorator promises that it would tick no other children than in this
// call, and answer the same if they do. An [Async] node is quiet without saying so.
func (c *Context) QuietUntil(t time.Duration) {
	if c.asyncRun() != nil || !c.clock.rests && len(c.program.nodes[c.node].kids) > 0 {
		return
	}
	all := c.needPromises()
	if last := len(*all) - 1; last >= 0 && (*all)[last].node == c.node && (*all)[last].answer == unanswered {
		(*all)[last].until = min((*all)[last].until, t)
		return
	}
	*all = append(*all, promise{})
	p := &(*all)[len(*all)-1] // a literal would be built on the stack, and reading it back stalls the processor
	p.node, p.answer, p.until, p.board = c.node, unanswered, t, stampOf(c.board.Entries)
	c.hasError = true // so that the node's end comes by reviewPromises
	if n := &c.program.nodes[c.node]; n.check == nil && n.typ.Category != spec.Condition {
		c.clock.lasting, p.hadResult = true, c.state.keepsResult(n)
	}
}

// NextWake returns the first time at which a tick could do anything new, or [Forever] if only a write to an entry,
// the inbox or an Async node could bring that about. If the very next tick could, it returns the time of the last.
//
// A tick is nothing new if it would only ask conditions and continue actions that are quiet, and get the same answers.
// Built-ins are quiet by themselves, and a program's nodes if they call [Context.QuietUntil]. A root that has finished
// is never quiet, since a tick would start it again.
func (in *Instance) NextWake() time.Duration { return in.nextWake(wholeTree) }

func (in *Instance) nextWake(part reach) time.Duration {
	e := &in.engine
	if in.isBusy() || !in.maySleep(part) {
		return e.clock.now
	}
	if seat := in.seat.Load(); seat != nil && e.clock.seatKnows && part == wholeTree {
		return max(seat.Wake(), e.clock.now)
	}
	if !e.mayHaveRest() {
		return e.clock.now
	}
	r := rehearsals.Get().(*rehearsal)
	defer rehearsals.Put(r)
	return r.nextWake(e, part)
}

// wishes are what has been asked of the next tick since the last began.
type wishes struct {
	yielded   bool // it is to come at once
	stirred   bool // something outside the tree has changed
	seatKnows bool // a crowd has worked out when it is due, and taken the promises
	promised  bool // the promises are this tick's
	lasting   bool // some of them are not a condition's
}

// dropWishes is quicker than assigning the zero value, which the compiler builds on the stack first.
func (w *wishes) dropWishes() {
	w.yielded, w.stirred, w.seatKnows, w.promised, w.lasting = false, false, false, false, false
}

func (in *Instance) maySleep(part reach) bool {
	e, box := &in.engine, in.inbox.Load()
	e.clock.rests = true
	return !e.clock.yielded && !e.clock.stirred && (part == cleanupsAlone || e.state.isRunning(e.program.root)) &&
		(box == nil || !box.waiting.Load() && !box.pool.hasUpdates.Load())
}

// mayHaveRest is false if the root can be RUNNING only through a program's node, and none has promised anything.
func (e *engine) mayHaveRest() bool { return e.clock.promised || e.program.waitsAlone }

// canWaitAlone reports whether a node of a type that is no program's can be RUNNING while no child is.
func canWaitAlone(t *nodeType) bool {
	if t.async || !t.IsBuiltin() {
		return t.async
	}
	waits := t.Alone.Has(spec.Runs) || t.Flow == spec.Gate || t.Flow == spec.SideBySide
	for _, results := range t.Results {
		waits = waits || results.Has(spec.Runs)
	}
	return waits
}

// stir follows a change from outside the tree.
func (in *Instance) stir() {
	if e := &in.engine; !e.clock.stirred {
		if e.clock.stirred = true; in.seat.Load() != nil {
			in.seat.Load().Stir()
		}
	}
}

// A promise is a call of QuietUntil or else, if it has a parent, what a program's control got from a child.
type promise struct {
	until  time.Duration
	board  stamp
	node   int32
	parent int32 // its UID
	answer Status

	hadResult bool // a node may go by whether its parent has reset it
}

// unanswered is the answer of a promise whose node has not yet returned. That of one which is void is Idle.
const unanswered = ending

// promises are those of one tick, in the order in which they were made.
type promises []promise

func (c *Context) needPromises() *promises {
	x := c.needExtra()
	if x.promises == nil {
		x.promises = new(promises)
	}
	if !c.clock.promised {
		*x.promises, c.clock.promised = (*x.promises)[:0], true
	}
	return x.promises
}

// reviewPromises hears of a node's result, or of Idle for its halt. It reports whether it must hear of the next too,
// which is so once a node has promised that could yet be halted or ticked again.
func (e *engine) reviewPromises(n *node, s Status) bool {
	all := *e.extra.promises
	if last := &all[len(all)-1]; n.check != nil || n.typ.Category == spec.Condition { // an earlier promise of its own would still hold
		if last.node == n.id && last.answer == unanswered {
			last.answer = s
		}
	} else if !n.typ.IsBuiltin() {
		all.settle(n, s)
	}
	return e.clock.lasting && n.id != 0 && e.phase == busy
}

func (all promises) settle(n *node, s Status) {
	for i := len(all) - 1; i >= 0; i-- {
		switch p := &all[i]; {
		case p.node != n.id || p.parent != 0:
		case p.answer == unanswered:
			p.answer = s
		default:
			p.answer = Idle // it was of an earlier call
		}
	}
}

// tickChildAndNote keeps what a child gave to a program's control, in case that makes a promise.
func (e *engine) tickChildAndNote(parent *node, position int) Status {
	before := stampOf(e.board.Entries) // the control may have read what the child is about to write
	s := e.tickChild(parent, position)
	all := e.needPromises()
	*all = append(*all, promise{node: parent.kids[position].id, parent: parent.id + 1, answer: s, board: before})
	return s
}

// A stamp changes whenever an entry is written or unset.
type stamp uint64

func stampOf(entries []value.Entry) (s stamp) {
	for i := range entries {
		if s += stamp(entries[i].Writes) << 24; entries[i].Kind() == value.Unset {
			s++
		}
	}
	return s
}
