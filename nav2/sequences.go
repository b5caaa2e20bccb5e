package nav2

import (
	"fmt"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type pipelineSequence struct {
	furthest int64 // the last child that has returned RUNNING
}

func (*pipelineSequence) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Flow: spec.Overlap, GoOn: spec.Succeeds, Keeps: spec.Memory{Holds: spec.Position},
		Doc: "It goes back to the first child on each tick, and steps over a RUNNING child if a later one has been RUNNING. " +
			"It resets no child until it ends.",
	}
}

func (p *pipelineSequence) Tick(c *bt.Context, children []bt.Child) bt.Status {
	result := bt.Skipped
	for i, child := range children {
		switch s := child.Tick(); {
		case s == bt.Failure:
			p.furthest = 0
			return s
		case s == bt.Running && int64(i) >= p.furthest:
			p.furthest = int64(i)
			return quietIfRunning(c, s)
		case s != bt.Skipped:
			result = bt.Success
		}
	}
	p.furthest = 0
	return result
}

func (p *pipelineSequence) OnHalted(*bt.Context) { p.furthest = 0 }

func (p *pipelineSequence) MarshalBinary() ([]byte, error) { return pack(p.furthest) }
func (p *pipelineSequence) UnmarshalBinary(b []byte) error { return unpack(b, &p.furthest) }

type nonblockingSequence struct{}

func (nonblockingSequence) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Targets: sinceLyrical, Flow: spec.Overlap, GoOn: spec.Succeeds | spec.Runs,
		Doc: "It ticks every child on every tick. It fails with the first that fails, and succeeds when none is RUNNING.",
	}
}

func (nonblockingSequence) Tick(c *bt.Context, children []bt.Child) bt.Status {
	result := bt.Success
	for _, child := range children {
		switch child.Tick() {
		case bt.Failure:
			return bt.Failure
		case bt.Running:
			result = bt.Running
		}
	}
	return quietIfRunning(c, result)
}

func (nonblockingSequence) OnHalted(*bt.Context) {}

type persistentSequence struct {
	Position bt.InOut[int] `port:"current_child_idx" role:"start_at" default:"0" doc:"the child to begin at"`
}

func (*persistentSequence) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Targets: spec.Untargeted, Flow: spec.InOrder, GoOn: spec.Succeeds,
		Alone: spec.Succeeds, Withholds: spec.Anytime, Words: spec.Words{Alone: "found {attr current_child_idx} past its last child"},
		Doc: "It is a Sequence whose position is in that port, which goes back to 0 when it ends. It is never SKIPPED.",
	}
}

func (p *persistentSequence) Tick(c *bt.Context, children []bt.Child) bt.Status {
	first, result := p.Position.Get(c), bt.Success
	if first < 0 {
		panic(fmt.Errorf("current_child_idx is %d, which is no child's position", first))
	}
	for i := first; i < len(children) && result == bt.Success; i++ {
		switch s := children[i].Tick(); s {
		case bt.Running:
			return quietIfRunning(c, s)
		case bt.Failure:
			result = s
		default:
			p.Position.Set(c, i+1)
		}
	}
	p.Position.Set(c, 0)
	return result
}

func (*persistentSequence) OnHalted(*bt.Context) {}

// strictPersistentSequence is Nav2's own, which has nowhere to keep its position but an entry.
type strictPersistentSequence struct {
	Position bt.InOut[int] `port:"current_child_idx" role:"start_at" bt:"required" doc:"the child to begin at"`
}

func (*strictPersistentSequence) Spec() spec.Spec {
	s := (*persistentSequence)(nil).Spec()
	s.Targets, s.Ports = spec.Since(spec.Lyrical), []spec.Port{{Name: "current_child_idx", NeedsEntry: true}}
	return s
}

func (p *strictPersistentSequence) Tick(c *bt.Context, children []bt.Child) bt.Status {
	return (*persistentSequence)(p).Tick(c, children)
}

func (*strictPersistentSequence) OnHalted(*bt.Context) {}
