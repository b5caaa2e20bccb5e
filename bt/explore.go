package bt

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An explorer lets the model checker take an instance's state apart; see [hook.Explorer].
type explorer struct {
	e        *engine
	stateful []*node // with a struct of their own
	timed    []*node // whose memory begins with a deadline
	watchers []*node // whose memory is a write count
	watched  map[int32]bool

	boxes   []value.Value // Go values, which a state refers to by number
	boxedAs map[string]int
	scratch []byte
}

// A rewinder is a struct of this module's that holds instants; see [hook.Pause].
type rewinder interface{ Rewind(hook.Pause) }

func (internals) Explore(instance any) hook.Explorer {
	x := &explorer{e: &instance.(*Instance).engine, watched: map[int32]bool{}, boxedAs: map[string]int{}}
	for i := range x.e.program.nodes {
		n := &x.e.program.nodes[i]
		switch n.typ.memory.Holds {
		case spec.Deadline, spec.TimedResult:
			x.timed = append(x.timed, n)
		case spec.WriteCount:
			x.watchers, x.watched[watchedSlot(n).Index] = append(x.watchers, n), true
		}
		if _, hasState := n.bound.(marshalable); hasState && n.ownAt >= 0 {
			x.stateful = append(x.stateful, n)
		}
	}
	return x
}

func watchedSlot(n *node) *value.Slot {
	return n.ports[slices.IndexFunc(n.typ.Ports, func(p spec.Port) bool { return p.Role == spec.Watches })].slot
}

func (x *explorer) Status(id int32) spec.Status {
	return spec.Status(x.e.state.status(&x.e.program.nodes[id]))
}

func (x *explorer) HasFaulted() bool { return x.e.phase == haltingAfterFault }

func (x *explorer) pause(n *node, by time.Duration) hook.Pause {
	parent := x.e.program.parent(n)
	return hook.Pause{
		By: by, Own: spec.Status(x.e.state.status(n)), Child: spec.Status(x.e.state.status(n.first)),
		KeepsFailure: parent != nil && parent.typ.LeavesFinished().Has(spec.Fails),
		Guarded:      n.scripts != nil && len(n.scripts.onStart) > 0,
	}
}

func (x *explorer) Rewind(by time.Duration) {
	e := x.e
	for _, n := range x.timed {
		if at := e.state.deadline(n); at != never {
			e.state.setDeadline(n, max(at-by, 0))
		}
	}
	for _, n := range x.stateful {
		if r, ok := e.ownCopy(n).(rewinder); ok {
			r.Rewind(x.pause(n, by))
		}
	}
	// All that matters of a write count is whether a node has seen it.
	for _, n := range x.watchers {
		if e.state.word(n) == e.board.entry(watchedSlot(n)).Writes {
			e.state.setWord(n, 1)
		} else {
			e.state.setWord(n, 0)
		}
	}
	for index := range x.watched {
		e.board.Entries[index].Writes = 1
	}
}

func (x *explorer) AppendState(to []byte) []byte {
	e := x.e
	to = appendSparse(to, e.state.bytes(e.program.Tree))
	for _, n := range x.stateful {
		data, err := e.ownCopy(n).(marshalable).MarshalBinary()
		if err != nil {
			panic(err)
		}
		to = appendSparse(binary.AppendUvarint(to, uint64(len(data))), data)
	}
	for i := range e.board.Entries {
		entry := &e.board.Entries[i]
		if watched := len(x.watched) > 0 && x.watched[int32(i)]; watched {
			to = binary.AppendUvarint(x.appendValue(binary.AppendUvarint(to, uint64(i)+1), entry.Value()), uint64(entry.Writes))
		} else if entry.Kind() != value.Unset {
			to = append(x.appendValue(binary.AppendUvarint(to, uint64(i)+1), entry.Value()), 0)
		}
	}
	return append(to, 0)
}

func (x *explorer) SetState(from []byte) (rest []byte) {
	e, r := x.e, varints(from)
	r.sparse(e.state.bytes(e.program.Tree))
	for _, n := range x.stateful {
		x.scratch = append(x.scratch[:0], make([]byte, r.next())...)
		r.sparse(x.scratch)
		if err := e.ownCopy(n).(marshalable).UnmarshalBinary(x.scratch); err != nil {
			panic(err)
		}
	}
	clear(e.board.Entries)
	for i := r.next(); i != 0; i = r.next() {
		entry := &e.board.Entries[i-1]
		entry.Set(x.readValue(&r))
		entry.Writes = uint32(r.next())
	}
	e.dropReasons()
	return r
}

func (x *explorer) AppendInputs(to []byte, id int32) []byte {
	for _, port := range x.e.program.nodes[id].ports {
		if port.index >= 0 {
			to = x.appendValue(to, x.e.board.Entries[port.index].Value())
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
