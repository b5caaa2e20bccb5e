package verify

import (
	"cmp"
	"slices"
)

// The search keeps no choices, which would take more room than the states. It knows the batch that each state
// came from, so the ticks of a run are looked for again there.

// retraceAll gives the result its runs. stuck and cutOff are the places of states, or none.
func (s *search) retraceAll(stuck, cutOff int32) error {
	var targets []int32
	for _, f := range s.faults {
		targets = append(targets, f.from)
	}
	if s.found != nil {
		targets = append(targets, s.found.from)
	}
	targets = append(targets, max(stuck, 0), max(cutOff, 0))
	ticksTo, err := s.findTicks(targets)
	if err != nil {
		return err
	}
	steady := true
	record := func(place int32, last ...ending) *Run {
		for ; place != 0; place = ticksTo[place].from {
			last = append(last, ticksTo[place])
		}
		r := newRecorder(s.main.ticker)
		for _, tick := range slices.Backward(last) {
			steady = r.add(s.states.key(s.order[tick.from]), tick.path) && steady
		}
		return r.finish()
	}
	for _, f := range s.faults {
		s.result.Faults = append(s.result.Faults, Fault{f.fault.Node.UID(), f.fault, record(f.from, f.ending)})
	}
	if s.found != nil {
		s.result.Run = record(s.found.from, *s.found)
	}
	if stuck != none {
		s.result.Stuck = record(stuck)
	}
	if cutOff != none {
		s.result.CutOff = record(cutOff)
	}
	if !steady {
		return errUnsteady
	}
	return nil
}

// findTicks returns the first tick that leads to each of some places, and to the places before those.
// It goes through each batch at most once.
func (s *search) findTicks(places []int32) (map[int32]ending, error) {
	w, ticksTo := s.main, map[int32]ending{}
	w.graph, w.tired, s.points = nil, func(*walker) bool { return false }, nil
	for len(places) > 0 && slices.Max(places) > 0 {
		i, _ := slices.BinarySearchFunc(s.batches, slices.Max(places)+1, func(b batch, end int32) int { return cmp.Compare(b.end, end) })
		first, wanted := int32(1), map[string]int32{}
		if i > 0 {
			first = s.batches[i-1].end
		}
		places = slices.DeleteFunc(places, func(place int32) bool {
			if place >= first {
				wanted[string(s.states.key(s.order[place]))] = place
			}
			return place >= first
		})
		w.points = newTable()
		err := s.each(w, s.batches[i].from, s.batches[i].to, func(from int32, out outcome) bool {
			if out.fault != nil || out.found {
				return true
			}
			w.key = w.nextState(w.key[:0], w.sim.Period())
			if to, ok := wanted[string(w.key)]; ok {
				ticksTo[to], places = ending{from, slices.Clone(w.path)}, append(places, from)
				delete(wanted, string(w.key))
			}
			return len(wanted) > 0
		})
		if err != nil {
			return nil, err
		}
		if len(wanted) > 0 {
			return nil, errUnsteady
		}
	}
	return ticksTo, nil
}
