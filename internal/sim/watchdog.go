package sim

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
)

const (
	maxRepeats = 2_000_000 // node ticks in one pass, beyond one for each node
	keptEvents = 1000      // of a tick that was stopped
)

// A watchdog turns a tick that seems endless into a fault. Nodes that retry within a tick multiply
// when they nest, and mocks take no time, so nothing else would stop it.
type watchdog struct {
	count   int
	stopped bool
}

func (w *watchdog) watch(instance *bt.Instance, nodes int) {
	instance.Observe(func(e bt.Event) {
		switch e.Kind {
		case bt.EventTickBegin:
			*w = watchdog{}
		case bt.EventStart, bt.EventRunning, bt.EventGuard:
			if w.count++; w.count > maxRepeats+nodes && !w.stopped {
				w.stopped = true
				panic(fmt.Errorf("the tick does not seem to end: nodes were ticked over %d times in it; "+
					"look for retries with huge counts above this node", maxRepeats))
			}
		default:
		}
	})
}

// shorten cuts the events of a stopped tick down to the first few and the closing halts.
func (w *watchdog) shorten(events []record.Event) []record.Event {
	if !w.stopped {
		return events
	}
	halts := len(events)
	for halts > keptEvents && events[halts-1].Kind == record.Halt {
		halts--
	}
	return slices.Concat(events[:keptEvents], events[halts:])
}
