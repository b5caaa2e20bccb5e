package sim

import (
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
)

const maxRepeats = 2_000_000 // node ticks in one pass, beyond one for each node

var errEndless = fmt.Errorf("%w: nodes were ticked over %d times in it; "+
	"look for retries with huge counts above this node", tape.ErrEndless, maxRepeats)

// watchdog turns a tick that seems endless into a fault. Nodes that retry within a tick multiply
// when they nest, and mocks take no time, so nothing else would stop it.
//
// The engine drops an observer that panics, so each such fault uses a watchdog up.
func (s *Simulation) watchdog() {
	count, limit := 0, maxRepeats+len(s.outline.Nodes)
	s.instance.Observe(func(e bt.Event) {
		switch e.Kind {
		case bt.EventTickBegin:
			count = 0
		case bt.EventStart, bt.EventRunning, bt.EventGuard:
			if count++; count > limit {
				s.watchdog()
				panic(errEndless)
			}
		default:
		}
	})
}

// tidyEndless words the fault of a stopped tick for a user, to whom the panic in an observer means nothing.
func tidyEndless(t *record.Tick, err error) {
	fault, ok := errors.AsType[*bt.Fault](err)
	if !ok || !errors.Is(fault, errEndless) {
		return
	}
	fault.Err, t.Faults[0].Message = errEndless, errEndless.Error()
}
