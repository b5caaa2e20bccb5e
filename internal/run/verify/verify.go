// Package verify tries every run of a tree on the real engine.
//
// A state is all that lasts from one tick to the next and that something depends on (entries.go). The search
// is breadth first over states, so the first run that it finds to anything is a shortest one (search.go).
//
// Within a tick the world makes choices: what an entry holds, whether a fact is true, what a mock returns and
// writes, what an unknown decorator does (choices.go). The ways through a tick are tried depth first (paths.go).
// Three things keep that cheap. A fact is decided only when it is read, and is forgotten once nothing can read
// it again. Each choice is a point, known by the engine's state and what the nodes around it have seen so far;
// a run that reaches a known point is dropped, as all that can follow is explored from there (points.go).
// And though the engine's stack cannot be copied, a run enters only the nodes above its last choice, and then
// takes up from a mark that an earlier run left (marks.go).
package verify

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// The budget of a search that is given none.
const (
	DefaultStates = 2_000_000
	DefaultMemory = 1 << 30
)

// Options are what a caller may choose beside the scenario.
type Options struct {
	Main      string
	Types     map[string]*def.Node // a program's, by ID
	Workers   int                  // 0 for one on each core; no result depends on it
	MaxStates int
	MaxMemory int64       // in bytes, of the search's own tables
	Progress  func(Stats) // called now and then

	// Tests lower these, so that small trees take the ways of large ones.
	sharedBatch int32
	markEvery   int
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
	Stopped     string   // why the search is incomplete
	Gaps        []string // what it could not cover, however long it went on
	Loops       bool     // the root is written to loop for ever
	Assumptions []string
	Warnings    []string // why the answer may say less than it seems to
	Notices     []*source.Error
	Nodes       []record.Node

	Run        *Run    // that violates the property, or reaches what should be reachable
	Faults     []Fault // by node, each with a shortest run
	Dead       []int   // the UIDs of the topmost nodes that no tick reaches
	Stuck      *Run    // to a state from which the root can never finish, or what should always be reachable is not
	StuckCount int     // such states
	CutOff     *Run    // to a state from which the assumptions allow no tick
	LeftOwing  bool    // in that run a when still waits for its then
}

// A Run is one way for the world to behave.
type Run struct {
	Scenario *scenario.Scenario // that replays it
	Facts    []map[string]bool  // for each tick, those that the property or an assumption names

	project *project.Project
	types   map[string]*def.Node
}

// A Fault is one that some run reaches.
type Fault struct {
	UID int
	Err error
	Run *Run
}

// Check answers one property. With none, it looks for nodes that are never ticked, faults, and states from
// which the root can never finish. If ctx ends first, the result has what is known.
func Check(ctx context.Context, p *project.Project, sc *scenario.Scenario, property *scenario.Property, o Options) (*Result, error) {
	o.MaxStates, o.MaxMemory = cmp.Or(o.MaxStates, DefaultStates), cmp.Or(o.MaxMemory, DefaultMemory)
	o.Workers, o.sharedBatch = cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), cmp.Or(o.sharedBatch, sharedBatch)
	task := &task{project: p, scenario: new(*sc), property: property, program: newProgram(o.Types), markEvery: cmp.Or(o.markEvery, markEvery)}
	if o.Main != "" {
		task.scenario.Main = scenario.Text{Text: o.Main}
	}
	for {
		t, err := task.newTicker()
		if err != nil {
			return nil, err
		}
		if t.hasHangs { // two workers could each see half of a round
			o.Workers = 1
		}
		result, err := newSearch(ctx, t, o).run()
		if outside, ok := errors.AsType[*outsider](err); !ok || !task.program.setAside(outside) {
			return result, err
		}
	}
}

// A task is what is to be proved. Each worker of a search makes its own ticker from it.
type task struct {
	project   *project.Project
	scenario  *scenario.Scenario
	property  *scenario.Property
	program   *program
	markEvery int
}

// assumes lists the scenario's assumptions, and then the property's.
func (task *task) assumes() []scenario.Text {
	if task.property == nil {
		return task.scenario.Assume
	}
	return slices.Concat(task.scenario.Assume, task.property.Assume)
}

func (task *task) asksAlwaysReachable() bool {
	return task.property != nil && task.property.Kind == scenario.AlwaysReachable
}
