package history

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unique"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A packed is a tick whose Events are held apart.
type packed struct {
	record.Tick
	codes   unique.Handle[string] // for each event, the step from the previous UID and a code
	count   int
	details []detail
	took    []float64 // by event, if any was timed
	since   int       // the position of the last gap or reset
	bytes   int
}

// A detail is what few events have.
type detail struct {
	event         int
	guard, reason string
	values, wrote map[string]any
}

func (d detail) equal(other detail) bool {
	return d.event == other.event && d.guard == other.guard && d.reason == other.reason &&
		reflect.DeepEqual(d.values, other.values) && reflect.DeepEqual(d.wrote, other.wrote)
}

// A code is an event's kind and status.
type code uint8

var (
	kinds    = []string{record.Start, record.Running, record.Guard, record.Halt}
	statuses = []spec.Status{spec.Idle, spec.Running, spec.Success, spec.Failure, spec.Skipped}
)

const codeCount = 4 * 5

func codeOf(e *record.Event) code {
	return code(max(0, slices.Index(kinds, e.Kind))*len(statuses) + max(0, slices.Index(statuses, e.Status)))
}

func (c code) kind() string { return kinds[int(c)/len(statuses)] }

func (c code) status() spec.Status { return statuses[int(c)%len(statuses)] }

// Rough sizes in bytes, for the window.
const (
	tickBytes   = 256
	detailBytes = 56
	mapBytes    = 336
	valueBytes  = 64
	spanBytes   = 16
)

func pack(t record.Tick, previous *packed) *packed {
	p := &packed{Tick: t, count: len(t.Events), since: previous.since}
	p.Events = nil
	codes, uid := make([]byte, 0, 256), 0
	for i := range t.Events {
		e := &t.Events[i]
		codes, uid = append(binary.AppendVarint(codes, int64(e.UID-uid)), byte(codeOf(e))), e.UID
		if e.Guard != "" || e.Reason != "" || e.Values != nil || e.Wrote != nil {
			p.details = append(p.details, detail{i, e.Guard, e.Reason, e.Values, e.Wrote})
		}
		if e.Took != 0 {
			if p.took == nil {
				p.took = make([]float64, len(t.Events))
			}
			p.took[i] = e.Took
		}
	}
	p.codes = previous.codes
	p.bytes = tickBytes + 8*len(p.took) + 16*len(t.Draws) + weigh(t.Set) + weigh(t.Given)
	if previous == &beforeFirst || string(codes) != p.codes.Value() {
		p.codes = unique.Make(string(codes))
		p.bytes += len(codes)
	}
	for _, f := range t.Faults {
		p.bytes += weigh(f.Message)
	}
	if slices.EqualFunc(p.details, previous.details, detail.equal) {
		p.details = previous.details
		return p
	}
	for _, d := range p.details {
		p.bytes += detailBytes + len(d.reason) + weigh(d.values) + weigh(d.wrote)
	}
	return p
}

func weigh(v any) (bytes int) {
	switch v := v.(type) {
	case string:
		return valueBytes + len(v)
	case []any:
		for _, item := range v {
			bytes += weigh(item)
		}
	case map[string]any:
		if v == nil {
			return 0
		}
		bytes = mapBytes
		for key, item := range v {
			bytes += len(key) + weigh(item)
		}
	}
	return valueBytes + bytes
}

// appendEvents appends the events without their details.
func (p *packed) appendEvents(events []record.Event) []record.Event {
	codes, uid := []byte(p.codes.Value()), 0
	for len(codes) > 0 {
		step, n := binary.Varint(codes)
		c := code(codes[n])
		uid, codes = uid+int(step), codes[n+1:]
		events = append(events, record.Event{UID: uid, Kind: c.kind(), Status: c.status()})
	}
	return events
}

func (p *packed) unpack() record.Tick {
	t := p.Tick
	t.Events = p.appendEvents(make([]record.Event, 0, p.count))
	for _, d := range p.details {
		e := &t.Events[d.event]
		e.Guard, e.Reason, e.Values, e.Wrote = d.guard, d.reason, d.values, d.wrote
	}
	for i, took := range p.took {
		t.Events[i].Took = took
	}
	return t
}
