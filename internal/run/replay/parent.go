package replay

import (
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A replayedParent runs in the place of a program's own control or decorator. It ticks and halts its children as the
// recorded one did, which is sound for as long as they answer as they did.
type replayedParent struct {
	Ports  bt.Ports
	player *player
}

func (p *replayedParent) OnHalted(c *bt.Context) { p.player.halted(c) }

func (p *replayedParent) Tick(c *bt.Context, children []bt.Child) bt.Status {
	x, uid := p.player, int(inside.At(c))+1
	twin := x.edited.twin[uid]
	recordedChildren := x.recorded.Children[twin]
	giveUp := func(why string) bt.Status {
		x.lack(uid, "is the program's own node and %s, so the trace does not show what it would do.", why)
		return bt.Running
	}
	if twin == 0 {
		return giveUp("is not in the recorded tree")
	}
	switch change := x.changedInput(uid); {
	case len(children) != len(recordedChildren):
		return giveUp("has another number of children")
	case change != "":
		return giveUp("is given " + change)
	}
	call, found := take(x.calls, twin)
	if !found {
		if len(x.tick.Faults) == 0 {
			return giveUp("was not ticked at this point")
		}
		call.Steps = x.stepsToFault(twin)
	}
	for _, step := range call.Steps {
		child := children[slices.Index(recordedChildren, step.UID)]
		if step.Kind == record.Halt {
			child.Reset()
		} else if s := child.Tick(); spec.Status(s) != step.Status {
			return giveUp("gets " + s.String() + " from a child that gave " + step.Status.String())
		}
	}
	if !found {
		x.repeatFault(twin)
		return giveUp("was stopped by a fault at this point")
	}
	return x.repeat(c, call)
}

// stepsToFault returns the steps of a call that a fault cut off, the last of which leads to the fault.
func (x *player) stepsToFault(uid int) (steps []*record.Event) {
	for _, e := range x.tick.Events {
		if e.UID == uid && e.Kind != record.Halt {
			steps = nil
		} else if x.recorded.Nodes[e.UID].Parent == uid && e.Kind != record.Halt {
			steps = append(steps, &e)
		}
	}
	for at := x.tick.Faults[0].UID; at != 0; at = x.recorded.Nodes[at].Parent {
		if x.recorded.Nodes[at].Parent == uid {
			steps = append(steps, &record.Event{UID: at, Kind: record.Start, Status: spec.Failure})
		}
	}
	return steps
}
