package suite

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// mostExplained bounds the failures of a scenario that get a reason, since each may take a look at a whole tick.
const mostExplained = 200

// How many ticks are shown on each side of the first failure.
const ticksBefore, ticksAfter = 4, 2

func hasExpectations(sc *scenario.Scenario) bool {
	return slices.ContainsFunc(sc.Expect, func(e scenario.Expectation) bool {
		return e.Status != spec.Idle || len(e.Started)+len(e.Halted)+len(e.Running)+len(e.NotTicked)+len(e.Blackboard) > 0
	})
}

// simulate runs the scenario, and holds it to its expectations.
func (s *subject) simulate() error {
	if hasProperties(s.scenario) && !hasExpectations(s.scenario) {
		return nil // it describes a world, which may leave open what a single run needs
	}
	run, err := s.newSimulation()
	if err != nil {
		return err
	}
	if s.options.Begin != nil {
		s.options.Begin(run.Instance())
	}
	w := &witness{header: run.Header(), explainer: why.New(run.Header())}
	cover := s.options.Coverage.follow(run)
	for err == nil && !run.Done() {
		if s.options.Pause != nil && len(w.recent) > 0 {
			s.options.Pause(run.Period())
		}
		var tick record.Tick
		var mismatches []sim.Mismatch
		if tick, mismatches, err = run.Step(); tick.Number > 0 {
			w.see(tick)
			cover(tick)
		}
		w.mismatched(mismatches)
	}
	if err != nil {
		w.fail(Failure{Outcome: Faulted, Message: err.Error()})
	} else {
		w.mismatched(run.Finish())
	}
	s.Failures, s.Notices = append(s.Failures, w.failures...), append(s.Notices, run.Notices()...)
	return nil
}

// A witness follows a run, and keeps what explains its failures.
type witness struct {
	header    record.Header
	explainer *why.Explainer
	recent    []record.Tick
	failures  []Failure

	excerpt  *Excerpt // around the first failure; the later ones mostly follow from it
	failedAt int
}

func (w *witness) see(t record.Tick) {
	w.explainer.Add(t)
	w.recent = append(w.recent[max(len(w.recent)-ticksBefore, 0):], t)
	if w.excerpt != nil && t.Number <= w.failedAt+ticksAfter {
		w.excerpt.Ticks = append(w.excerpt.Ticks, t)
	}
}

func (w *witness) mismatched(mismatches []sim.Mismatch) {
	for _, m := range mismatches {
		f := Failure{
			Outcome: NotHeld, Message: source.Errorf(m.Pos, "tick %d: %s", m.Tick, m.Field).Error(),
			Expected: m.Subject() + " to " + m.Expected, Actual: "it " + m.Actual,
		}
		switch {
		case m.Field == sim.Reached:
			f.Message = source.Errorf(m.Pos, "tick %d never came", m.Tick).Error()
			f.Why = w.explain(1)
		case m.UID > 0:
			f.Why = w.explain(m.UID)
		}
		w.fail(f)
	}
}

func (w *witness) explain(uid int) string {
	if len(w.failures) >= mostExplained {
		return fmt.Sprintf("Only the first %d failures are explained.", mostExplained)
	}
	return w.explainer.Explain(uid).Text
}

// fail adds a failure. The excerpt follows the last failure of its tick.
func (w *witness) fail(f Failure) {
	if len(w.recent) > 0 {
		switch now := w.recent[len(w.recent)-1].Number; {
		case w.excerpt == nil:
			w.excerpt, w.failedAt = &Excerpt{w.header, slices.Clone(w.recent)}, now
			f.Excerpt = w.excerpt
		case now == w.failedAt:
			f.Excerpt, w.failures[len(w.failures)-1].Excerpt = w.excerpt, nil
		}
	}
	w.failures = append(w.failures, f)
}
