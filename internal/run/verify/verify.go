// Package verify tries every run of a tree on the real engine.
//
// A state is all that lasts from one tick to the next. The search is breadth first over states, so the first
// run that it finds to anything is a shortest one.
//
// Within a tick the world makes choices: what an entry holds, whether a fact is true, what a mock returns.
// The engine cannot be paused at one, so the tick is run again from its state for each sequence of choices,
// depth first. Two things keep that from being exponential. A fact is decided only when it is read, and is
// forgotten once nothing can read it again. And each choice is a point, known by the engine's state and what
// the nodes around it have seen so far; a run that reaches a known point is dropped, as all that can follow
// is explored from there. Points are shared between states.
package verify

import (
	"cmp"
	"context"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

// The budget of a search that is given none.
const (
	DefaultStates = 2_000_000
	DefaultMemory = 1 << 30
)

// Options are what a caller may choose beside the scenario.
type Options struct {
	Main      string
	MaxStates int
	MaxMemory int64       // in bytes, of the search's own tables
	Progress  func(Stats) // called now and then
}

// Stats say how far a search has come.
type Stats struct {
	States int
	Depth  int // all runs of this many ticks have been tried
	Memory int64
}

// A Verdict is the answer to a question.
type Verdict uint8

// The verdicts.
const (
	Holds    Verdict = iota
	Violated         // or, with no property, something was found
	Faults           // no run violates the property, but some end in a fault
	Unknown
)

// A Result is the answer for one property, or for none.
type Result struct {
	Property *scenario.Property // nil if none was given
	Verdict  Verdict
	Stats
	Stopped     string // why the search is incomplete
	Assumptions []string
	Nodes       []record.Node

	Run        *Run    // that violates the property, or reaches what should be reachable
	Faults     []Fault // by node, each with a shortest run
	Dead       []int   // the UIDs of the topmost nodes that no tick reaches
	Stuck      *Run    // to a state from which the root can never finish
	StuckCount int     // such states
}

// A Run is one way for the world to behave.
type Run struct {
	Scenario *scenario.Scenario // that replays it
	Facts    []map[string]bool  // for each tick, those that the property names

	project *project.Project
}

// A Fault is one that some run reaches.
type Fault struct {
	Err error
	Run *Run
}

// Check answers one property. With none, it looks for nodes that are never ticked, faults, and states from
// which the root can never finish. If ctx ends first, the result has what is known.
func Check(ctx context.Context, p *project.Project, sc *scenario.Scenario, property *scenario.Property, o Options) (*Result, error) {
	o.MaxStates, o.MaxMemory = cmp.Or(o.MaxStates, DefaultStates), cmp.Or(o.MaxMemory, DefaultMemory)
	w, err := newWorld(p, sc, o.Main)
	if err != nil {
		return nil, err
	}
	var mistakes source.List
	monitor := newMonitor(w, property, &mistakes)
	w.findFacts(monitor.factLeaves())
	w.checkValues(&mistakes)
	monitor.bindFacts(&mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return newSearch(ctx, w, monitor, o).run()
}
