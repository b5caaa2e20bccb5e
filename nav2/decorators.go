package nav2

import (
	"math"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type rateController struct {
	Hz     bt.In[float64] `port:"hz" role:"rate" default:"10" doc:"how often a second the child may start"`
	period time.Duration  // as hz was when the node was last IDLE
	due    time.Duration
}

func (*rateController) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Flow: spec.Gate, Alone: spec.Runs, Withholds: spec.Phases{Between: true},
		Keeps: spec.Memory{Holds: spec.Deadline, Kept: true},
		Ports: []spec.Port{{Name: "hz", ReadOnce: spec.Before(spec.Jazzy)}},
		Words: spec.Words{
			Alone:    "was waiting for its next period{ports hz}{after success}",
			Restarts: "started {child} for a new period{ports hz}",
		},
		Doc: "It starts its child at once, and again 1/`hz` seconds after each success. In between it is RUNNING. A reset ends the wait.",
	}
}

func (r *rateController) Tick(c *bt.Context, child bt.Child) bt.Status {
	switch {
	case c.Status() == bt.Idle:
		r.period = periodOf(r.Hz.Get(c))
		r.due = c.Now() + r.period
	case child.Status() != bt.Running && c.Now() < r.due:
		c.QuietUntil(r.due)
		return bt.Running
	}
	s := quietIfRunning(c, child.Tick())
	if s == bt.Success {
		r.due = c.Now() + r.period
	}
	return s
}

// periodOf makes a rate of zero a century, which the clock can still add.
func periodOf(hz float64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(math.Round(max(min(float64(time.Second)/hz, float64(century)), 0)))
}

func (*rateController) OnHalted(*bt.Context) {}

// Rewind serves proofs; no tick calls it. Under a guard, nothing is sure to be overwritten before it is read.
func (r *rateController) Rewind(p hook.Pause) {
	switch {
	case p.Own == spec.Idle && !p.Guarded:
		r.period, r.due = 0, 0
	case p.Child == spec.Running && !p.KeepsFailure && !p.Guarded: // a success sets due anew, and so does a reset
		r.due = 0
	default:
		r.due = max(r.due-p.By, 0)
	}
}

func (r *rateController) MarshalBinary() ([]byte, error) { return pack(int64(r.period), int64(r.due)) }

func (r *rateController) UnmarshalBinary(b []byte) error {
	return unpack(b, (*int64)(&r.period), (*int64)(&r.due))
}

// singleTrigger needs no state: it has fired exactly when it keeps a result.
type singleTrigger struct{}

func (singleTrigger) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Flow: spec.Gate, Alone: spec.Fails, Withholds: spec.Phases{Between: true},
		Words: spec.Words{Alone: "fires once until its parent resets it, and had ended{ended}"},
		Doc:   "It runs its child to one result, and then fails until its parent resets it.",
	}
}

func (singleTrigger) Tick(c *bt.Context, child bt.Child) bt.Status {
	if s := c.Status(); s == bt.Success || s == bt.Failure {
		c.QuietUntil(bt.Forever)
		return bt.Failure
	}
	return quietIfRunning(c, child.Tick())
}

func (singleTrigger) OnHalted(*bt.Context) {}
