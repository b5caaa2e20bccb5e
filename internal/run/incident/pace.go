package incident

import (
	"math"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A pace puts recorded ticks, which came when they came, on the fixed period of a scenario.
type pace struct {
	period      time.Duration
	byTime      bool // a long gap becomes several ticks; otherwise each recorded tick is one
	dividesGaps bool // exactly, as the period of a simulation does
}

// slots numbers the ticks by the periods that have passed. A pause between two runs takes none, since a scenario has no pauses.
func (p pace) slots(ticks []record.Tick) []int {
	slots, origin := make([]int, len(ticks)), 0
	for i := 1; i < len(ticks); i++ {
		if slots[i] = slots[i-1] + 1; ticks[i-1].Status != spec.Running && !ticks[i].CleanupsOnly {
			origin = i
		} else if p.byTime {
			slots[i] = max(slots[i], slots[origin]+int(math.Round((ticks[i].Time-ticks[origin].Time)/p.period.Seconds())))
		}
	}
	return slots
}

// paces lists those worth trying, the likeliest first. The usual period is that of the target.
func (e *Excerpt) paces(usual time.Duration) []pace {
	var gaps []time.Duration
	var total, common time.Duration
	hasLongRuns := slices.ContainsFunc(e.history, Resumes)
	for i, t := range e.history[1:] {
		gap := record.Duration(t.Time) - record.Duration(e.history[i].Time)
		isPause := e.history[i].Status != spec.Running && !t.CleanupsOnly && hasLongRuns
		if gap > 0 && !isPause && (!e.IsLog || gap >= time.Millisecond) {
			gaps, total, common = append(gaps, gap), total+gap, gcd(common, gap)
		}
	}
	if len(gaps) == 0 {
		return []pace{{period: usual}}
	}
	slices.Sort(gaps)
	short, mean := rounded(gaps[len(gaps)/10]), rounded(total/time.Duration(len(gaps)))
	if common >= time.Millisecond || common == gaps[len(gaps)-1] { // a virtual clock
		short = common
	} else if (short - usual).Abs() < usual/8 {
		short = usual
	}
	byTime := func(period time.Duration) pace { return pace{period, true, period == common} }
	var all []pace
	switch isSteady := gaps[len(gaps)-1] < 3*mean && gaps[0] > mean/3; {
	case e.IsLog && short > usual && (common != short || short%usual == 0):
		all = []pace{byTime(usual), byTime(short)}
	case e.IsLog:
		all = []pace{byTime(short), byTime(usual)}
	case gaps[0] == gaps[len(gaps)-1]:
		all = []pace{{period: gaps[0]}}
	case isSteady:
		all = []pace{{period: mean}, byTime(short)}
	default:
		all = []pace{byTime(rounded(gaps[len(gaps)/2])), byTime(short), {period: mean}}
	}
	for i := range all {
		for total/all[i].period > mostTicks && all[i].byTime {
			all[i].period *= 10
		}
	}
	return slices.Compact(all)
}

// mostTicks bounds the ticks that are made to fill the gaps of a recording.
const mostTicks = 2_000_000

// rounded keeps two digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 100 {
		unit *= 10
	}
	return d.Round(unit)
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
