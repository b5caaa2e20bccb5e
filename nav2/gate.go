package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Trigger measures for a gate what Nav2 would ask the robot, such as whether it has moved far enough.
//
// It is called once in every tick of the gate, with the gate's ports, which it cannot set. Before the gate's first tick c.Status()
// is IDLE, and after a tick in which the child succeeded it is IDLE or SUCCESS: those are the moments to measure
// from. Keep what you measure in c.Agent(). A nil Trigger gives the value that "bt run" assumes.
type Trigger func(c *bt.Context, ports bt.Ports) bool

// A gate is a decorator that has a Trigger. It never changes, so its struct embeds it as shared.
type gate struct {
	trigger Trigger
}

// fires must come first in a tick. A proof tells its choices apart by the state that the gate is in when it asks.
func (g *gate) fires(c *bt.Context) bool {
	if g.trigger == nil {
		return inside.Trigger(c)
	}
	return g.trigger(c, inside.Ports(c))
}

func (*gate) OnHalted(*bt.Context) {}

// A throttle is a gate that ticks its child on its first tick, while the child is RUNNING, and on a trigger.
type throttle struct{ gate }

func (t *throttle) Tick(c *bt.Context, child bt.Child) bt.Status {
	if t.fires(c) || c.Status() == bt.Idle || child.Status() == bt.Running {
		return child.Tick()
	}
	return bt.Running
}

// throttleSpec describes a throttle by what its trigger means. Gates take any port, since releases that are
// no target have others; a target holds them to its own.
func throttleSpec(trigger, waiting, restarting string) spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, OtherPorts: true, Flow: spec.Gate, Alone: spec.Runs, Withholds: spec.Phases{Between: true},
		Trigger: spec.Trigger{Means: trigger, Default: true},
		Words:   spec.Words{Alone: waiting + "{after success}", Restarts: "started {child} because " + restarting},
		Doc:     "It ticks its child on its first tick, while the child is RUNNING, and when " + trigger + ". Otherwise it is RUNNING.",
	}
}
