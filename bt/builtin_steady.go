package bt

import (
	"errors"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The cures for flapping. All their memory is kept, since a reactive parent resets them on every tick.

var (
	timedResult  = spec.Memory{Holds: spec.TimedResult, Kept: true}
	eitherResult = map[spec.Status]spec.Set{spec.Success: spec.Finishes, spec.Failure: spec.Finishes}
)

func startTiming(e *engine, n *node, msec In[uint32]) {
	e.state.setDeadline(n, after(e, msec))
	e.state.memory(n)[timingAt] = 1
}

func stopTiming(e *engine, n *node) {
	e.state.setDeadline(n, 0)
	e.state.memory(n)[timingAt] = 0
}

// stillTiming reports whether a deadline is in force and lies ahead.
func stillTiming(e *engine, n *node) bool {
	if e.state.memory(n)[timingAt] == 0 {
		return false
	}
	if e.clock.reached(e.state.deadline(n)) {
		stopTiming(e, n)
		return false
	}
	return true
}

var hysteresisType = builtin(spec.Spec{
	ID: "Hysteresis", Origin: spec.Ticktree, HoldsName: true, Category: spec.Condition, Flow: spec.Leaf, Alone: spec.Finishes,
	Keeps: spec.Memory{Holds: spec.Flag, Kept: true},
	Words: spec.Words{
		Alone:        "stays off until {attr value} reaches {attr on}{values}",
		AloneSuccess: "was on: {attr value} had reached {attr on}, and not {attr off} since{values}",
		Cure:         "move its on and off further apart, or put it under a Debounce",
	},
	Doc: "It is a condition that starts false, turns true when the value reaches `on`, and turns false when it reaches `off`. " +
		"Either may be the greater, but they must differ.",
	Portable: "keep its state in an entry that starts false, with a ScriptCondition such as " +
		"`high := value >= on || high && value > off`, or in version 3 write a condition of your own",
}, &hysteresis{})

type hysteresis struct {
	Value In[float64] `port:"value" doc:"the number to watch"`
	On    In[float64] `port:"on" doc:"the level at which it becomes true"`
	Off   In[float64] `port:"off" doc:"the level at which it becomes false again"`
}

var errNoBand = errors.New("on and off are equal, so neither side of them is the true one")

func (h *hysteresis) prepare(*compiler, *node) error {
	on, onKnown := literalOf(h.On)
	if off, offKnown := literalOf(h.Off); onKnown && offKnown && on == off {
		return errNoBand
	}
	return nil
}

func (h *hysteresis) tick(e *engine, n *node) Status {
	v, on, off := h.Value.Get(&e.Context), h.On.Get(&e.Context), h.Off.Get(&e.Context)
	if on < off {
		v, on, off = -v, -on, -off
	}
	isOn := &e.state.memory(n)[0]
	switch {
	case on == off:
		e.raise(errNoBand)
	case v >= on:
		*isOn = 1
	case v <= off:
		*isOn = 0
	}
	return statusOf(*isOn == 1)
}

var debounceType = builtin(spec.Spec{
	ID: "Debounce", Origin: spec.Ticktree, HoldsName: true, Flow: spec.Wrap, Results: eitherResult, Keeps: timedResult,
	Words: spec.Words{
		Changes: "it keeps its result until a change has lasted{ports msec}, although {child did}",
		Cure:    "raise the msec of this Debounce",
	},
	Doc: "It reports the child's first result at once, and a different one only after that has lasted so long.",
	Portable: "to wait until a condition has lasted, put it and then a Delay in a ReactiveSequence, which is RUNNING meanwhile; " +
		"or else write a decorator of your own",
}, &debounce{})

type debounce struct {
	Msec In[uint32] `port:"msec" role:"duration" doc:"milliseconds that a changed result must last"`
}

func (d *debounce) tick(e *engine, n *node) Status {
	s := e.tickChild(n, 0)
	if !s.isFinished() {
		return s
	}
	if reported := Status(e.state.memory(n)[reportedAt]); reported != Idle && reported != s {
		if e.state.memory(n)[timingAt] == 0 {
			startTiming(e, n, d.Msec)
		}
		if stillTiming(e, n) {
			return reported
		}
	}
	stopTiming(e, n)
	e.state.memory(n)[reportedAt] = byte(s)
	return s
}

var holdType = builtin(spec.Spec{
	ID: "Hold", Origin: spec.Ticktree, HoldsName: true, Flow: spec.Wrap, Results: eitherResult, Keeps: timedResult,
	Words: spec.Words{
		Changes: "it was still holding its earlier result{ports msec}, although {child did}",
		Cure:    "raise the msec of this Hold",
	},
	Doc: "It reports a new result at once, the first included, and stands by it for that long.",
	Portable: "to stand by a success, put the child and then a Delay in a Sequence, which is RUNNING meanwhile; " +
		"or else write a decorator of your own",
}, &hold{})

type hold struct {
	Msec In[uint32] `port:"msec" role:"duration" doc:"milliseconds for which a new result stands"`
}

func (h *hold) tick(e *engine, n *node) Status {
	s := e.tickChild(n, 0)
	if reported := Status(e.state.memory(n)[reportedAt]); s.isFinished() && s != reported {
		if stillTiming(e, n) {
			return reported
		}
		startTiming(e, n, h.Msec)
		e.state.memory(n)[reportedAt] = byte(s)
	}
	return s
}

var cooldownType = builtin(spec.Spec{
	ID: "Cooldown", Origin: spec.Ticktree, HoldsName: true, Flow: spec.Gate, Alone: spec.Fails, Withholds: spec.UnlessRunning, Keeps: timedResult,
	Words: spec.Words{Alone: "was cooling down{ports msec}{after success}", Cure: "raise the msec of this Cooldown"},
	Doc:   "After the child succeeds, it fails for that long without ticking the child.",
	Portable: "if the tree can wait out the pause, put the child and then a Delay in a Sequence; " +
		"or else write a decorator of your own",
}, &cooldown{})

type cooldown struct {
	Msec In[uint32] `port:"msec" role:"duration" doc:"milliseconds for which it fails after its child succeeded"`
}

func (d *cooldown) tick(e *engine, n *node) Status {
	if stillTiming(e, n) {
		return Failure
	}
	s := e.tickChild(n, 0)
	if s == Success {
		startTiming(e, n, d.Msec)
		stillTiming(e, n) // so that Run wakes when it is over
	}
	return s
}
