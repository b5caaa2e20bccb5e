// Package scenario reads and writes the YAML files that script a simulation.
// It knows no tree: package sim matches a scenario's keys to nodes.
package scenario

import (
	"path/filepath"
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Scenario scripts a run. The zero Scenario is one in which every mock succeeds.
// Its lists are in the order in which they were written.
type Scenario struct {
	File        string      // where it was read from
	Bases       []string    // the file that it extends, the one that that extends, and so on
	Cases       []*Scenario // each is whole, and they run in place of this one; see Each
	Case        string      // its name, if it is a case
	Description string

	Trees      []Text // files and folders, as written; see Path
	Main       Text   // the main tree's ID, if the files leave it open
	Target     spec.Target
	Period     time.Duration // 0 for the default
	Ticks      int           // 0 to run until the root finishes
	Limit      time.Duration // how long the root may take, if there are no Ticks; 0 for the default
	Blackboard []Entry
	Enums      map[string]int
	Seed       int    // decides what the mocks and the tree draw
	Draws      []Leaf // of built-ins, in place of what the seed would give
	StandIns   []StandIn
	Leaves     []Leaf
	Triggers   []Leaf // of gates, with SUCCESS for true and FAILURE for false
	Decisions  []Leaf // of unknown decorators, with Steps; the Status is Idle to pass the child's on
	At         []Change
	Expect     []Expectation
	Checks     []Check
	Values     []Choice // for proofs, as are Properties; a single run has no use for them
	Properties []Property
	Assume     []Text // expressions that are true after every tick of a proof
}

// A Text is a key, a name or a script, with its place in the file.
type Text = yamldoc.Text

// An Entry is a blackboard key, or a port, and its value: nil for unset, a bool, an int64, a
// float64, a string, or a []any or map[string]any of those.
type Entry struct {
	Key   Text
	Value any
}

// A StandIn runs nodes of one type as another.
type StandIn struct{ Type, As Text }

// A Leaf scripts the mocks, or the gates, that its key matches.
type Leaf struct {
	Key     Text
	Results []Result // one per call, at least one; the last repeats
}

// A Moment names a tick: by number, as the first at or after a time, or as the last.
type Moment struct {
	Tick int // 0 if it goes by Time or End
	Time time.Duration
	End  bool
	Pos  source.Pos
}

// A Change is made before a tick.
type Change struct {
	When      Moment
	Set       []Entry
	Send      []Entry // events, with their payloads
	Leaves    []Leaf
	Triggers  []Leaf
	Decisions []Leaf
	Halt      bool
	Stop      bool // a halt, and then ticks for cleanups alone
}

// An Expectation is checked after a tick.
type Expectation struct {
	When       Moment
	Status     spec.Status // Idle if any will do
	StatusPos  source.Pos
	Started    []Text
	Halted     []Text
	Running    []Text
	NotTicked  []Text
	Blackboard []Entry
	Fault      bool // the tick has one, after which the run goes on
}

// Path returns where one of the scenario's Trees is.
func (s *Scenario) Path(tree Text) string {
	path := filepath.FromSlash(slashed(tree.Text))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.File), path)
}

// String gives the moment as a file holds it.
func (m Moment) String() string {
	switch {
	case m.End:
		return "end"
	case m.Tick > 0:
		return strconv.Itoa(m.Tick)
	}
	return m.Time.String()
}
