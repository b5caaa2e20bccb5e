package bt

import (
	"context"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The nodes that wait. Their memory is a deadline.

var deadline = spec.Memory{Holds: spec.Deadline}

// after returns the instant that lies a port's milliseconds ahead.
func after(e *engine, msec In[uint32]) time.Duration {
	return e.Now() + time.Duration(msec.Get(&e.Context))*time.Millisecond
}

// waited reports whether a port's milliseconds have passed since n started.
func waited(e *engine, n *node, msec In[uint32]) bool {
	if !e.state.isRunning(n) {
		e.state.setDeadline(n, after(e, msec))
	}
	return e.clock.reached(e.state.deadline(n))
}

// timedOut is the reason that a Timeout gives.
type timedOut struct{}

func (timedOut) Error() string { return "timed out" }
func (timedOut) Unwrap() error { return context.DeadlineExceeded }

var timeoutType = builtin(spec.Spec{
	ID: "Timeout", Flow: spec.Gate, Alone: spec.Fails, Withholds: spec.Phases{MidRun: true}, Keeps: deadline,
	Words: spec.Words{
		Alone: "ran out of time{ports msec}{since start}",
		Cuts:  "runs out first", Cure: "give the Timeout more time, or limit the retries above it",
	},
	Doc: "When the time is up, it halts the child and fails. 0 is no limit.",
}, &timeout{})

type timeout struct {
	Msec In[uint32] `port:"msec" role:"duration" doc:"the time limit in milliseconds; 0 is none"`
}

func (t *timeout) tick(e *engine, n *node) Status {
	switch {
	case !e.state.isRunning(n) && t.Msec.Get(&e.Context) == 0:
		e.state.setDeadline(n, Forever)
	case e.state.deadline(n) != Forever && waited(e, n, t.Msec):
		return e.Fail(timedOut{})
	}
	return e.tickChild(n, 0)
}

var delayType = builtin(spec.Spec{
	ID: "Delay", Flow: spec.Gate, Alone: spec.Runs, Withholds: spec.UnlessRunning, Keeps: deadline,
	Words: spec.Words{
		Alone:    "was waiting out its delay{ports delay_msec}{since start}",
		Restarts: "had waited out its delay{ports delay_msec}",
	},
	Doc: "It is RUNNING for that long before it ticks the child.",
}, &delay{})

type delay struct {
	Msec In[uint32] `port:"delay_msec" role:"wait" doc:"milliseconds to wait before the child starts"`
}

func (d *delay) tick(e *engine, n *node) Status {
	if e.state.isRunning(n.kids[0]) || waited(e, n, d.Msec) {
		return e.tickChild(n, 0)
	}
	return Running
}

var sleepType = builtin(spec.Spec{
	ID: "Sleep", Targets: spec.NewerOnly, Category: spec.Action, Flow: spec.Leaf, Alone: spec.Runs | spec.Succeeds, Keeps: deadline,
	Words: spec.Words{Alone: "had time left to wait{ports msec}", AloneSuccess: "had waited its time{ports msec}"},
	Doc:   "It is RUNNING for that long, and then succeeds.",
}, &sleep{})

type sleep struct {
	Msec In[uint32] `port:"msec" role:"wait" doc:"milliseconds to wait"`
}

func (s *sleep) tick(e *engine, n *node) Status {
	if waited(e, n, s.Msec) {
		return Success
	}
	return Running
}
