package trials

import (
	"cmp"
	"errors"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/run/sim"
)

// A tally sums up some runs, in whatever order they come.
type tally struct {
	runs    int
	endings [len(endingNames)]int
	unmet   int         // runs in which some expectation did not hold
	lengths map[int]int // runs in which the root gave a result, by their ticks
	causes  map[origin]int
	faults  kinds[int] // by UID
	misses  kinds[expectation]
	worst   run
}

type expectation struct {
	file         string
	line, column int
	field        sim.Field
}

// kinds counts the runs in which each kind of error came, and keeps that of the earliest.
type kinds[K comparable] map[K]kind

type kind struct {
	runs, first int
	err         error
}

func (all kinds[K]) add(key K, k kind) {
	known, ok := all[key]
	if ok && known.first < k.first {
		k.first, k.err = known.first, known.err
	}
	k.runs += known.runs
	all[key] = k
}

func newTally() *tally {
	return &tally{lengths: map[int]int{}, causes: map[origin]int{}, faults: kinds[int]{}, misses: kinds[expectation]{}}
}

func (t *tally) add(r run) {
	t.runs++
	t.endings[r.ending]++
	if r.ending < Unfinished {
		t.lengths[r.ticks]++
	}
	if r.ending == Failed {
		t.causes[r.cause]++
	}
	if r.fault != nil {
		uid := 0
		if fault, ok := errors.AsType[*bt.Fault](r.fault); ok {
			uid = fault.Node.UID()
		}
		t.faults.add(uid, kind{1, r.number, r.fault})
	}
	t.unmet += min(len(r.unmet), 1)
	counted := map[expectation]bool{}
	for _, m := range r.unmet {
		if e := (expectation{m.Pos.File(), m.Pos.Line(), m.Pos.Column(), m.Field}); !counted[e] {
			counted[e] = true
			t.misses.add(e, kind{1, r.number, m})
		}
	}
	t.keepWorst(r)
}

func (t *tally) merge(other *tally) {
	t.runs, t.unmet = t.runs+other.runs, t.unmet+other.unmet
	for ending, runs := range other.endings {
		t.endings[ending] += runs
	}
	for ticks, runs := range other.lengths {
		t.lengths[ticks] += runs
	}
	for cause, runs := range other.causes {
		t.causes[cause] += runs
	}
	for uid, k := range other.faults {
		t.faults.add(uid, k)
	}
	for e, k := range other.misses {
		t.misses.add(e, k)
	}
	if other.runs > 0 {
		t.keepWorst(other.worst)
	}
}

func (t *tally) keepWorst(r run) {
	if t.worst.number == 0 || cmp.Or(r.badness()-t.worst.badness(), r.ticks-t.worst.ticks, t.worst.number-r.number) > 0 {
		t.worst = r
	}
}

// badness puts a fault first, then an expectation that did not hold, and then goes by the ending.
func (r run) badness() int {
	if r.ending == Faulted || len(r.unmet) > 0 {
		return len(endingNames) + int(r.ending)
	}
	return int(r.ending)
}
