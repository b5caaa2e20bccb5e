package verify

import (
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A built-in's draw is one more choice of the world's, with every outcome that has any chance at all.

// chooseOutcome tries one time for each tick in which a wait may end, since nothing can tell the others from it.
func (w *world) chooseOutcome(node int32, lot spec.Lot, ask func(choice) int) int64 {
	switch period := w.sim.Period(); {
	case lot.Only != nil:
		return lot.Only[ask(choice{options: len(lot.Only), node: node})]
	case lot.Draw == spec.DrawsTime && period > time.Millisecond:
		ticksFor := func(msec int64) int64 { return int64((time.Duration(msec)*time.Millisecond + period - 1) / period) }
		ticks := chooseFrom(ticksFor(lot.Least), ticksFor(lot.Most), node, ask)
		return lot.Nearest((time.Duration(ticks) * period).Milliseconds())
	}
	return chooseFrom(lot.Least, lot.Most, node, ask)
}

// chooseFrom takes a wide range in two steps, since a path counts options in 31 bits.
func chooseFrom(least, most int64, node int32, ask func(choice) int) int64 {
	const block = 1 << 16
	high := ask(choice{options: int((most-least)/block) + 1, node: node})
	least += int64(high) * block
	return least + int64(ask(choice{options: int(min(most-least+1, block)), node: node, stage: stage{output: high + 1}}))
}

func (t *ticker) deal(node int32, lot spec.Lot) (int64, bool) {
	outcome := t.chooseOutcome(node, lot, t.ask)
	if t.recorder != nil {
		t.recorder.draws = append(t.recorder.draws, record.Draw{UID: int(node) + 1, Outcome: outcome})
	}
	return outcome, true
}

// deal gives both editions the same outcome. They must come to the same draw, unless there is nothing to draw.
func (s *side) deal(node int32, lot spec.Lot) (int64, bool) {
	p, outcome := s.pair, lot.Least
	if !lot.IsCertain() {
		outcome = s.meet(event{kind: builtinDraws, node: node, lot: lot.String()}, func(*meeting) answer {
			return answer{outcome: s.chooseOutcome(node, lot, p.ask)}
		}).outcome
	}
	if p.play != nil && !s.dropped {
		results := p.play.Results[0]
		if s == p.sides[1] {
			results = p.play.Results[1]
		}
		results[node] = append(results[node], scenario.Drawn(lot.Draw, outcome))
	}
	return outcome, true
}
