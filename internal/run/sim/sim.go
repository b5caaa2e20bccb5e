// Package sim runs a tree on the real engine with no robot: mocks stand in for the leaves that it
// does not know, a scenario scripts them, and the clock is virtual.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// What a scenario gets if it does not say.
const (
	DefaultPeriod = 100 * time.Millisecond
	DefaultLimit  = 1000 // ticks, for a root that does not finish
)

// Options are what a tool may choose beside the scenario.
type Options struct {
	Main     string               // the main tree's ID, if the files leave it open
	Ticks    int                  // overrides the scenario's
	Limit    time.Duration        // likewise
	Types    map[string]*def.Node // a program's, by ID; one without code is only known not to be a built-in or Nav2's
	Behavior Behavior             // replaces the scenario's leaves
	Decide   func(Turn) bt.Status // replaces the scenario's decisions
	Halted   func(Call)           // replaces if_halted in both
	Instance []bt.Option

	AllowUnknownControls bool // for a caller that only looks at the tree, and so needs no stand-ins
}

// A Simulation is one run of a tree. It belongs to one goroutine at a time.
type Simulation struct {
	scenario        *scenario.Scenario
	instanceOptions []bt.Option

	instance  *bt.Instance
	collector *collect.Collector
	outline   *outline.Outline
	header    record.Header
	target    spec.Target
	behavior  Behavior
	halted    func(Call)
	mocks     []*mockState         // by node; nil for a node that is no mock
	triggers  map[int32]*mockState // by gate
	unknown   unknownParents
	names     *names
	notices   []*source.Error
	chance

	targetNotices   []*source.Error
	dependsOnTarget bool

	entries    *inside.EntryIndex
	entryHints source.Suggester

	period       time.Duration
	length       length
	changes      schedule[scenario.Change]
	expectations schedule[scenario.Expectation]
	atEnd        []scenario.Expectation
	checker      checker

	hasCleanups bool
	root        rootState
	last        record.Tick
	unbegun     record.Tick // the one that the latest halt came before
	running     []bool      // by node, after the last tick
}

// New prepares a run of a project's main tree, under the target that the project was loaded for. It changes neither the project nor the scenario, so
// simulations may share them.
func New(p *project.Project, sc *scenario.Scenario, o Options) (*Simulation, error) {
	main, err := p.Main(cmp.Or(o.Main, sc.Main.Text))
	if err != nil && o.Main == "" && sc.Main.Text != "" {
		return nil, source.Errorf(sc.Main.Pos, "%w", err)
	}
	if err != nil {
		return nil, err
	}
	target := p.Catalog.Target()
	if sc.Target != spec.NoTarget && sc.Target != target {
		return nil, fmt.Errorf("the scenario is for %v, but the trees were not loaded for it", sc.Target)
	}
	s := &Simulation{scenario: sc, instanceOptions: o.Instance, target: target, behavior: o.Behavior, period: cmp.Or(sc.Period, PeriodOf(target))}
	s.length = lengthOf(sc, o, s.period)
	if s.behavior == nil {
		s.behavior = Call.Scripted
	}

	if s.halted = o.Halted; s.halted == nil {
		s.halted = Call.ScriptedHalt
	}
	s.unknown = unknownParents{decide: o.Decide, program: o.Types, allowsControls: o.AllowUnknownControls}

	var mistakes source.List
	types := withStandIns(p.Catalog.WithProgram(o.Types).WithoutCode((*def.Type).TakesEvents), p, o.Types, sc.StandIns, &mistakes)
	trees := types.Bind(p.Trees)
	tree, err := inside.Compile(trees.Tree(main.ID), trees, newSubstitutes(s, types, main, p.Trees).of,
		bt.WithEnums(p.Enums), bt.WithEnums(sc.Enums), bt.WithTarget(target.String()))
	mistakes.Add(err)
	if err != nil {
		return nil, mistakes.Err()
	}
	s.instance, s.outline = s.newInstance(tree, sc.Seed), inside.Outline(tree)
	s.header, s.mocks = collect.Header(tree), newMocks(s.outline)
	s.triggers, s.hasCleanups = newTriggers(s.outline), s.outline.HasCleanups(0)
	s.names, s.entries = newNames(s.outline, s.header.Nodes), inside.NewEntryIndex(s.instance)
	s.running = make([]bool, len(s.outline.Nodes))
	s.checkKeys(p, sc, &mistakes)
	s.checkSends(sc.At, &mistakes)
	s.planChecks(sc, &mistakes)
	s.scriptDecisions(sc.Decisions, &mistakes)
	if int64(s.length.ticks-1) > math.MaxInt64/int64(s.period) {
		mistakes.Addf(source.Place(sc.File, 0, 0), "the run would last more than the clock's 292 years; give fewer ticks or a shorter period")
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}

	before := len(s.notices)
	if target == spec.NoTarget {
		s.noticeTarget(p.IsVersion3)
	}
	s.noticeLackingLeaves()
	s.noticeEarlyReads(target)
	s.targetNotices = slices.Clone(s.notices[before:])
	s.collector = collect.Ticks(s.instance, func(t record.Tick) { s.last = t })
	s.begin(sc.Seed)
	return s, nil
}

// Header describes the tree.
func (s *Simulation) Header() record.Header { return s.header }

// Instance returns the engine's instance, to observe it. Only Step may tick it. A search that has
// its own Behavior makes unobserved instances of the same Tree.
func (s *Simulation) Instance() *bt.Instance { return s.instance }

// Last returns the instance's latest tick, whose Number is 0 before the first.
func (s *Simulation) Last() record.Tick { return s.last }

// Period returns the time between two ticks.
func (s *Simulation) Period() time.Duration { return s.period }

// Notices returns what a user should know, and has not been told by an earlier call.
func (s *Simulation) Notices() []*source.Error {
	notices := s.notices
	s.notices = nil
	return notices
}

func (s *Simulation) noticef(pos source.Pos, format string, args ...any) {
	s.notices = append(s.notices, source.Errorf(pos, format, args...))
}

// Step makes the changes that are due, ticks once and checks what was expected of that tick.
//
// A *Fault that was not expected comes with the tick that it stopped. If it came before the tick began, as in a halt,
// the Tick's Number is 0.
func (s *Simulation) Step() (record.Tick, []Mismatch, error) { return s.StepEdited(nil) }

// StepEdited is Step for a person who steers the run. It calls edit after the scenario's changes and before their halt,
// so that the edit has the last word. It takes any fault as it would an expected one, but returns it as well.
func (s *Simulation) StepEdited(edit func()) (record.Tick, []Mismatch, error) {
	number := s.last.Number + 1
	s.checker.clues = s.checker.clues[:0]
	due := s.expectations.due(number)
	expected := slices.IndexFunc(due, func(e scenario.Expectation) bool { return e.Fault })
	goesOn := expected >= 0 || edit != nil
	inHalt := s.apply(s.changes.due(number), edit)
	if inHalt != nil && !goesOn {
		return record.Tick{}, nil, &Fault{Tick: number, Err: inHalt}
	}
	err := s.tickAt(time.Duration(number-1) * s.period)
	tidyEndless(&s.last, err)
	if s.journal != nil {
		s.draws = append(s.draws, s.last.Draws...)
	}
	for _, e := range s.last.Events {
		s.running[e.UID-1] = e.Status == spec.Running
	}
	var fault error
	switch err = cmp.Or(inHalt, err); {
	case err == nil && expected >= 0:
		s.checker.mismatches = append(s.checker.mismatches, Mismatch{
			Pos: due[expected].When.Pos, Tick: number, Field: Faulted, UID: 1, Expected: "have a fault", Actual: "had none",
		})
	case err != nil && expected < 0:
		if fault = (&Fault{number, err, s.hintAtOutput(err)}); !goesOn {
			if s.instance.CleansUp() {
				s.noticef(source.Place(s.length.file, 0, 0), "the fault ends the run before its cleanups have ended, where a program's Run would go on with them; "+
					"to see that, put fault: true under expect for tick %d", number)
			}
			return s.last, s.checker.takeMismatches(), fault
		}
	}
	return s.last, append(s.check(due, s.last), s.checksAfterTick()...), fault
}

// Run steps until Done or an error, and hands each tick to emit. It returns the mismatches so far.
// A fault in a halt gets a last tick, which has only the halts.
func (s *Simulation) Run(emit func(record.Tick) error) ([]Mismatch, error) {
	var all []Mismatch
	for !s.Done() {
		tick, mismatches, err := s.Step()
		all = append(all, mismatches...)
		if tick.Number == 0 {
			tick = s.unbegun
		}
		if err = errors.Join(err, emit(tick)); err != nil {
			return all, err
		}
	}
	return append(all, s.Finish()...), nil
}

// Finish checks what was expected at the end, and accounts for the ticks that were never reached.
func (s *Simulation) Finish() []Mismatch {
	s.noticeCutShort()
	for _, c := range s.changes {
		s.noticef(c.item.When.Pos, "the run ended after tick %d, so the change at tick %d was never made", s.last.Number, c.tick)
	}
	mismatches := s.check(s.atEnd, s.root.last)
	for _, e := range s.expectations {
		mismatches = append(mismatches, s.unreached(&e.item.When, e.tick))
	}
	return append(mismatches, s.checksAtEnd()...)
}

// A Fault is an error of the engine, and the tick in which it came.
type Fault struct {
	Tick int
	Err  error
	hint string
}

func (f *Fault) Error() string { return fmt.Sprintf("%v (fault in tick %d)%s", f.Err, f.Tick, f.hint) }

func (f *Fault) Unwrap() error { return f.Err }
