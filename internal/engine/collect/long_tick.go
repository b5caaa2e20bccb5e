package collect

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Nodes that retry within a tick can make millions of events, and until the tick ends nobody knows whether
// they will be wanted. So the older events of a long tick wait in a few bytes each.

// ErrEndless marks the fault that stops a runaway tick. Only the first events and the closing halts of that tick are kept.
var ErrEndless = errors.New("the tick does not seem to end")

const keptOfEndless = 1000

// keep adds an event. It leaves unpacked at least one event for each node, and so all halts in a row.
func (c *Collector) keep(e record.Event) {
	events := c.pending.Events
	if had := len(events); had == cap(events) && had >= keptOfEndless && had < len(c.board.uses) {
		// A large tick mostly visits each node once, and append's small steps would copy it dozens of times.
		events = append(make([]record.Event, 0, min(4*had, len(c.board.uses))), events...)
	}
	events = append(events, e)
	if half := len(c.board.uses) + keptOfEndless; len(events) >= 2*half {
		c.earlier.add(events[:half])
		events = slices.Delete(events, 0, half)
	}
	c.pending.Events = events
}

func (c *Collector) allEvents() []record.Event {
	late := c.pending.Events
	switch {
	case c.earlier.count == 0:
		return late
	case !c.endless:
		return append(c.earlier.first(c.earlier.count, len(late)), late...)
	}
	halts := len(late)
	for halts > 0 && late[halts-1].Kind == record.Halt {
		halts--
	}
	return append(c.earlier.first(keptOfEndless, len(late)-halts), late[halts:]...)
}

// packedEvents holds events as numbers, which are either values or places in its tables.
type packedEvents struct {
	count  int
	chunks [][]byte
	heads  table[head]
	keys   table[key]
	others []any       // the values that are no numbers
	latest map[key]int // the place of each key's last such value, which is likely to come again
}

// A head is the part of an event that has few forms.
type head struct {
	uid           int
	kind, guard   string
	status        spec.Status
	values, wrote int // how many
}

// A key is where a value stood: an entry of one node, or with no name its reason.
type key struct {
	uid  int
	name string
}

type table[T comparable] struct {
	items  []T
	places map[T]int
}

func (t *table[T]) place(item T) uint64 {
	place, known := t.places[item]
	if !known {
		if t.places == nil {
			t.places = map[T]int{}
		}
		place = len(t.items)
		t.items, t.places[item] = append(t.items, item), place
	}
	return uint64(place)
}

// A value begins with one of these, or with firstOther plus its place.
const (
	wholeNumber = iota
	realNumber
	firstOther
)

func (p *packedEvents) add(events []record.Event) {
	if p.latest == nil {
		p.latest = map[key]int{}
	}
	var chunk []byte
	for _, e := range events {
		chunk = binary.AppendUvarint(chunk, p.heads.place(head{e.UID, e.Kind, e.Guard, e.Status, len(e.Values), len(e.Wrote)}))
		chunk = binary.AppendUvarint(chunk, math.Float64bits(e.Took))
		chunk = p.appendValue(chunk, key{uid: e.UID}, e.Reason)
		for _, entries := range [...]map[string]any{e.Values, e.Wrote} {
			for name, v := range entries {
				chunk = p.appendValue(binary.AppendUvarint(chunk, p.keys.place(key{e.UID, name})), key{e.UID, name}, v)
			}
		}
	}
	p.count, p.chunks = p.count+len(events), append(p.chunks, bytes.Clone(chunk))
}

func (p *packedEvents) appendValue(chunk []byte, k key, v any) []byte {
	switch v := v.(type) {
	case int:
		return binary.AppendVarint(append(chunk, wholeNumber), int64(v))
	case float64:
		return binary.AppendUvarint(append(chunk, realNumber), math.Float64bits(v))
	}
	place, known := p.latest[k]
	if !known || !reflect.DeepEqual(p.others[place], v) {
		place = len(p.others)
		p.others, p.latest[k] = append(p.others, v), place
	}
	return binary.AppendUvarint(chunk, uint64(firstOther+place))
}

// first unpacks n events, and leaves room for more.
func (p *packedEvents) first(n, room int) []record.Event {
	events := make([]record.Event, 0, n+room)
	for _, chunk := range p.chunks {
		for u := (unpacker{p, chunk}); len(u.rest) > 0 && len(events) < n; {
			events = append(events, u.event())
		}
	}
	return events
}

type unpacker struct {
	*packedEvents
	rest []byte
}

func (u *unpacker) number() uint64 {
	n, size := binary.Uvarint(u.rest)
	u.rest = u.rest[size:]
	return n
}

func (u *unpacker) event() record.Event {
	h := u.heads.items[u.number()]
	return record.Event{
		UID: h.uid, Kind: h.kind, Guard: h.guard, Status: h.status,
		Took: math.Float64frombits(u.number()), Reason: u.value().(string), Values: u.entries(h.values), Wrote: u.entries(h.wrote),
	}
}

func (u *unpacker) entries(count int) map[string]any {
	if count == 0 {
		return nil
	}
	entries := make(map[string]any, count)
	for range count {
		name := u.keys.items[u.number()].name
		entries[name] = u.value()
	}
	return entries
}

func (u *unpacker) value() any {
	switch form := u.number(); form {
	case wholeNumber:
		n, size := binary.Varint(u.rest)
		u.rest = u.rest[size:]
		return int(n)
	case realNumber:
		return math.Float64frombits(u.number())
	default:
		return u.others[form-firstOther]
	}
}
