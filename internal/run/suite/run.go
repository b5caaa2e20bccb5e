package suite

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Outcome is how a check or a scenario ended. A worse one is greater.
type Outcome int

// The outcomes.
const (
	Passed    Outcome = iota
	Undecided         // a proof came to no answer
	NotHeld
	NotLoaded
	Faulted
)

// A Result is what came of one test.
type Result struct {
	Test
	Subject     Subject // what it ran on; the zero Subject if that could not be loaded
	Description string
	Failures    []Failure
	Notices     []*source.Error
	Proofs      []Proof // of the properties that hold
	Took        time.Duration

	properties []proved
	onlyProves bool // it has properties, and no expectation
}

// A Subject is a test's scenario with its trees.
type Subject struct {
	Scenario *scenario.Scenario
	Project  *project.Project
}

// IsSimulated reports whether the test makes a run. One that only has properties describes a world,
// which may leave open what a single run needs.
func (s Subject) IsSimulated() bool { return !hasProperties(s.Scenario) || hasExpectations(s.Scenario) }

// A Failure is one thing that went wrong, in any kind of check.
type Failure struct {
	Outcome          Outcome
	Pos              source.Pos // of what it is about, if that is known
	Message          string     // with its file and line
	Expected, Actual string
	Why              string
	Assumed          []string // by a proof
	Excerpt          *Excerpt // the ticks to show after it, if any

	ofProperty bool
}

// Outcome returns the worst of the failures.
func (r *Result) Outcome() (worst Outcome) {
	for _, f := range r.Failures {
		worst = max(worst, f.Outcome)
	}
	return worst
}

// Options are what a caller may choose. The zero Options run with mocks alone.
type Options struct {
	Types    []bt.Node // real node types, in place of mocks
	Instance []bt.Option
	Entries  map[string]any // Go values, for the keys that a scenario's blackboard leaves out
	Coverage *Coverage
	Trees    *Trees      // shared by the scenarios of one run; nil to read the files anew
	Target   spec.Target // overrides each scenario's

	Begin func(*bt.Instance)         // is called before the first tick
	Pause func(period time.Duration) // is called between two ticks
}

// A subject is a loaded scenario, and the Result that its checks add to.
type subject struct {
	scenario *scenario.Scenario
	project  *project.Project
	types    map[string]*def.Node
	options  Options
	*Result
}

// A check is one kind of claim that a scenario can make.
type check struct {
	claims func(*scenario.Scenario) bool // whether the scenario makes any
	run    func(*subject) error          // adds failures and notices; an error means that it could not start
}

var checks = []check{
	{hasExpectations, (*subject).simulate},
	{hasProperties, (*subject).prove},
}

func claimsAnything(sc *scenario.Scenario) bool {
	return slices.ContainsFunc(checks, func(c check) bool { return c.claims(sc) })
}

// Run loads a test's trees and makes every check. Whatever goes wrong is in the Result.
func Run(t Test, o Options) *Result {
	s, began := &subject{options: o, Result: &Result{Test: t}}, time.Now()
	if err := s.run(); err != nil {
		s.Failures = append(s.Failures, Failure{Outcome: NotLoaded, Pos: source.Split(err)[0].Pos, Message: err.Error()})
	}
	s.Took = time.Since(began)
	return s.Result
}

func (s *subject) run() error {
	if err := s.load(); err != nil {
		return err
	}
	if !claimsAnything(s.scenario) {
		s.Notices = append(s.Notices, source.Errorf(source.Place(s.File, 0, 0),
			"the scenario expects nothing, so only a fault can fail it; add checks or expect"))
	}
	for _, c := range checks {
		if err := c.run(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *subject) load() (err error) {
	if s.err != nil {
		return s.err
	}
	own := *s.Test.scenario // since its target and its blackboard may change
	s.scenario, s.Description = &own, own.Description
	own.Blackboard = s.withEntries(own.Blackboard)
	paths, err := s.scenario.TreePaths()
	if err != nil {
		return err
	}
	s.scenario.Target = cmp.Or(s.options.Target, s.scenario.Target)
	s.types, err = stock.ByID(s.options.Types)
	s.Notices = append(s.Notices, source.Split(err)...)
	if s.project, err = s.options.Trees.load(paths, s.types, s.scenario.Target); err != nil {
		return err
	}
	s.Notices = append(s.Notices, s.project.Warnings...)
	s.Subject = Subject{s.scenario, s.project}
	s.options.Coverage.include(s.project)
	return nil
}

// withEntries adds the caller's to those of a scenario.
func (s *subject) withEntries(given []scenario.Entry) (all []scenario.Entry) {
	for _, key := range slices.Sorted(maps.Keys(s.options.Entries)) {
		if !slices.ContainsFunc(given, func(e scenario.Entry) bool { return e.Key.Text == key }) {
			all = append(all, scenario.Entry{Key: scenario.Text{Text: key, Pos: source.Place(s.File, 0, 0)}, Value: s.options.Entries[key]})
		}
	}
	return append(all, given...)
}

func (s *subject) newSimulation() (*sim.Simulation, error) {
	return sim.New(s.project, s.scenario, sim.Options{Types: s.types, Instance: s.options.Instance})
}
