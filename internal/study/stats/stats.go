// Package stats sums up a trace, in memory that grows with the tree and not with the run.
package stats

import (
	"math"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Report is what `bt stats` prints. Times are in seconds, and those that were measured are 0 in
// a trace without timing. Those by the wall clock are zero if the recording has none.
type Report struct {
	Ticks     int       `json:"ticks"`
	Lost      int       `json:"lost"`
	Duration  float64   `json:"duration"`             // from the first tick to the last
	FirstTick int       `json:"first_tick,omitempty"` // if it is not 1
	Began     time.Time `json:"began,omitzero"`       // the first tick
	Ended     time.Time `json:"ended,omitzero"`       // the last
	LastHalt  *LastHalt `json:"last_halt,omitempty"`
	Results
	CleanupTicks int `json:"cleanup_ticks,omitempty"` // of Ticks, those without the root, which have no result

	Faults   int    `json:"faults"`
	Visited  Spread `json:"visited"`       // node ticks in a tick
	Took     Spread `json:"took,omitzero"` // a tick's time
	Overruns int    `json:"overruns"`
	Worst    Worst  `json:"worst_overrun,omitzero"`
	Nodes    []Node `json:"nodes"`
	Flapping []Flap `json:"flapping"`

	Sparse bool          `json:"sparse,omitempty"` // only the ticks in which a status changed are counted, and Lost is a least number
	Flat   bool          `json:"flat,omitempty"`   // the tree is not known, so neither are the root's results
	Goals  []record.Goal `json:"goals,omitempty"`

	lostBefore int  // of Lost, those before a trace that begins late
	isLog      bool // it has no overruns to count
}

// A LastHalt is a halt of the tree after its last tick.
type LastHalt struct {
	After float64   `json:"after"` // that tick
	At    time.Time `json:"at,omitzero"`
}

// Results counts statuses.
type Results struct {
	Success int `json:"success"`
	Failure int `json:"failure"`
	Running int `json:"running"`
	Skipped int `json:"skipped"`
}

func (r *Results) add(s spec.Status) {
	switch s {
	case spec.Success:
		r.Success++
	case spec.Failure:
		r.Failure++
	case spec.Running:
		r.Running++
	default:
		r.Skipped++
	}
}

// A Spread describes one number over all ticks.
type Spread struct {
	Mean    float64   `json:"mean"`
	Max     float64   `json:"max"`
	MaxTick int       `json:"max_tick"`
	MaxAt   time.Time `json:"max_at,omitzero"`
}

// add keeps the sum in Mean, for Report to divide.
func (s *Spread) add(x float64, t *record.Tick, h *record.Header) {
	if s.Mean += x; x > s.Max {
		s.Max, s.MaxTick, s.MaxAt = x, t.Number, h.At(*t)
	}
}

// Worst is the longest tick that overran.
type Worst struct {
	Tick    int       `json:"tick"`
	Took    float64   `json:"took"`
	Period  float64   `json:"period"`
	Slowest int       `json:"slowest_uid,omitempty"`
	At      time.Time `json:"at,omitzero"`
}

// A Node is what one node did.
type Node struct {
	UID   int          `json:"uid"`
	Path  outline.Path `json:"path"`
	Ticks int          `json:"ticks"`
	Results
	Halts   int     `json:"halts"`
	Active  float64 `json:"active"`             // time spent RUNNING, on the tree's clock
	Took    float64 `json:"took,omitempty"`     // in its own code, without its children
	MaxTook float64 `json:"max_took,omitempty"` // in one call
}

// A Counter takes the ticks of a run, in order.
type Counter struct {
	header      record.Header
	report      Report
	first, last float64   // times
	since       []float64 // by node, when it became RUNNING
	running     []bool
	unseen      []bool  // by node, it has had no event since the count began or went on after a gap
	resumed     float64 // when that was
	lag         float64 // of the last tick
	timed       int     // ticks whose nodes have times
	flaps       *flapFinder
}

// New returns a Counter for a valid header.
func New(h record.Header) *Counter {
	c := &Counter{header: h, unseen: make([]bool, len(h.Nodes)), since: make([]float64, len(h.Nodes)), running: make([]bool, len(h.Nodes)), flaps: newFlapFinder(h)}
	c.report.Sparse = h.Sparse
	for _, n := range h.Nodes {
		c.report.Nodes = append(c.report.Nodes, Node{UID: n.UID, Path: n.Path})
	}
	return c
}

// Read counts the ticks of a source that are in a range.
func (c *Counter) Read(source record.Source, ticks moment.Range) error {
	c.report.isLog = record.IsLog(source)
	err := ticks.Read(source, func(t record.Tick, side moment.Side) {
		if side != moment.Inside {
			return
		}
		if c.report.Ticks == 0 && !ticks.From.IsZero() {
			t.Lost = 0 // those are before the range
		}
		c.Add(t)
	})
	if c.report.LastHalt == nil && ticks.To.IsZero() {
		c.report.Lost += record.EndOf(source).Lost
	}
	return err
}

// Add counts a tick, or the halt after the last one.
func (c *Counter) Add(t record.Tick) {
	r, isTick := &c.report, !t.IsLastHalt()
	if t.Lost > 0 || t.Reset || r.Ticks == 0 { // what was RUNNING may have ended unseen
		for i := range c.running {
			c.settle(i, c.last, false)
			c.unseen[i] = true
		}
		c.resumed = t.Time
	}
	if r.Ticks == 0 {
		c.first, c.last, r.Began = t.Time, t.Time, c.header.At(t)
		if t.Number > 1 {
			r.FirstTick, r.lostBefore = t.Number, t.Lost
		}
	}
	r.Lost += t.Lost
	r.Faults += len(t.Faults)
	if isTick {
		c.last, c.lag = t.Time, t.Lag
		if r.Ticks++; t.CleanupsOnly {
			r.CleanupTicks++
		} else {
			r.add(t.Status)
		}
	} else {
		r.LastHalt = &LastHalt{tidy(max(t.Time-c.last, 0)), c.header.At(t)}
	}

	visited, slowest := 0, &noEvent
	for i := range t.Events {
		e := &t.Events[i]
		n := &r.Nodes[e.UID-1]
		if c.unseen[e.UID-1] && (e.Kind == record.Running || e.Kind == record.Halt) { // so it was RUNNING all along
			c.settle(e.UID-1, c.resumed, true)
		}
		c.unseen[e.UID-1] = false
		c.settle(e.UID-1, t.Time+e.After, e.Kind != record.Halt && e.Status == spec.Running)
		n.Active += e.Lasted
		if e.Kind == record.Halt {
			n.Halts++
			continue
		}
		visited++
		n.Ticks++
		n.add(e.Status)
		n.Took, n.MaxTook = n.Took+e.Took, max(n.MaxTook, e.Took)
		if e.Took > slowest.Took {
			slowest = e
		}
	}
	if !isTick {
		return
	}
	r.Visited.add(float64(visited), &t, &c.header)
	if t.Took > 0 && (t.Overran == 0 || slowest.UID != 0) { // without timing, only overruns have a time
		c.timed++
		r.Took.add(t.Took, &t, &c.header)
	}
	if t.Overran > 0 {
		if r.Overruns++; t.Took > r.Worst.Took {
			r.Worst = Worst{t.Number, t.Took, t.Overran, slowest.UID, c.header.At(t)}
		}
	}
	c.flaps.add(&t)
}

var noEvent record.Event

// settle notes whether a node is RUNNING from now on.
func (c *Counter) settle(i int, now float64, running bool) {
	if c.running[i] && !running {
		c.report.Nodes[i].Active += max(now-c.since[i], 0)
	} else if !c.running[i] {
		c.since[i] = now
	}
	c.running[i] = running
}

// Report ends the count.
func (c *Counter) Report() Report {
	r := c.report
	for i := range r.Nodes {
		c.settle(i, c.last, false)
		n := &r.Nodes[i]
		n.Active, n.Took = tidy(n.Active), tidy(n.Took)
	}
	if r.Flat = c.header.Flat; r.Flat {
		r.Results, r.Nodes[0] = Results{}, Node{UID: r.Nodes[0].UID, Path: r.Nodes[0].Path}
	}
	r.Duration, r.Flapping = tidy(c.last-c.first), c.flaps.found()
	if r.Ticks > 0 {
		r.Ended = c.header.At(record.Tick{Time: c.last, Lag: c.lag})
	}
	r.Visited.Mean /= float64(max(r.Ticks, 1))
	r.Took.Mean = tidy(r.Took.Mean / float64(max(c.timed, 1)))
	return r
}

// tidy rounds a sum of seconds to the nanosecond.
func tidy(seconds float64) float64 { return math.Round(seconds*1e9) / 1e9 }
