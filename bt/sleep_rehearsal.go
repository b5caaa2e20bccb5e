package bt

import (
	"bytes"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A rehearsal is a tick on a copy of an instance, with the built-ins' own code. The instance may sleep if that
// changes nothing, halts nothing, and comes to no code of the program's but that which has made a promise.
// It may do so until the first deadline that a node looked at, or the end of a promise.
type rehearsal struct {
	engine engine // first, so that a node's code can find the rest
	real   *engine
	awake  bool

	promises promises
	cursor   int // promises are mostly wanted in their order
	board    stamp

	state []byte
	extra extra
	wall  wallClock
}

var rehearsals = sync.Pool{New: func() any { return new(rehearsal) }}

func rehearsalOf(c *Context) *rehearsal { return (*rehearsal)(unsafe.Pointer(c)) }

func (r *rehearsal) nextWake(real *engine, part reach) (wake time.Duration) {
	if slices.ContainsFunc(real.program.lookedInto, func(slot int32) bool { return real.board.Entries[slot].Value().MayChangeUnseen() }) {
		return real.clock.now
	}
	e, state := &r.engine, real.state.bytes(real.program.Tree)
	r.state = append(r.state[:0], state...)
	r.real, r.awake, r.promises, r.cursor, r.board = real, false, nil, 0, stampOf(real.board.Entries)
	if real.clock.promised {
		r.promises = *real.extra.promises
	}
	r.extra.reasons, r.extra.services, r.wall.wakeAt = r.extra.reasons[:0], nil, Forever
	e.program, e.state, e.extra = real.program.rehearsed(), nodeStates{&r.state[0]}, &r.extra
	e.board.keys, e.board.Entries = real.board.keys, append(e.board.Entries[:0], real.board.Entries...)
	e.clock.now, e.clock.wall, e.clock.source = real.clock.now, &r.wall, wallRead
	e.clock.dropWishes()
	e.phase, e.hasError, e.hasServices, e.inScript = rehearsing, false, false, false

	ended := false
	defer func() {
		if !ended {
			_, wake = recover(), real.clock.now // the real tick will fault too, and say why
		}
	}()
	s := e.walk(part)
	if ended = true; s != Running && part == wholeTree || r.awake || e.clock.yielded || !bytes.Equal(r.state, state) || stampOf(e.board.Entries) != r.board {
		return real.clock.now
	}
	if real.hasServices {
		real.extra.services.pulse.quietUntil(r.wall.wakeAt, real.clock.now)
	}
	return max(r.wall.wakeAt, real.clock.now)
}

// rehearse gives a node of a rehearsed program its functions.
func (n *node) rehearse() {
	n.halt = func(e *engine, _ *node) { rehearsalOf(&e.Context).awake = true }
	switch {
	case n.typ.IsBuiltin():
		return
	case n.typ.async:
		n.own = rehearseAsync
	default:
		n.own = rehearsePromise
	}
	n.dropFastPaths()
	if n.typ.Category == spec.Condition {
		n.check = func(c *Context) bool { return rehearsalOf(c).answerOf(n) == Success }
	}
}

// wake ends a node's tick in a way that soon ends the whole pass.
func (r *rehearsal) wake() Status {
	r.awake = true
	return Running
}

func rehearseAsync(e *engine, n *node) Status {
	r := rehearsalOf(&e.Context)
	if run := r.real.extra.services.async.byNode[n.id]; run == nil || run.collected {
		return r.wake()
	}
	return Running
}

func rehearsePromise(e *engine, n *node) Status {
	r := rehearsalOf(&e.Context)
	s := r.answerOf(n)
	if r.awake || (s == Running) != e.state.isRunning(n) || s != Running && n.typ.Category == spec.Action {
		return r.wake()
	}
	if s != Running && len(n.kids) > 0 && r.promises[r.cursor-1].hadResult != e.state.keepsResult(n) {
		return r.wake()
	}
	for i := 0; len(n.kids) > 0 && i < len(r.promises); i++ {
		if call := &r.promises[i]; call.parent == n.id+1 {
			child := &e.program.nodes[call.node]
			kept := e.state.status(child)
			if call.board != r.board || child.tick(e, child) != call.answer || e.state.isRunning(child) != (kept == Running) {
				return r.wake()
			}
			e.state.setStatus(child, kept)
		}
	}
	return e.end(n, s)
}

// answerOf returns what a node has promised to answer.
func (r *rehearsal) answerOf(n *node) Status {
	if r.awake {
		return Running
	}
	isOwn := func(p *promise) bool { return p.node == n.id && p.parent == 0 && p.answer != Idle }
	at := r.cursor
	if at == len(r.promises) || !isOwn(&r.promises[at]) {
		at = slices.IndexFunc(r.promises, func(p promise) bool { return isOwn(&p) })
	}
	if at < 0 || r.promises[at].board != r.board {
		return r.wake()
	}
	r.cursor, r.wall.wakeAt = at+1, min(r.wall.wakeAt, r.promises[at].until)
	return r.promises[at].answer
}
