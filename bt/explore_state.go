package bt

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A search's state lists the nodes that are not as they began, each behind its distance from the last,
// and then the entries that matter.

// What follows a node's status.
const (
	hasMemory = 1 << (iota + 4)
	hasStruct
	statusBits = hasMemory - 1
)

// touch notes that a node may no longer be as it began.
func (x *explorer) touch(id int32) {
	if p := &x.parts[id]; !p.touched {
		p.touched, x.touched = true, append(x.touched, id)
	}
}

// touchOpen covers the nodes whose ticks are under way, which may change at any time.
func (x *explorer) touchOpen() {
	for _, id := range x.open {
		x.touch(id)
	}
}

func (x *explorer) AppendState(to []byte) []byte {
	x.touchOpen()
	slices.Sort(x.touched)
	still, last := x.touched[:0], int32(-1)
	for _, id := range x.touched {
		n, p := &x.program.nodes[id], &x.parts[id]
		head := byte(x.e.state.status(n))
		if p.hidden && head != 0 {
			still = append(still, id)
			continue
		}
		var memory, data []byte
		if p.hasMemory {
			if memory = x.e.state.memory(n); slices.Max(memory) != 0 {
				head |= hasMemory
			}
		}
		if p.own != nil {
			if data = x.capture(n, p); string(data) != p.fresh {
				head |= hasStruct
			}
		}
		if p.touched = head != 0; !p.touched {
			continue
		}
		to, last, still = append(binary.AppendUvarint(to, uint64(id-last)), head), id, append(still, id)
		if head&hasMemory != 0 {
			to = appendSparse(to, memory)
		}
		if head&hasStruct != 0 {
			to = appendSparse(binary.AppendUvarint(to, uint64(len(data))), data)
		}
	}
	x.touched = still
	return x.appendEntries(append(to, 0))
}

func (x *explorer) SetState(from []byte) (rest []byte) {
	e, r := x.e, varints(from)
	x.touchOpen()
	for _, id := range x.touched {
		n, p := &x.program.nodes[id], &x.parts[id]
		e.state.setStatus(n, Idle)
		if p.touched = false; p.hasMemory {
			clear(e.state.memory(n))
		}
		if p.own != nil {
			x.restore(n, p, append(x.scratch[:0], p.fresh...))
		}
	}
	x.touched = x.touched[:0]
	for id, step := int32(-1), r.next(); step != 0; step = r.next() {
		id += int32(step)
		n, head := &x.program.nodes[id], r.take(1)[0]
		x.touch(id)
		e.state.setStatus(n, Status(head&statusBits))
		if head&hasMemory != 0 {
			r.sparse(e.state.memory(n))
		}
		if head&hasStruct != 0 {
			x.scratch = append(x.scratch[:0], make([]byte, r.next())...)
			r.sparse(x.scratch)
			x.restore(n, &x.parts[id], x.scratch)
		}
	}
	x.setEntries(&r)
	e.dropReasons()
	return r
}

func (x *explorer) SetDetail(entry int, d hook.Detail) { x.details[entry], x.kept = d, nil }

// keptEntries lists those that a state holds.
func (x *explorer) keptEntries() []int32 {
	if x.kept == nil {
		x.kept = []int32{}
		for i, d := range x.details {
			if d != hook.Nothing {
				x.kept = append(x.kept, int32(i))
			}
		}
	}
	return x.kept
}

func (x *explorer) appendEntries(to []byte) []byte {
	board := &x.e.board
	for _, i := range x.keptEntries() {
		if to = x.appendValue(to, board.Entries[i].Value(), x.details[i]); x.watched[i] {
			to = binary.AppendUvarint(to, uint64(board.Entries[i].Writes))
		}
	}
	// Scripts that come from entries make more entries, in an order that differs between instances.
	if later := board.keys.slots[len(x.details):]; len(later) > 0 {
		byName := map[string]value.Value{}
		for _, slot := range later {
			if v := board.entry(slot).Value(); v.Kind() != value.Unset {
				byName[string(binary.AppendUvarint(nil, uint64(slot.Scope)))+slot.Key] = v
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			to = x.appendValue(append(binary.AppendUvarint(to, uint64(len(name))), name...), byName[name], hook.Whole)
		}
	}
	return append(to, 0)
}

func (x *explorer) setEntries(r *varints) {
	board := &x.e.board
	for _, i := range x.keptEntries() {
		if board.Entries[i].Set(x.readValue(r)); x.watched[i] {
			board.Entries[i].Writes = uint32(r.next())
		}
	}
	clear(board.Entries[len(x.details):])
	for size := r.next(); size != 0; size = r.next() {
		name := varints(r.take(int(size)))
		scope := int32(name.next())
		board.entry(board.slot(outline.Entry{Scope: scope, Key: string(name)})).Set(x.readValue(r))
	}
}

func (x *explorer) AppendInputs(to []byte, id int32) []byte {
	for _, port := range x.program.nodes[id].ports {
		if port.index >= 0 && x.details[port.index] != hook.Nothing {
			to = x.appendValue(to, x.e.board.Entries[port.index].Value(), x.details[port.index])
		}
	}
	return to
}

// A boxName stands for a Go value in a state. It depends only on the value, so that states sort alike in every search.
type boxName [16]byte

func (x *explorer) appendValue(to []byte, v value.Value, d hook.Detail) []byte {
	switch {
	case d >= hook.AnyNumber && v.IsNumber():
		v = value.OfReal(0)
	case d >= hook.AnyText && v.Kind() == value.Text:
		v = value.OfText("")
	}
	to = append(to, byte(v.Kind()))
	switch v.Kind() {
	case value.Int, value.Bool:
		return binary.AppendUvarint(to, uint64(v.Int()))
	case value.Real:
		return binary.AppendUvarint(to, math.Float64bits(v.Real()))
	case value.Text:
		return append(binary.AppendUvarint(to, uint64(len(v.Text()))), v.Text()...)
	case value.Boxed:
		sum := sha256.Sum256(fmt.Appendf(nil, "%T %#[1]v", v.Any()))
		name := boxName(sum[:])
		if _, known := x.boxes.Load(name); !known {
			x.boxes.Store(name, v.Clone())
		}
		return append(to, name[:]...)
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
		box, _ := x.boxes.Load(boxName(r.take(len(boxName{}))))
		return box.(value.Value).Clone()
	}
	return value.Value{}
}

// appendSparse writes each byte that is not zero behind its distance from the last, since most numbers are small.
func appendSparse(to, data []byte) []byte {
	last := -1
	for i, b := range data {
		if b != 0 {
			to, last = append(binary.AppendUvarint(to, uint64(i-last)), b), i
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
