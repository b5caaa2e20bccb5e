package bt

import (
	"math/rand/v2"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// All that a built-in leaves to chance goes through this file. A draw is known by its outcome, and not by the stream's
// numbers, so that a scenario or a proof can deal it, and so that a replay needs none of the program's own draws.

// dealt returns the outcome that a simulation gives, or else the least.
func (e *engine) dealt(n *node, lot spec.Lot) (outcome int64, ok bool) {
	if !e.hasDealer() {
		return lot.Least, false
	}
	if outcome, ok = e.extra.services.dealer(n.id, lot); !ok {
		return lot.Least, false
	}
	return lot.Nearest(outcome), true
}

func (e *engine) hasDealer() bool { return e.hasServices && e.extra.services.dealer != nil }

// roll is for a draw that has several outcomes. A rehearsal has a stream of its own, and learns that the tick is new.
func (e *engine) roll() *rand.Rand {
	if e.phase == rehearsing {
		rehearsalOf(&e.Context).wake()
	}
	return rand.New(&e.stream)
}

func (e *engine) drew(n *node, outcome int64) int64 {
	if e.program.isObserved {
		for _, t := range e.observers().taping {
			t.Drew(n.id, outcome)
		}
	}
	return outcome
}

func (e *engine) drawTruth(n *node, probability float64) bool {
	lot := spec.Lot{Draw: spec.DrawsTruth, Most: 1}
	if probability == 0 || probability == 1 {
		lot.Least, lot.Most = int64(probability), int64(probability)
	}
	outcome, ok := e.dealt(n, lot)
	if !ok && !lot.IsCertain() && e.roll().Float64() < probability {
		outcome = 1
	}
	return e.drew(n, outcome) == 1
}

// drawMilliseconds makes each whole number from least to most as likely as any other.
func (e *engine) drawMilliseconds(n *node, least, most int64) int64 {
	outcome, ok := e.dealt(n, spec.Lot{Draw: spec.DrawsTime, Least: least, Most: most})
	if !ok && least < most {
		outcome += e.roll().Int64N(most - least + 1)
	}
	return e.drew(n, outcome)
}

// drawChild draws among the children that are IDLE, by weights that may be nil. It returns -1 if none of those has a weight.
func (e *engine) drawChild(n *node, weights []float64) int {
	weightOf := func(position int) float64 {
		switch {
		case e.state.status(n.kids[position]) != Idle:
			return 0
		case weights == nil:
			return 1
		}
		return weights[position]
	}
	lot, total, listed := spec.Lot{Draw: spec.DrawsChild, Least: -1}, 0.0, e.hasDealer()
	for position := range n.kids {
		if weight := weightOf(position); weight > 0 {
			if lot.Most, total = int64(position), total+weight; lot.Least < 0 {
				lot.Least = lot.Most
			}
			if listed {
				lot.Only = append(lot.Only, lot.Most)
			}
		}
	}
	if total == 0 {
		return -1
	}
	outcome, ok := e.dealt(n, lot)
	if !ok && !lot.IsCertain() {
		left := float64(e.roll().Float64() * total) // the conversion keeps a processor from fusing this with the next step
		for outcome = lot.Least; outcome < lot.Most; outcome++ {
			if left -= weightOf(int(outcome)); left < 0 {
				break
			}
		}
	}
	return int(e.drew(n, outcome))
}
