package diff

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// telltalePeriods lists periods at which timers that the usual one takes for the same would end in different
// ticks. Of two that differ, the shorter ends after one period of its own length, and the longer does not.
func telltalePeriods(both [2]*edition, usual time.Duration) []time.Duration {
	times := [2][]time.Duration{both[0].timers(), both[1].timers()}
	periods := map[time.Duration]bool{}
	for i, own := range times {
		for at, d := range own {
			if other := times[1-i]; d > 0 && d != usual && (at >= len(other) || other[at] != d) {
				periods[d] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(periods))
}

// timers lists, from the root down, the times that are written in the tree.
func (e *edition) timers() (times []time.Duration) {
	slots := e.slots()
	for _, n := range e.outline.Nodes {
		numberFor := func(role spec.Role) float64 {
			text := n.Use().Text(role)
			if key, isKey := (&def.Attr{Name: n.Impl.NameFor(role), Text: text}).Key(); isKey && slots[e.outline.Resolve(n.Scope, key)] != nil {
				text, _ = slots[e.outline.Resolve(n.Scope, key)].Initial.Spelled()
			}
			number, _ := strconv.ParseFloat(text, 64)
			return number
		}
		for _, port := range n.Impl.Ports {
			msec := 0.0
			switch port.Role {
			case spec.Wait, spec.Duration, spec.Longest:
				msec = numberFor(port.Role)
			case spec.Rate:
				msec = 1000 / numberFor(port.Role)
			case spec.Growth: // it first shows in the second wait
				msec = numberFor(spec.Duration) * numberFor(port.Role)
			default:
			}
			const longest = 24 * time.Hour / time.Millisecond // which keeps the clock of a run in range
			if msec > 0 && msec < float64(longest) {
				times = append(times, time.Duration(math.Ceil(msec*float64(time.Millisecond))))
			}
		}
	}
	return times
}

func (e *edition) slots() map[outline.Entry]*value.Slot {
	slots, _ := inside.Entries(e.sim.Instance())
	byEntry := map[outline.Entry]*value.Slot{}
	for _, slot := range slots {
		if slot != nil {
			byEntry[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = slot
		}
	}
	return byEntry
}
