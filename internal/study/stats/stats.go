// Package stats sums up a trace, in memory that grows with the tree and not with the run.
package stats

import (
	"math"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Report is what `bt stats` prints. Times are in seconds, and those that were measured are 0 in
// a trace without timing.
type Report struct {
	Ticks    int     `json:"ticks"`
	Lost     int     `json:"lost"`
	Duration float64 `json:"duration"` // from the first tick to the last
	Results
	Faults   int    `json:"faults"`
	Visited  Spread `json:"visited"`       // node ticks in a tick
	Took     Spread `json:"took,omitzero"` // a tick's time
	Overruns int    `json:"overruns"`
	Worst    Worst  `json:"worst_overrun,omitzero"`
	Nodes    []Node `json:"nodes"`
	Flapping []Flap `json:"flapping"`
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
	Mean    float64 `json:"mean"`
	Max     float64 `json:"max"`
	MaxTick int     `json:"max_tick"`
}

// add keeps the sum in Mean, for Report to divide.
func (s *Spread) add(x float64, tick int) {
	if s.Mean += x; x > s.Max {
		s.Max, s.MaxTick = x, tick
	}
}

// Worst is the longest tick that overran.
type Worst struct {
	Tick    int     `json:"tick"`
	Took    float64 `json:"took"`
	Period  float64 `json:"period"`
	Slowest int     `json:"slowest_uid,omitempty"`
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
	report      Report
	first, last float64   // times
	since       []float64 // by node, when it became RUNNING
	running     []bool
	timed       int // ticks whose nodes have times
	flaps       *flapFinder
}

// New returns a Counter for a valid header.
func New(h record.Header) *Counter {
	c := &Counter{since: make([]float64, len(h.Nodes)), running: make([]bool, len(h.Nodes)), flaps: newFlapFinder(h)}
	for _, n := range h.Nodes {
		c.report.Nodes = append(c.report.Nodes, Node{UID: n.UID, Path: n.Path})
	}
	return c
}

// Add counts a tick.
func (c *Counter) Add(t record.Tick) {
	r := &c.report
	if r.Ticks++; r.Ticks == 1 {
		c.first = t.Time
	}
	if t.Lost > 0 || t.Reset { // what was RUNNING may have ended unseen
		for i := range c.running {
			c.settle(i, c.last, false)
		}
	}
	c.last = t.Time
	r.Lost += t.Lost
	r.Faults += len(t.Faults)
	r.add(t.Status)

	visited, slowest := 0, record.Event{}
	for _, e := range t.Events {
		n := &r.Nodes[e.UID-1]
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
	r.Visited.add(float64(visited), t.Number)
	if t.Took > 0 && (t.Overran == 0 || slowest.UID != 0) { // without timing, only overruns have a time
		c.timed++
		r.Took.add(t.Took, t.Number)
	}
	if t.Overran > 0 {
		if r.Overruns++; t.Took > r.Worst.Took {
			r.Worst = Worst{t.Number, t.Took, t.Overran, slowest.UID}
		}
	}
	c.flaps.add(t)
}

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
	r.Duration, r.Flapping = tidy(c.last-c.first), c.flaps.found()
	r.Visited.Mean /= float64(max(r.Ticks, 1))
	r.Took.Mean = tidy(r.Took.Mean / float64(max(c.timed, 1)))
	return r
}

// tidy rounds a sum of seconds to the nanosecond.
func tidy(seconds float64) float64 { return math.Round(seconds*1e9) / 1e9 }
