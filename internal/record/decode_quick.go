package record

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A quickDecoder reads the usual tick without reflection, and reuses the lists of events and the entries that repeat.
// At anything unusual or wrong, such as a fault or an unknown field, it gives up and leaves the line to decodeLine.
type quickDecoder struct {
	rest   []byte // of the line; empty once it has given up
	gaveUp bool
	lends  bool // see Reader.Lend

	lists      [256]repeat[[]Event] // by a hash of their text; the long ones all share the first place
	events     []Event              // of the list being read
	set, given repeat[map[string]any]
	byNode     []nodeRepeats // by UID

	entries entryDecoder
}

type nodeRepeats struct {
	values, wrote repeat[map[string]any]
	reason, guard repeat[string]
}

// A repeat is a whole JSON value that was read before, so text that begins with it has that value.
type repeat[T any] struct {
	text  []byte
	value T
}

func (r *repeat[T]) skip(d *quickDecoder) bool {
	if len(r.text) == 0 || !bytes.HasPrefix(d.rest, r.text) {
		return false
	}
	d.rest = d.rest[len(r.text):]
	return true
}

// keep remembers the value that was read since the text was from.
func (r *repeat[T]) keep(d *quickDecoder, from []byte, value T) T {
	if !d.gaveUp {
		r.text, r.value = append(r.text[:0], from[:len(from)-len(d.rest)]...), value
	}
	return value
}

func newQuickDecoder(nodes int) *quickDecoder {
	return &quickDecoder{byNode: make([]nodeRepeats, min(nodes+1, mostRepeats))}
}

// mostRepeats bounds the memory for a huge tree, whose nodes then share their places.
const mostRepeats = 1024

// tick fills in a zero Tick, and reports whether it could.
func (d *quickDecoder) tick(text []byte, t *Tick) bool {
	d.rest, d.gaveUp = text, false
	for more := d.expect('{'); more; more = d.more('}') {
		switch string(d.name()) {
		case "tick":
			t.Number = d.count()
		case "time":
			t.Time = d.real()
		case "status":
			t.Status = d.status()
		case "events":
			d.require(t.Events == nil) // a field that comes twice is merged
			t.Events = d.eventList()
		case "set":
			if d.lends {
				d.set.text = d.set.text[:0]
			}
			d.readEntries(&t.Set, &d.set)
		case "given":
			if t.Given == nil && d.set.skip(d) {
				t.Given = d.set.value
			} else {
				d.readEntries(&t.Given, &d.given)
			}
		case "before":
			t.Before = d.count()
		case "lost":
			t.Lost = d.count()
		case "took":
			t.Took = d.real()
		case "overran":
			t.Overran = d.real()
		case "lag":
			t.Lag = d.real()
		default:
			d.require(false)
		}
	}
	return !d.gaveUp && len(d.rest) == 0 && t.Events != nil
}

var listSeed = maphash.MakeSeed()

func (d *quickDecoder) eventList() []Event {
	const longLine = 16 << 10
	wasTimed := len(d.events) > 0 && d.events[0].Took != 0 // so no list will come again
	last := &d.lists[0]
	if end := bytes.IndexByte(d.rest, ']'); !wasTimed && end >= 0 && len(d.rest) < longLine { // the bracket may be an entry's
		last = &d.lists[maphash.Bytes(listSeed, d.rest[:end])%uint64(len(d.lists))]
	}
	if last.skip(d) {
		return last.value
	}
	from := d.rest
	d.events = d.events[:0]
	for more := d.expect('['); more; more = d.more(']') {
		d.events = append(d.events, Event{})
		d.event(&d.events[len(d.events)-1])
	}
	if d.lends && wasTimed {
		return d.events
	}
	return last.keep(d, from, slices.Clip(slices.Clone(d.events)))
}

func (d *quickDecoder) event(e *Event) {
	more := d.expect('{')
	if d.skip(`"uid":`) { // the order in which a recorder writes them spares the search for each name's end
		d.skip(" ")
		if e.UID = d.count(); d.skip(`,"event":`) {
			if e.Kind = d.kind(); d.skip(`,"status":`) {
				e.Status = d.status()
			}
			if d.skip(`,"took":`) {
				e.Took = d.real()
			}
		}
		more = d.more('}')
	}
	for ; more; more = d.more('}') {
		switch string(d.name()) {
		case "uid":
			e.UID = d.count()
		case "event":
			e.Kind = d.kind()
		case "status":
			e.Status = d.status()
		case "guard":
			e.Guard = d.text(&d.repeatsOf(e).guard)
		case "reason":
			e.Reason = d.text(&d.repeatsOf(e).reason)
		case "values":
			d.readEntries(&e.Values, &d.repeatsOf(e).values)
		case "wrote":
			d.readEntries(&e.Wrote, &d.repeatsOf(e).wrote)
		case "took":
			e.Took = d.real()
		default:
			d.require(false)
		}
	}
}

func (d *quickDecoder) repeatsOf(e *Event) *nodeRepeats { return &d.byNode[e.UID%len(d.byNode)] }

func (d *quickDecoder) kind() string {
	switch {
	case d.skip(`"start"`):
		return Start
	case d.skip(`"running"`):
		return Running
	case d.skip(`"halt"`):
		return Halt
	}
	d.require(d.skip(`"guard"`))
	return Guard
}

func (d *quickDecoder) status() spec.Status {
	switch {
	case d.skip(`"RUNNING"`):
		return spec.Running
	case d.skip(`"SUCCESS"`):
		return spec.Success
	case d.skip(`"FAILURE"`):
		return spec.Failure
	}
	d.require(d.skip(`"SKIPPED"`))
	return spec.Skipped
}

func (d *quickDecoder) text(last *repeat[string]) string {
	if last.skip(d) {
		return last.value
	}
	from := d.rest
	text, isText := d.value().(string)
	d.require(isText)
	return last.keep(d, from, text)
}

func (d *quickDecoder) readEntries(to *map[string]any, last *repeat[map[string]any]) {
	if d.require(*to == nil); last.skip(d) {
		*to = last.value
		return
	}
	from, entries := d.rest, map[string]any{}
	for more := d.expect('{') && !d.skip("}"); more; more = d.more('}') {
		key := d.key()
		if number := d.number(); number != nil { // most entries are
			entries[key] = numberOf(number)
		} else {
			entries[key] = d.value()
		}
	}
	*to = last.keep(d, from, entries)
}

// key reads up to an entry's value.
func (d *quickDecoder) key() string {
	from := d.rest
	if end := bytes.IndexByte(from, ':'); end > 0 {
		if key, known := d.entries.names[string(from[:end])]; known {
			d.rest = from[end+1:]
			d.skip(" ")
			return key
		}
	}
	key, isText := d.value().(string)
	if d.require(isText) {
		d.entries.keepName(from[:len(from)-len(d.rest)], key)
	}
	d.expect(':')
	return key
}

func (d *quickDecoder) value() any {
	v, length, ok := d.entries.decode(d.rest)
	if d.require(ok) {
		d.rest = d.rest[length:]
	}
	return v
}

// count reads a whole number that is not negative and fits any int.
func (d *quickDecoder) count() (n int) {
	const mostDigits = 9
	length := digitsEnd(d.rest, 0)
	if !d.require(length == 1 || length > 1 && length <= mostDigits && d.rest[0] != '0') {
		return 0
	}
	for _, digit := range d.rest[:length] {
		n = n*10 + int(digit-'0')
	}
	d.rest = d.rest[length:]
	return n
}

func (d *quickDecoder) real() float64 {
	x, err := strconv.ParseFloat(string(d.number()), 64)
	d.require(err == nil)
	return x
}

// number returns nil if none is next. It checks JSON's rules, since ParseFloat also takes 01, 1. and .5.
func (d *quickDecoder) number() []byte {
	text, first := d.rest, 0
	if len(text) > 0 && text[0] == '-' {
		first++
	}
	end := digitsEnd(text, first)
	ok := end == first+1 || end > first && text[first] != '0'
	if end < len(text) && text[end] == '.' {
		first, end = end+1, digitsEnd(text, end+1)
		ok = ok && end > first
	}
	if end+1 < len(text) && (text[end] == 'e' || text[end] == 'E') {
		if first = end + 1; text[first] == '-' || text[first] == '+' {
			first++
		}
		end = digitsEnd(text, first)
		ok = ok && end > first
	}
	if !ok {
		return nil
	}
	d.rest = text[end:]
	return text[:end]
}

func digitsEnd(text []byte, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

// name reads up to a field's value. A name with an escape in it is none that the caller knows.
func (d *quickDecoder) name() []byte {
	d.expect('"')
	from, end := d.rest, 0
	for end < len(from) && from[end] != '"' {
		end++
	}
	d.rest = from[end:]
	d.require(d.skip(`":`))
	d.skip(" ")
	return from[:end]
}

// more reads what follows an item of a list or an object.
func (d *quickDecoder) more(closing byte) bool {
	if len(d.rest) > 0 && d.rest[0] == ',' {
		d.rest = d.rest[1:]
		d.skip(" ")
		return true
	}
	d.expect(closing)
	return false
}

func (d *quickDecoder) skip(text string) bool {
	if len(d.rest) < len(text) || string(d.rest[:len(text)]) != text {
		return false
	}
	d.rest = d.rest[len(text):]
	return true
}

func (d *quickDecoder) expect(c byte) bool {
	if d.require(len(d.rest) > 0 && d.rest[0] == c) {
		d.rest = d.rest[1:]
	}
	return !d.gaveUp
}

func (d *quickDecoder) require(holds bool) bool {
	if !holds {
		d.rest, d.gaveUp = nil, true
	}
	return holds
}
