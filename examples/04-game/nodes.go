package main

import (
	"encoding/binary"

	"github.com/ticktree/ticktree/bt"
)

// TakeTurns is a control of our own. Each time it starts, it runs the child after the one that last ended.
type TakeTurns struct{ turn uint32 }

func (t *TakeTurns) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	status := children[t.turn].Tick()
	if status != bt.Running {
		t.turn = (t.turn + 1) % uint32(len(children))
	}
	return status
}

// OnHalted has nothing to do: the engine has halted the child, which keeps its turn.
func (t *TakeTurns) OnHalted(*bt.Context) {}

// Without these two methods, Save would refuse to lose the turn.

func (t *TakeTurns) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, t.turn)
}

func (t *TakeTurns) UnmarshalBinary(data []byte) error {
	_, err := binary.Decode(data, binary.LittleEndian, &t.turn)
	return err
}

// WalkTo has only a port, so all villagers share one struct. The one that walks is the agent.
type WalkTo struct {
	X bt.In[int] `port:"x"`
}

func (w *WalkTo) OnStart(c *bt.Context) bt.Status { return w.OnRunning(c) }

func (w *WalkTo) OnRunning(c *bt.Context) bt.Status {
	body := c.Agent().(*Body)
	switch goal := w.X.Get(c); {
	case body.X < goal:
		body.X++
	case body.X > goal:
		body.X--
	default:
		return bt.Success
	}
	return bt.Running
}

func (w *WalkTo) OnHalted(*bt.Context) {}
