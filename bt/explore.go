package bt

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// An explorer lets the model checker take an instance's state apart; see [hook.Explorer].
// What a node's memory means stays here, beside the nodes.
type explorer struct {
	c        *Context
	stateful []*node // with a struct of their own
	timed    []*node // whose memory begins with a deadline
	watchers []*node // whose memory is a write count
	watched  map[int32]bool

	boxes   []value.Value // Go values, which a state refers to by number
	boxedAs map[string]int
	scratch []byte
}

// A rewinder is a decorator that holds instants. If failureLasts, it may be ticked again while it keeps a FAILURE.
// If guarded, a guard may give its result when it starts.
type rewinder interface {
	Rewind(by time.Duration, own, child Status, failureLasts, guarded bool)
}

// A progressKeeper is a control whose next step follows from its inputs, its struct and the child that it is ticking.
type progressKeeper interface{ KeepsProgress() }

// A failureResetter is a control that never ticks a failed child again before that child has been reset.
type failureResetter interface{ ResetsFailures() }

func (p *program) failureLasts(n *node) bool {
	parent := p.parent(n)
	if parent == nil {
		return false
	}
	switch parent.bound.(type) {
	case *whileDoElse:
		return true
	case failureResetter:
		return false
	}
	return !parent.typ.Builtin && parent.typ.Category == def.Control
}

func (engine) Explore(instance any) hook.Explorer {
	x := &explorer{c: &instance.(*Instance).c, watched: map[int32]bool{}, boxedAs: map[string]int{}}
	for i := range x.c.program.nodes {
		n := &x.c.program.nodes[i]
		switch n.bound.(type) {
		case *timeout, *delay, *sleep, *debounce, *hold, *cooldown:
			x.timed = append(x.timed, n)
		case *wasUpdated, *unlessUpdated:
			x.watchers, x.watched[n.ports[0].index] = append(x.watchers, n), true
		}
		if n.ownAt >= 0 {
			x.stateful = append(x.stateful, n)
		}
	}
	return x
}

func (x *explorer) IsRunning(id int32) bool { return Status(x.c.state[id]) == Running }

func (x *explorer) HasFaulted() bool { return x.c.sweeping }

func (x *explorer) Traits(id int32) hook.Traits {
	n := &x.c.program.nodes[id]
	t := hook.Traits{KeepsPlace: n.goOn != Idle && !n.reactive, Repeats: !n.typ.Builtin}
	switch n.bound.(type) {
	case *repeat, *retry:
		t.Repeats = true
	case *tryCatch:
		t.TicksInHalt = true
	case progressKeeper:
		t.KeepsProgress = true
	}
	return t
}

func (x *explorer) Rewind(by time.Duration) {
	c := x.c
	for _, n := range x.timed {
		if at := c.deadline(n); at != never {
			c.setDeadline(n, max(at-by, 0))
		}
	}
	for _, n := range x.stateful {
		if r, ok := c.ownCopy(n).(rewinder); ok {
			guarded := n.scripts != nil && len(n.scripts.onStart) > 0
			r.Rewind(by, c.status(n), c.status(n.first), c.program.failureLasts(n), guarded)
		}
	}
	// All that matters of a write count is whether a node has seen it.
	for _, n := range x.watchers {
		if c.word(n) == c.entry(n.ports[0].slot).Writes {
			c.setWord(n, 1)
		} else {
			c.setWord(n, 0)
		}
	}
	for index := range x.watched {
		c.board.Entries[index].Writes = 1
	}
}

func (x *explorer) AppendState(to []byte) []byte {
	c := x.c
	to = appendSparse(to, c.state)
	for _, n := range x.stateful {
		data, err := c.ownCopy(n).(marshalable).MarshalBinary()
		if err != nil {
			panic(err)
		}
		to = appendSparse(binary.AppendUvarint(to, uint64(len(data))), data)
	}
	for i := range c.board.Entries {
		e := &c.board.Entries[i]
		if watched := len(x.watched) > 0 && x.watched[int32(i)]; watched {
			to = binary.AppendUvarint(x.appendValue(binary.AppendUvarint(to, uint64(i)+1), e.Value()), uint64(e.Writes))
		} else if e.Kind() != value.Unset {
			to = append(x.appendValue(binary.AppendUvarint(to, uint64(i)+1), e.Value()), 0)
		}
	}
	return append(to, 0)
}

func (x *explorer) SetState(from []byte) (rest []byte) {
	c, r := x.c, varints(from)
	r.sparse(c.state)
	for _, n := range x.stateful {
		x.scratch = append(x.scratch[:0], make([]byte, r.next())...)
		r.sparse(x.scratch)
		if err := c.ownCopy(n).(marshalable).UnmarshalBinary(x.scratch); err != nil {
			panic(err)
		}
	}
	clear(c.board.Entries)
	for i := r.next(); i != 0; i = r.next() {
		e := &c.board.Entries[i-1]
		e.Set(x.readValue(&r))
		e.Writes = uint32(r.next())
	}
	c.dropReasons()
	return r
}

func (x *explorer) AppendInputs(to []byte, id int32) []byte {
	for _, port := range x.c.program.nodes[id].ports {
		if port.index >= 0 {
			to = x.appendValue(to, x.c.board.Entries[port.index].Value())
		}
	}
	return to
}

func (x *explorer) appendValue(to []byte, v value.Value) []byte {
	to = append(to, byte(v.Kind()))
	switch v.Kind() {
	case value.Int, value.Bool:
		return binary.AppendUvarint(to, uint64(v.Int()))
	case value.Real:
		return binary.AppendUvarint(to, math.Float64bits(v.Real()))
	case value.Text:
		return append(binary.AppendUvarint(to, uint64(len(v.Text()))), v.Text()...)
	case value.Boxed:
		spelled := fmt.Sprintf("%T %#[1]v", v.Any())
		number, known := x.boxedAs[spelled]
		if !known {
			number, x.boxes = len(x.boxes), append(x.boxes, v.Clone())
			x.boxedAs[spelled] = number
		}
		return binary.AppendUvarint(to, uint64(number))
	}
	return to
}

func (x *explorer) readValue(r *varints) value.Value {
	switch value.Kind(r.next()) {
	case value.Int:
		return value.OfInt(int64(r.next()))
	case value.Bool:
		return value.OfBool(r.next() != 0)
	case value.Real:
		return value.OfReal(math.Float64frombits(r.next()))
	case value.Text:
		return value.OfText(string(r.take(int(r.next()))))
	case value.Boxed:
		return x.boxes[r.next()].Clone()
	}
	return value.Value{}
}

// appendSparse writes each byte that is not zero behind its distance from the last, since most nodes are IDLE.
func appendSparse(to, data []byte) []byte {
	last := -1
	for i := 0; i < len(data); i++ {
		if i+8 <= len(data) {
			i += min(bits.TrailingZeros64(binary.LittleEndian.Uint64(data[i:]))/8, 7)
		}
		if data[i] != 0 {
			to, last = append(binary.AppendUvarint(to, uint64(i-last)), data[i]), i
		}
	}
	return append(to, 0)
}

type varints []byte

func (r *varints) next() uint64 {
	n, width := binary.Uvarint(*r)
	r.take(width)
	return n
}

func (r *varints) take(n int) []byte {
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *varints) sparse(into []byte) {
	clear(into)
	for at, step := -1, r.next(); step != 0; step = r.next() {
		at += int(step)
		into[at] = r.take(1)[0]
	}
}
