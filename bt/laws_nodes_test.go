package bt_test

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Witnesses behave at random, and check each call that they get. Those with a field are copied for
// each instance, so the engine calls them by another path.
var witnesses = []bt.Node{
	bt.Action("Witness", witnessAction{}),
	bt.Action("WitnessAgain", witnessAction{}),
	bt.Action("WitnessWithState", statefulWitness{}),
	bt.ConditionFunc("WitnessCheck", func(c *bt.Context) bool { return witnessOnce(c, bt.Success, bt.Failure) == bt.Success }),
	bt.InstantFunc("WitnessDo", func(c *bt.Context) bt.Status { return witnessOnce(c, bt.Success, bt.Failure, bt.Skipped) }),
	bt.Control("WitnessControl", unrulyControl{}),
	bt.Decorator("WitnessDecorator", unrulyDecorator{}),
}

var anyResult = []bt.Status{bt.Running, bt.Running, bt.Running, bt.Success, bt.Success, bt.Failure, bt.Skipped}

func trialOf(c *bt.Context) (*trial, int32) { return c.Agent().(*trial), inside.At(c) }

func (w *trial) note(id int32, call string) {
	w.log = append(w.log, fmt.Sprint(id+1, " ", call))
}

func (w *trial) maybePanic(where string) {
	if w.faults && w.oneIn(30) {
		w.injected, w.seen["fault in "+where] = true, true
		panic(where)
	}
}

// begin checks what a node is told of its own status.
func (w *trial) begin(c *bt.Context, id int32, call string) {
	w.note(id, call)
	w.require(w.active[id] == (c.Status() == bt.Running), id, "law 2: Status disagrees with the calls so far")
	switch parent := w.nodes[id].Parent; {
	case w.active[id]:
	case parent < 0 || w.nodes[parent].Impl.Category == spec.Decorator:
		w.require(c.Status() == bt.Idle, id, "law 5: a root or a decorator's child kept its result")
	case w.nodes[parent].Type == "WitnessControl":
		w.require(c.Status() == w.kept[id], id, "law 5: a node cannot read its kept result")
	}
}

func (w *trial) result(c *bt.Context, id int32, choices []bt.Status) bt.Status {
	s := choices[w.dice.IntN(len(choices))]
	w.calls = append(w.calls, fmt.Sprint(id, s))
	w.active[id] = s == bt.Running
	if s == bt.Failure && w.oneIn(3) {
		return c.Fail(fmt.Errorf("reason %d", len(w.log)))
	}
	return s
}

func (w *trial) halted(id int32) {
	w.note(id, "OnHalted")
	w.require(w.active[id], id, "law 3: halted without a start, or twice")
	w.require(!slices.Contains(w.below(w.active, id), true), id, "law 4: halted before its children")
	w.active[id], w.calls = false, append(w.calls, fmt.Sprint(id, bt.Idle))
	w.maybePanic("OnHalted")
}

func witnessOnce(c *bt.Context, choices ...bt.Status) bt.Status {
	w, id := trialOf(c)
	w.begin(c, id, "call")
	w.maybePanic("an instant leaf")
	return w.result(c, id, choices)
}

type witnessAction struct{}

func (witnessAction) OnStart(c *bt.Context) bt.Status {
	w, id := trialOf(c)
	w.begin(c, id, "OnStart")
	w.require(!w.active[id], id, "law 3: started again before it ended")
	if w.events != nil && !w.events.faulted {
		w.requireLaterBranchesHalted(id)
	}
	w.active[id] = true
	w.maybePanic("OnStart")
	return w.result(c, id, anyResult)
}

func (w *trial) requireLaterBranchesHalted(id int32) {
	for branch := id; branch > 0 && !w.isCleanup(branch); branch = w.nodes[branch].Parent {
		if above := w.nodes[w.nodes[branch].Parent]; above.Attr(def.HaltFirst) != nil {
			w.seen[def.HaltFirst] = true
			w.require(!slices.Contains(w.between(w.active, w.nodes[branch].End, above.End), true), id, "_haltFirst: a later branch still runs")
		}
	}
}

func (witnessAction) OnRunning(c *bt.Context) bt.Status {
	w, id := trialOf(c)
	w.begin(c, id, "OnRunning")
	w.require(w.active[id], id, "law 2: continued without a start")
	w.maybePanic("OnRunning")
	return w.result(c, id, anyResult)
}

func (witnessAction) OnHalted(c *bt.Context) {
	w, id := trialOf(c)
	w.halted(id)
}

type statefulWitness struct {
	witnessAction
	started bool
}

func (s *statefulWitness) OnStart(c *bt.Context) bt.Status {
	s.started = true
	return s.witnessAction.OnStart(c)
}

func (s *statefulWitness) OnRunning(c *bt.Context) bt.Status {
	w, id := trialOf(c)
	w.require(s.started, id, "its struct was not the one that started")
	return s.witnessAction.OnRunning(c)
}

// The unruly parents tick and reset their children in any order, recover from their faults, and end
// whenever they like.
type (
	unrulyControl   struct{}
	unrulyDecorator struct{}
)

func (unrulyControl) OnHalted(c *bt.Context)   { witnessAction{}.OnHalted(c) }
func (unrulyDecorator) OnHalted(c *bt.Context) { witnessAction{}.OnHalted(c) }

func (unrulyControl) Tick(c *bt.Context, children []bt.Child) bt.Status {
	return misbehave(c, children, true)
}

func (unrulyDecorator) Tick(c *bt.Context, child bt.Child) bt.Status {
	return misbehave(c, []bt.Child{child}, false)
}

func misbehave(c *bt.Context, children []bt.Child, keeps bool) bt.Status {
	w, id := trialOf(c)
	w.begin(c, id, "Tick")
	var ids []int32
	for child := id + 1; child < w.nodes[id].End; child = w.nodes[child].End {
		if ids = append(ids, child); !w.active[id] {
			w.kept[child] = bt.Idle
		}
	}
	w.require(w.active[id] || !slices.Contains(w.below(w.active, id), true), id, "law 4: an orphan outlived its last run")
	w.active[id] = true
	for range 1 + w.dice.IntN(3) {
		for i, child := range children {
			w.require(child.Status() == w.kept[ids[i]], ids[i], "laws 4 to 6: its status changed behind its parent's back, or was not reset")
		}
		i := w.dice.IntN(len(children))
		if w.prod(children[i], ids[i], keeps) {
			w.injected, w.seen["recovered"] = true, true
			if w.oneIn(2) {
				children[0].Tick() // which must not run
				w.require(false, id, "a tick went on after a fault")
			}
			return bt.Success // which does not count, so a halt must follow
		}
		w.maybePanic("Tick")
	}
	return w.result(c, id, anyResult)
}

func (w *trial) prod(child bt.Child, id int32, keeps bool) (recovered bool) {
	if w.oneIn(2) {
		defer func() { recovered = recover() != nil }()
	}
	s := bt.Idle
	if w.oneIn(5) {
		w.resetting++
		child.Reset()
		w.resetting--
	} else if s = child.Tick(); s == bt.Skipped || s != bt.Running && !keeps {
		s = bt.Idle
	}
	w.kept[id] = s
	w.require(s == bt.Running || !slices.Contains(w.between(w.active, id, w.nodes[id].End), true), id, "law 4: it ended and left an orphan")
	return false
}
