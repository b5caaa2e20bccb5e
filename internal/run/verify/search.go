package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/run/scenario"
)

// A search goes through the states in the order in which it meets them.
type search struct {
	walker
	ctx     context.Context
	budget  Options
	states  *table
	parents []int32 // by state
	polls   int

	result  *Result
	found   *ending
	faults  []faultAt
	faulted map[int]bool // by UID
}

// An ending is a run's last tick.
type ending struct {
	from    int32 // state
	options []int
}

type faultAt struct {
	ending
	err error
}

func newSearch(ctx context.Context, w *world, m *monitor, o Options) *search {
	s := &search{ctx: ctx, budget: o, states: newTable(), faulted: map[int]bool{}}
	s.result = &Result{Property: m.property, Assumptions: w.assumptions(), Nodes: w.nodes}
	s.walker = walker{ticker: newTicker(w, m), points: newTable(), tired: s.outOfBudget}
	if m.property == nil {
		s.graph = &graph{}
	}
	return s
}

func (s *search) run() (*Result, error) {
	s.states.add(s.nextState(nil, 0))
	s.parents = []int32{none}
	var state, next []byte
	for from, levelEnd := int32(0), 1; int(from) < s.states.len() && s.found == nil; from++ {
		if int(from) == levelEnd {
			s.result.Depth, levelEnd = s.result.Depth+1, s.states.len()
		}
		state = append(state[:0], s.states.key(from)...)
		err := s.walk(stateVertex(from), state, func(out outcome) bool {
			switch {
			case out.found:
				s.found = &ending{from, s.options()}
				return false
			case out.fault != nil:
				s.noteFault(from, out.fault)
			default:
				next = s.nextState(next[:0], s.sim.Period())
				to, isNew := s.states.add(next)
				if isNew {
					s.parents = append(s.parents, from)
				}
				s.graph.link(s.at, stateVertex(to))
			}
			if out.finished {
				s.graph.finish(s.at)
			}
			return true
		})
		if err != nil {
			return nil, fmt.Errorf("%w (after tick %d of some run; a scenario's blackboard can give entries a first value)", err, s.result.Depth+1)
		}
		if s.result.Stopped != "" {
			break
		}
	}
	s.conclude()
	return s.result, nil
}

func (s *search) noteFault(from int32, err error) {
	if fault, _ := errors.AsType[*bt.Fault](err); !s.faulted[fault.Node.UID()] {
		s.faulted[fault.Node.UID()] = true
		s.faults = append(s.faults, faultAt{ending{from, s.options()}, fault})
	}
}

func (s *search) measure() {
	const mapEntry, looseChoice, pathChoice = 40, 16, 24
	s.result.States = s.states.len()
	s.result.Memory = s.states.bytes() + s.points.bytes() + s.graph.bytes() + 4*int64(cap(s.parents)) +
		mapEntry*int64(len(s.histories)+len(s.inputs)) + looseChoice*s.loose + pathChoice*int64(cap(s.path))
}

func (s *search) outOfBudget() bool {
	const pollEvery = 256
	r := s.result
	switch s.measure(); {
	case r.Stopped != "":
	case r.States > s.budget.MaxStates:
		r.Stopped = fmt.Sprintf("the budget of %d states ran out", s.budget.MaxStates)
	case r.Memory > s.budget.MaxMemory:
		r.Stopped = fmt.Sprintf("the budget of %d MiB of memory ran out", s.budget.MaxMemory>>20)
	case s.polls%pollEvery != 0:
	case s.ctx.Err() != nil:
		r.Stopped = "the search was interrupted"
	case s.budget.Progress != nil:
		s.budget.Progress(r.Stats)
	}
	s.polls++
	return r.Stopped != ""
}

func (s *search) conclude() {
	r := s.result
	s.measure()
	complete := r.Stopped == ""
	if complete && r.Property == nil {
		s.findDead()
		s.findStuck()
	}
	if s.found != nil {
		r.Run, r.Stopped = s.retrace(s.found.from, s.found), ""
	}
	for _, f := range s.faults {
		r.Faults = append(r.Faults, Fault{f.err, s.retrace(f.from, &f.ending)})
	}
	wanted := r.Property != nil && r.Property.Kind == scenario.Reachable
	switch {
	case s.found != nil && wanted:
		r.Verdict = Holds
	case s.found != nil, r.Property == nil && len(r.Faults)+len(r.Dead)+r.StuckCount > 0:
		r.Verdict = Violated
	case !complete:
		r.Verdict = Unknown
	case len(r.Faults) > 0:
		r.Verdict = Faults
	case wanted:
		r.Verdict = Violated
	}
}

func (s *search) findDead() {
	for i, n := range s.outline.Nodes {
		if !s.reached[i] && (n.Parent == none || s.reached[n.Parent]) && !s.faulted[i+1] {
			s.result.Dead = append(s.result.Dead, i+1)
		}
	}
}

func (s *search) findStuck() {
	canFinish := s.graph.canFinish(2 * max(s.states.len(), s.points.len()))
	for state := range int32(s.states.len()) {
		if !canFinish[stateVertex(state)] {
			if s.result.StuckCount++; s.result.Stuck == nil {
				s.result.Stuck = s.retrace(state, nil)
			}
		}
	}
}
