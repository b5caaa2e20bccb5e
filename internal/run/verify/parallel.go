package verify

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Which worker comes to a point first is chance, but the set of states that a whole batch leads to is not.
// So those are sorted, and a batch that holds anything to report is tried again in order, by one worker.
// What goes which way depends only on a batch's size, so the number of workers changes no result.
const (
	sharedBatch  = 1024 // a smaller batch is not worth sharing out
	largestBatch = 8192
	share        = 32 // the states that a worker takes at once
)

// A round is one batch on all cores.
type round struct {
	*search
	batch
	next atomic.Int32
	cut  atomic.Bool // it ends the search, so the rest is not worth trying
}

// A haul is what one worker found in a round.
type haul struct {
	fresh  []int32
	faults map[int]faultAt // by UID
	err    error
}

func (s *search) tryOnAllCores(b batch) error {
	if err := s.hire(); err != nil {
		return err
	}
	r, workers := &round{search: s, batch: b}, append([]*walker{s.main}, s.helpers...)
	r.next.Store(b.from)
	hauls := make([]haul, len(workers))
	var group sync.WaitGroup
	for i, w := range workers[1:] {
		group.Go(func() { hauls[i+1] = r.work(w) })
	}
	hauls[0] = r.work(s.main)
	group.Wait()

	var all haul
	all.faults = map[int]faultAt{}
	for i, h := range hauls {
		all.fresh, all.err = append(all.fresh, h.fresh...), cmp.Or(all.err, h.err)
		maps.Copy(all.faults, h.faults)
		s.graph.take(workers[i].graph)
		s.main.overran = s.main.overran || workers[i].overran
	}
	if r.cut.Load() || s.bytes() > s.budget.MaxMemory {
		s.points, s.main.points = newTable(), nil // the search ends here, and needs the room
		err := s.tryAgain(b)
		if s.stopForMemory(); err == nil && s.found == nil && errors.As(all.err, new(*outsider)) {
			return all.err
		}
		return err
	}
	if len(all.faults) > 0 {
		if err := s.tryAgain(b); err != nil {
			return err
		}
		for _, uid := range slices.Sorted(maps.Keys(all.faults)) { // where a tick seems endless depends on the way there
			s.addFault(all.faults[uid])
		}
	}
	s.addSorted(all.fresh)
	s.outOfBudget(&walker{ticker: s.main.ticker})
	return nil
}

func (s *search) hire() error {
	if s.helpers != nil {
		return nil
	}
	s.helpers = make([]*walker, s.budget.Workers-1)
	failures := make([]error, len(s.helpers))
	var group sync.WaitGroup
	for i := range s.helpers {
		group.Go(func() {
			t, err := s.main.newTicker()
			if failures[i] = err; err == nil {
				t.engine.Share(s.main.engine)
				t.histories, s.helpers[i] = s.main.histories, &walker{ticker: t}
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func (r *round) work(w *walker) (h haul) {
	h.faults = map[int]faultAt{}
	if w.points, w.graph, w.tired = r.points, nil, r.isCut; r.graph != nil {
		w.graph = &graph{}
	}
	for h.err == nil && !r.cut.Load() {
		from := r.next.Add(share) - share
		if from >= r.to {
			return h
		}
		h.err = r.each(w, from, min(from+share, r.to), func(place int32, out outcome) bool {
			h.fresh = r.follow(w, out, h.fresh)
			if fault := r.newFault(out); fault != nil && h.faults[fault.Node.UID()].fault == nil {
				h.faults[fault.Node.UID()] = faultAt{ending{place, slices.Clone(w.path)}, fault}
			}
			if out.found {
				r.cut.Store(true)
			}
			return !out.found
		})
	}
	r.cut.Store(true)
	return h
}

func (r *round) isCut(w *walker) bool {
	const checkEvery = 64 // the sizes are shared between cores, and slow to read
	if w == r.main {
		if r.poll(); r.result.Stopped != "" {
			r.cut.Store(true)
		}
	}
	if w.checks++; w.checks%checkEvery == 0 && (r.bytes()+w.graph.bytes()+w.bytes() > r.budget.MaxMemory || r.ctx.Err() != nil) {
		r.cut.Store(true)
	}
	return r.cut.Load()
}

// tryAgain goes through a batch in order, only to note what it holds.
func (s *search) tryAgain(b batch) error {
	w := s.main
	w.hung = nil
	s.polls = 0 // so that an interruption is seen at once
	w.points, w.graph, w.tired = newTable(), nil, func(w *walker) bool {
		if s.poll(); w.points.bytes()+w.bytes() > s.budget.MaxMemory {
			s.stopForMemory()
		}
		return s.result.Stopped != ""
	}
	return s.each(w, b.from, b.to, func(place int32, out outcome) bool { return s.note(w, place, out) })
}

func (s *search) addSorted(fresh []int32) {
	type state struct {
		key    []byte
		number int32
	}
	states := make([]state, len(fresh))
	for i, number := range fresh {
		states[i] = state{s.states.key(number), number}
	}
	slices.SortFunc(states, func(a, b state) int { return bytes.Compare(a.key, b.key) })
	for _, sorted := range states {
		s.order = append(s.order, sorted.number)
	}
}
