package suite

import (
	"errors"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func hasExpectations(sc *scenario.Scenario) bool {
	return len(sc.Checks) > 0 || slices.ContainsFunc(sc.Expect, func(e scenario.Expectation) bool {
		return e.Fault || e.Status != spec.Idle || len(e.Started)+len(e.Halted)+len(e.Running)+len(e.NotTicked)+len(e.Blackboard) > 0
	})
}

// simulate runs the scenario, and holds it to its expectations.
func (s *subject) simulate() error {
	if !s.Subject.IsSimulated() {
		return nil
	}
	run, err := s.newSimulation()
	if err != nil {
		return err
	}
	if s.options.Begin != nil {
		s.options.Begin(run.Instance())
	}
	w := newWitness(run.Header())
	cover := s.options.Coverage.follow(run)
	for err == nil && !run.Done() {
		if s.options.Pause != nil && len(w.recent) > 0 {
			s.options.Pause(run.Period())
		}
		var tick record.Tick
		var mismatches []sim.Mismatch
		if tick, mismatches, err = run.Step(); tick.Number > 0 {
			w.see(tick, run.Clues())
			cover(tick)
		}
		w.mismatched(mismatches)
	}
	if err != nil {
		w.fail(Failure{Outcome: Faulted, Pos: placeOfFault(run, err), Message: err.Error()}, w.firstScene())
	} else {
		w.mismatched(run.Finish())
	}
	s.Failures, s.Notices = append(s.Failures, w.failures...), append(s.Notices, run.Notices()...)
	return nil
}

func placeOfFault(run *sim.Simulation, err error) source.Pos {
	if fault, ok := errors.AsType[*bt.Fault](err); ok && fault.Node.UID() > 0 {
		return inside.Outline(run.Instance().Tree()).Nodes[fault.Node.UID()-1].Pos
	}
	return source.Pos{}
}
