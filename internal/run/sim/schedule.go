package sim

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
)

// A schedule holds what is still to come, earliest first.
type schedule[T any] []planned[T]

type planned[T any] struct {
	tick  int64
	early time.Duration // how long before its tick it was due; it orders those that share one
	item  T
}

func (q *schedule[T]) add(when scenario.Moment, period time.Duration, item T) {
	p := planned[T]{tick: firstTickAt(when, period), item: item}
	if past := when.Time % period; past > 0 {
		p.early = period - past
	}
	*q = append(*q, p)
}

// lastTickBy returns the last tick at or before a moment.
func lastTickBy(when scenario.Moment, period time.Duration) int64 {
	if when.Tick > 0 {
		return int64(when.Tick)
	}
	return min(int64(when.Time/period), math.MaxInt64-2) + 1
}

// firstTickAt returns the first tick at or after a moment.
func firstTickAt(when scenario.Moment, period time.Duration) int64 {
	if when.Time%period > 0 {
		return lastTickBy(when, period) + 1
	}
	return lastTickBy(when, period)
}

// TickOf returns the tick that a change or an expectation belongs to.
func (s *Simulation) TickOf(when scenario.Moment) int64 { return firstTickAt(when, s.period) }

func (q *schedule[T]) sort() {
	slices.SortStableFunc(*q, func(a, b planned[T]) int {
		return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(b.early, a.early))
	})
}

// due removes and returns the items of a tick.
func (q *schedule[T]) due(tick int) (items []T) {
	for len(*q) > 0 && (*q)[0].tick <= int64(tick) {
		items, *q = append(items, (*q)[0].item), (*q)[1:]
	}
	return items
}

func (s *Simulation) plan(sc *scenario.Scenario) {
	for _, c := range sc.At {
		s.changes.add(c.When, s.period, c)
	}
	for _, e := range sc.Expect {
		if e.When.End {
			s.atEnd = append(s.atEnd, e)
		} else {
			s.expectations.add(e.When, s.period, e)
		}
	}
	s.changes.sort()
	s.expectations.sort()
}
