package sim

import (
	"cmp"
	"math"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A length says when a run is over.
type length struct {
	ticks   int           // the most
	isExact bool          // a root that finishes sooner starts again
	limit   time.Duration // what gave ticks, if a time did
	file    string        // the scenario's
}

// lengthOf lets either option override both of the scenario's fields.
func lengthOf(sc *scenario.Scenario, o Options, period time.Duration) length {
	ticks, limit := sc.Ticks, sc.Limit
	if o.Ticks > 0 || o.Limit > 0 {
		ticks, limit = o.Ticks, o.Limit
	}
	if ticks == 0 && limit > 0 {
		return length{ticks: int(min(lastTickBy(scenario.Moment{Time: limit}, period), math.MaxInt)), limit: limit, file: sc.File}
	}
	return length{ticks: cmp.Or(ticks, DefaultLimit), isExact: ticks > 0, file: sc.File}
}

// Done reports whether the scenario's run is over. Step may go on regardless.
func (s *Simulation) Done() bool {
	return s.last.Number >= s.length.ticks || !s.length.isExact && s.root.isOver() && !s.instance.CleansUp()
}

func (s *Simulation) noticeCutShort() {
	switch l, pos := s.length, source.Place(s.length.file, 0, 0); {
	case l.isExact || s.last.Number != l.ticks:
	case s.OnlyCleansUp():
		s.noticef(pos, "the run came to its limit after %d ticks (%v) and cut off the cleanup %s; give it longer with limit in the scenario, or with bt run's --limit",
			l.ticks, time.Duration(l.ticks-1)*s.period, cmp.Or(plural.List(s.runningCleanups()), "that had yet to start"))
	case !s.RootIsRunning():
	case l.limit > 0:
		s.noticef(pos, "the tree was still RUNNING at the limit of %v, so the run stopped", l.limit)
	default:
		s.noticef(pos, "the tree was still RUNNING after %d ticks (%v), so the run stopped; "+
			"give it longer with a line such as limit: 5m in the scenario, or with bt run's --limit or --ticks", l.ticks, time.Duration(l.ticks-1)*s.period)
	}
}
