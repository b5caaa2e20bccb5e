package temporalbt

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
)

// A player ticks a run's tree. It exists only on the worker that plays a turn for the first time, and never on replay.
type player struct {
	*steps.Machine
	in        *bt.Instance
	mostSaved int // about how many bytes its state takes
}

func (e *execution) newPlayer(entries jsonEntries) (*player, error) {
	id := workflow.GetInfo(e.ctx).WorkflowExecution
	in, err := e.newInstance(id.ID)
	if err != nil {
		return nil, err
	}
	// A step keeps the ID that it began with. New ones take the execution's, which even a reset or a retry never repeats.
	p := &player{in: in, Machine: steps.New(in, steps.Options{Key: id.RunID, Period: e.period, TrustsConditions: true})}
	if data := e.last.Point.Saved; data != nil {
		if err := p.LoadBare(data, string(e.last.Point.Edition)); err != nil {
			return nil, err
		}
	}
	for _, l := range e.out {
		if l.halted && l.returned {
			continue // its node need no longer be in the tree
		}
		if err := p.Adopt(l.Data); err != nil {
			return nil, fmt.Errorf("the step %s has not returned: %w", l.Path, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		in.Set(key, fromJSON(entries[key]))
	}
	return p, nil
}

// play ticks the tree after each input, so that it makes no difference how many came at once.
func (e *execution) play(entries jsonEntries) (_ turn, err error) {
	if e.player == nil {
		if e.player, err = e.newPlayer(entries); err != nil {
			return turn{}, err
		}
	}
	p, before := e.player, e.last.Point
	after := point{Now: e.now(), Refused: before.Refused}
	p.mostSaved = len(before.Saved)
	asOf, wake := before.Now, before.Wake
	for _, next := range e.inputs {
		if asOf = max(asOf, min(next.cameAt(e.began, wake), after.Now)); wake <= asOf {
			p.Tick(after.Now, asOf)
		}
		if err := p.apply(next); err != nil && next.isReturn {
			return turn{}, err
		} else if err != nil {
			after.Refused = fmt.Sprintf("%.500s", err)
			workflow.GetLogger(e.ctx).Error("A signal was refused.", "Error", err)
		}
		wake = p.Tick(after.Now, asOf)
	}
	if len(e.inputs) == 0 || wake <= after.Now {
		p.Tick(after.Now, after.Now)
	}
	if edition := p.Host().Edition(); edition != string(before.Edition) {
		after.Edition = []byte(edition)
	}
	return p.finish(after)
}

// cameAt matters only if a deadline has passed while the input waited, as when no worker was up.
// One that does not say when it was sent is taken to have been in time.
func (i input) cameAt(began time.Time, deadline time.Duration) time.Duration {
	if i.At.IsZero() {
		return deadline - 1
	}
	return i.At.Sub(began)
}

func (p *player) apply(next input) error {
	switch {
	case next.isCancel:
		p.Cancel(ErrCancelled)
		return nil
	case next.isReturn:
		p.mostSaved += len(next.Outcome)
		return p.Deliver(next.Step, next.Outcome, nil)
	case next.Step != "":
		if outcome, err := saved.DecodeOutcome(next.Outcome); err != nil || outcome.Ending != saved.Unfinished {
			return err // only its activity can end a step
		}
		return p.Deliver(next.Step, next.Outcome, nil)
	case (next.Set == "") == (next.Send == ""):
		return errors.New(`a signal must have either "set" with an entry's key, or "send" with an event's name`)
	}
	v, err := next.value(p.Host().PortTypes())
	if err == nil {
		err = p.makeRoom(next)
	}
	if err != nil {
		return fmt.Errorf("the value for %q: %w", next.Set+next.Send, err)
	}
	p.Host().Receive(next.Set+next.Send, v, next.Send != "")
	return nil
}

// makeRoom keeps signals from filling the state, after which the run could not even be cancelled.
func (p *player) makeRoom(next input) error {
	const overhead, most = 32, mostInState - mostInValue
	need := next.size() + overhead
	if p.mostSaved+need > most {
		data, err := p.SaveBare()
		if err != nil {
			return nil // finish reports it
		}
		p.mostSaved = len(data)
	}
	size := p.mostSaved + need
	if old, isSet := p.in.Get(next.Set); isSet && size > most {
		data, _, _ := saved.EncodeValue(old)
		size -= len(data) + overhead
	}
	if size <= p.mostSaved || size <= most {
		p.mostSaved += need
		return nil
	}
	return checkSize("with it, the run's state", size, most)
}

func (p *player) finish(at point) (turn, error) {
	effects, err := p.Take()
	if err == nil {
		at.Saved, err = p.SaveBare()
	}
	if err == nil {
		err = checkSize("its state", len(at.Saved)+len(p.Host().Edition()), mostInState)
	}
	at.Wake = effects.Wake
	t := turn{Point: at, Ended: effects.Ended}
	for _, id := range p.Host().Waiting() {
		t.Waiting = append(t.Waiting, inside.Outline(p.in.Tree()).Path(id))
	}
	for _, s := range effects.Launch {
		t.Launch = append(t.Launch, step{s.ID, s.Type, s.Path, s.Data})
	}
	for _, s := range effects.Halt {
		t.Halt = append(t.Halt, haltOf(s))
	}
	return t, err
}

func haltOf(s hook.HaltedStep) halt {
	h := halt{Step: s.ID}
	if cause, ok := errors.AsType[*bt.HaltCause](s.Cause); ok {
		if cause.By.UID() != 0 {
			h.By = cause.By.Path()
		}
		if cause.Err != nil {
			h.Reason = fmt.Sprintf("%.500s", cause.Err)
		}
	}
	return h
}
