package sim

import (
	"errors"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// halt keeps its own account, since the collector tells of a halt only with the next tick, and after a fault there may be none.
func (s *Simulation) halt(changes []scenario.Change) error {
	t := record.Tick{
		Number: s.last.Number + 1, Time: float64(s.last.Number) * float64(s.period) / float64(time.Second),
		Status: spec.Failure, Events: []record.Event{}, Set: map[string]any{},
	}
	for _, c := range changes {
		for _, e := range c.Set {
			t.Set[rootKey(e.Key.Text)] = record.Plain(e.Value)
		}
	}
	stop := s.instance.Observe(func(e bt.Event) {
		switch e.Kind {
		case bt.EventFault:
			t.Faults = append(t.Faults, faultOf(e))
		case bt.EventHalt:
			t.Events = append(t.Events, record.Event{UID: e.Node.UID(), Kind: record.Halt})
		default:
		}
	})
	err := s.instance.Halt()
	stop()
	t.Before, t.Given = len(t.Events), t.Set
	s.unbegun = t
	return err
}

func faultOf(e bt.Event) record.Fault {
	cause := e.Err
	if fault, ok := errors.AsType[*bt.Fault](cause); ok {
		cause = fault.Err // the header already has the node's name and place
	}
	return record.Fault{UID: e.Node.UID(), Message: fmt.Sprint(cause)}
}
