package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/run/scenario"
)

// A search goes through the states by their distance from the first, a batch at a time.
type search struct {
	ctx     context.Context
	budget  Options
	main    *walker
	helpers []*walker // made for the first large batch

	states  *table
	points  *table
	graph   *graph  // nil unless the property or the assumptions need it
	order   []int32 // the states' numbers; a state's place here is the same in every run
	batches []batch
	polls   int

	result  *Result
	found   *ending
	faults  []faultAt
	faulted map[int]bool // by UID
}

// A batch is the states at some places in the order, which are all equally far from the first.
type batch struct {
	from, to int32
	end      int32 // the length of the order once they had been tried
}

// An ending is a run's last tick.
type ending struct {
	from int32 // the state's place
	path []branch
}

type faultAt struct {
	ending
	fault *bt.Fault
}

func newSearch(ctx context.Context, t *ticker, o Options) *search {
	s := &search{ctx: ctx, budget: o, states: newTable(), points: newTable(), faulted: map[int]bool{}}
	s.result = &Result{Property: t.property, Assumptions: t.assumptions(), Notices: t.sim.TargetNotices(), Gaps: t.gaps, Loops: len(t.loops) > 0, Nodes: t.nodes}
	s.main = &walker{ticker: t}
	if t.property == nil || t.asksAlwaysReachable() || len(t.monitor.assumed) > 0 {
		s.graph = &graph{}
	}
	return s
}

func (s *search) run() (*Result, error) {
	if err := s.explore(); err != nil {
		return nil, err
	}
	return s.result, s.conclude()
}

func (s *search) explore() error {
	r := s.result
	first, _ := s.states.add(s.main.nextState(nil, 0))
	s.order = []int32{first}
	for from, levelEnd := int32(0), int32(1); int(from) < len(s.order) && s.found == nil && r.Stopped == ""; {
		if from == levelEnd {
			r.Depth, levelEnd = r.Depth+1, int32(len(s.order))
		}
		b, try := batch{from: from, to: min(levelEnd, from+largestBatch)}, s.tryInOrder
		if b.to-b.from >= s.budget.sharedBatch {
			try = s.tryOnAllCores
		}
		if err := try(b); errors.As(err, new(*outsider)) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w (after tick %d of some run; a scenario's blackboard can give entries a first value)", err, r.Depth+1)
		}
		if s.main.overran {
			s.stop(fmt.Sprintf("an unknown node ticked its children %d times in one tick, and each time something new came of it", maxDetours))
		}
		b.end, from = int32(len(s.order)), b.to
		s.batches = append(s.batches, b)
	}
	return nil
}

// each tries one tick from each state of a batch in turn, until visit returns false or the walker is tired.
func (s *search) each(w *walker, from, to int32, visit func(place int32, out outcome) bool) error {
	for place, goOn := from, true; place < to && goOn && !w.tired(w); place++ {
		number := s.order[place]
		err := w.walk(stateVertex(number), s.states.key(number), func(out outcome) bool {
			goOn = visit(place, out)
			return goOn
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) tryInOrder(b batch) error {
	w := s.main
	w.points, w.graph, w.tired = s.points, s.graph, s.outOfBudget
	return s.each(w, b.from, b.to, func(place int32, out outcome) bool {
		s.order = s.follow(w, out, s.order)
		return s.note(w, place, out)
	})
}

// follow adds the state in which a run ended, and appends it to fresh if it is new.
func (s *search) follow(w *walker, out outcome, fresh []int32) []int32 {
	if out.finished {
		w.graph.finish(w.at)
	}
	if len(w.monitor.assumed) > 0 {
		w.graph.end(w.at)
	}
	if out.found || out.fault != nil {
		return fresh
	}
	w.key = w.nextState(w.key[:0], w.sim.Period())
	to, isNew := s.states.add(w.key)
	if w.graph.link(w.at, stateVertex(to)); isNew {
		return append(fresh, to)
	}
	return fresh
}

// note keeps a run that is the first to something, and reports whether the search goes on.
func (s *search) note(w *walker, place int32, out outcome) bool {
	if out.found {
		s.found = &ending{place, slices.Clone(w.path)}
	} else if fault := s.newFault(out); fault != nil {
		s.addFault(faultAt{ending{place, slices.Clone(w.path)}, fault})
	}
	return !out.found
}

func (s *search) newFault(out outcome) *bt.Fault {
	if fault, ok := errors.AsType[*bt.Fault](out.fault); ok && !s.faulted[fault.Node.UID()] {
		return fault
	}
	return nil
}

func (s *search) addFault(f faultAt) {
	if uid := f.fault.Node.UID(); !s.faulted[uid] {
		s.faulted[uid], s.faults = true, append(s.faults, f)
	}
}

func (s *search) bytes() int64 {
	const batchBytes = 12
	return s.states.bytes() + s.points.bytes() + s.main.histories.bytes() + s.graph.bytes() + 4*int64(len(s.order)) + batchBytes*int64(len(s.batches))
}

func (s *search) stop(why string) { s.result.Stopped = cmp.Or(s.result.Stopped, why) }

func (s *search) stopForMemory() {
	s.stop(fmt.Sprintf("the budget of %d MiB of memory ran out", s.budget.MaxMemory>>20))
}

func (s *search) outOfBudget(w *walker) bool {
	r := s.result
	switch r.States, r.Memory = len(s.order), s.bytes()+w.bytes(); {
	case r.Stopped != "":
	case r.States > s.budget.MaxStates:
		s.stop(fmt.Sprintf("the budget of %d states ran out", s.budget.MaxStates))
	case r.Memory > s.budget.MaxMemory:
		s.stopForMemory()
	default:
		s.poll()
	}
	return r.Stopped != ""
}

// poll is called only on the goroutine of the main walker.
func (s *search) poll() {
	const pollEvery = 256
	switch s.polls++; {
	case s.polls%pollEvery != 1:
	case errors.Is(s.ctx.Err(), context.DeadlineExceeded):
		s.stop("the time ran out")
	case s.ctx.Err() != nil:
		s.stop("the search was interrupted")
	case s.budget.Progress != nil:
		s.budget.Progress(s.result.Stats)
	}
}

func (s *search) conclude() error {
	r, w := s.result, s.main.world
	r.States = len(s.order)
	if w.guesses { // a value of the wrong type may be all that these come from
		s.faults = nil
	}
	complete, stuck, cutOff := r.Stopped == "" && len(w.gaps) == 0 && s.found == nil, int32(none), int32(none)
	if complete && len(s.main.monitor.assumed) > 0 {
		cutOff = s.findCutOff()
	}
	if complete && r.Property == nil {
		s.findDead()
	}
	if complete && (r.Property == nil || w.asksAlwaysReachable()) {
		stuck, r.StuckCount = s.firstUnmarked(s.leadingTo(s.graph.finishers))
	}
	if err := s.retraceAll(stuck, cutOff); err != nil {
		return err
	}
	if s.found != nil {
		r.Stopped = ""
	}
	if err := s.checkAssumptions(); err != nil {
		return err
	}
	wanted := r.Property != nil && r.Property.Kind == scenario.Reachable
	switch {
	case s.found != nil && wanted:
		r.Verdict = Holds
	case s.found != nil, r.StuckCount > 0, r.Property == nil && len(r.Faults)+len(r.Dead) > 0:
		r.Verdict = Violated
	case !complete, r.Stopped != "", r.LeftOwing:
		r.Verdict = Unknown
	case len(r.Faults) > 0:
		r.Verdict = Faults
	case wanted:
		r.Verdict = Violated
	default:
		s.warnOfVacuity()
	}
	return nil
}

func (s *search) findDead() {
	reached := s.main.reached
	for _, helper := range s.helpers {
		for i, is := range helper.reached {
			reached[i] = reached[i] || is
		}
	}
	for i, n := range s.main.outline.Nodes {
		if !reached[i] && (n.Parent == none || reached[n.Parent]) && !s.faulted[i+1] {
			s.result.Dead = append(s.result.Dead, i+1)
		}
	}
}

func (s *search) leadingTo(goals []vertex) []bool {
	return s.graph.leadingTo(goals, 2*max(s.states.limit(), s.points.limit()))
}

// firstUnmarked returns the place of the first state whose vertex is not marked, or none, and how many there are.
func (s *search) firstUnmarked(marked []bool) (first int32, count int) {
	first = none
	for place, number := range slices.Backward(s.order) {
		if !marked[stateVertex(number)] {
			first, count = int32(place), count+1
		}
	}
	return first, count
}
