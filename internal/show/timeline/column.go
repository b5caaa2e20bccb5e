package timeline

import (
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A column is one tick, or a run of ticks that did the same and changed the same entries.
type column struct {
	first, last   int
	time, endTime float64
	status        spec.Status
	faulted       bool
	cleanupsOnly  bool
	events        []record.Event

	cells   map[int]cell // by node index; absent for an idle node
	widest  int          // of the cells
	changes []change
	notes   []note
}

func (p *Printer) newColumn(t record.Tick, changes []change) *column {
	c := &column{
		first: t.Number, last: t.Number, time: t.Time, endTime: t.Time,
		status: t.Status, faulted: len(t.Faults) > 0, cleanupsOnly: t.CleanupsOnly, events: slices.Clone(t.Events),
		cells: map[int]cell{}, changes: changes,
	}
	for _, e := range t.Events {
		if i := e.UID - 1; p.has(i) {
			c.cells[i] = c.cells[i].with(markOf(e))
			if e.Status == spec.Running {
				p.running[i] = true
			} else {
				delete(p.running, i)
			}
		}
	}
	for _, f := range t.Faults {
		if i := f.UID - 1; p.has(i) {
			// The halt of a node that faults goes without saying.
			marks := c.cells[i]
			if last := len(marks) - 1; last >= 0 && marks[last] == halted {
				marks = marks[:last]
			}
			c.cells[i] = marks.with(faulted)
		}
	}
	for i := range p.running {
		if c.cells[i] == nil {
			c.cells[i] = cell{waiting}
		}
	}
	for _, marks := range c.cells {
		c.widest = max(c.widest, len(marks))
	}
	c.notes = p.notes(t, c)
	return c
}

// has guards against a damaged trace.
func (p *Printer) has(i int) bool { return 0 <= i && i < len(p.nodes) }

// sameEvent compares what a timeline shows.
func sameEvent(a, b record.Event) bool {
	return a.UID == b.UID && a.Kind == b.Kind && a.Status == b.Status && a.Guard == b.Guard && a.Reason == b.Reason
}

// fold takes t into c, if it is a repeat.
func (c *column) fold(t record.Tick, changes []change) bool {
	sameKey := func(a, b change) bool { return a.key == b.key }
	if t.Number != c.last+1 || t.Status != c.status || c.faulted || len(t.Faults) > 0 ||
		!slices.EqualFunc(t.Events, c.events, sameEvent) || !slices.EqualFunc(changes, c.changes, sameKey) {
		return false
	}
	c.last, c.endTime = t.Number, t.Time
	for i := range changes {
		c.changes[i].extend(changes[i].values[0])
	}
	return true
}

func (c *column) heading() string {
	if c.first == c.last {
		return strconv.Itoa(c.first)
	}
	return strconv.Itoa(c.first) + "-" + strconv.Itoa(c.last)
}

// width includes the space before the next column.
func (c *column) width() int {
	const narrowest = 3
	return max(narrowest, len(c.heading()), c.widest) + 1
}
