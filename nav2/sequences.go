package nav2

import (
	"fmt"

	"github.com/ticktree/ticktree/bt"
)

type pipelineSequence struct {
	furthest int64 // the last child that has returned RUNNING
}

func (p *pipelineSequence) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	result := bt.Skipped
	for i, child := range children {
		switch s := child.Tick(); {
		case s == bt.Failure:
			p.furthest = 0
			return s
		case s == bt.Running && int64(i) >= p.furthest:
			p.furthest = int64(i)
			return s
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

func (nonblockingSequence) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	result := bt.Success
	for _, child := range children {
		switch child.Tick() {
		case bt.Failure:
			return bt.Failure
		case bt.Running:
			result = bt.Running
		}
	}
	return result
}

func (nonblockingSequence) OnHalted(*bt.Context) {}

type persistentSequence struct {
	Position bt.InOut[int] `port:"current_child_idx" default:"0" doc:"the child to begin at"`
}

func (p *persistentSequence) Tick(c *bt.Context, children []bt.Child) bt.Status {
	first, result := p.Position.Get(c), bt.Success
	if first < 0 {
		panic(fmt.Errorf("current_child_idx is %d, which is no child's position", first))
	}
	for i := first; i < len(children) && result == bt.Success; i++ {
		switch s := children[i].Tick(); s {
		case bt.Running:
			return s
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
