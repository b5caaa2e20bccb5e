package durable

import (
	"fmt"
	"time"

	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// inOrder merges the two kinds of input by their times, and keeps the order of each even if the clock was set back.
func inOrder(outcomes []saved.Input, requests []runstore.Request) (all []saved.Input, err error) {
	if len(requests) == 0 {
		return outcomes, nil
	}
	for _, request := range requests {
		inputs, err := saved.DecodeInputs(request.Input)
		if err != nil {
			return nil, fmt.Errorf("cannot read a request: %w", err)
		}
		for _, input := range inputs {
			for len(outcomes) > 0 && outcomes[0].At <= input.At {
				all, outcomes = append(all, outcomes[0]), outcomes[1:]
			}
			all = append(all, input)
		}
	}
	return append(all, outcomes...), nil
}

// catchUp lets the tree see inputs and deadlines in the order in which they came, however long ago that was.
// It makes at least one tick. A deadline after seen must wait, since a result may have come before it.
func (d *driver) catchUp(inputs []saved.Input, seen time.Duration) error {
	for _, input := range inputs {
		came := min(d.since(input.At), d.now)
		d.passDeadlines(came)
		if d.machine.HasEnded() {
			return nil
		}
		if err := d.apply(input); err != nil {
			return err
		}
		d.tick(came)
	}
	if d.passDeadlines(seen) == 0 && len(inputs) == 0 {
		d.tick(seen)
	}
	return nil
}

func (d *driver) passDeadlines(until time.Duration) (ticks int) {
	for ; d.wake <= until; ticks++ {
		d.tick(d.wake)
	}
	return ticks
}

func (d *driver) tick(asOf time.Duration) {
	d.history.now = d.now
	d.wake = d.machine.Tick(d.now, asOf)
}

func (d *driver) apply(input saved.Input) error {
	switch host := d.machine.Host(); input.Kind {
	case saved.StepOutcome:
		return d.machine.Deliver(input.Name, input.Data, d.jobs.reasonOf(input.Name))
	case saved.CancelRun:
		d.machine.Cancel(ErrCancelled)
	case saved.SetEntry, saved.SendEvent:
		v, err := saved.DecodeValue(input.Data, host.PortTypes())
		if err != nil {
			return fmt.Errorf("cannot read the value that was sent for %q: %w", input.Name, err)
		}
		host.Receive(input.Name, v, input.Kind == saved.SendEvent)
	default:
		return saved.ErrDamaged
	}
	return nil
}
