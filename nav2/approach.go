package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// PathLongerOnApproach returns the type of a gate that ticks its child whenever longer says that the robot is
// near its goal and the new path is much longer. Otherwise it succeeds. It is used as [DistanceController] is.
func PathLongerOnApproach(longer Trigger) bt.Node {
	const id = "PathLongerOnApproach"
	g := approachGate{gate: gate{longer}}
	return family(bt.Decorator(id, pathLongerOnApproach{approachGate: g}), bt.Decorator(id, ironPathLongerOnApproach{g}))
}

type approachGate struct {
	gate         `bt:"shared"`
	Path         bt.In[any]     `port:"path" doc:"the newest path"`
	ProxLen      bt.In[float64] `port:"prox_len" default:"3.0" doc:"how near the goal the robot must be, in metres"`
	LengthFactor bt.In[float64] `port:"length_factor" default:"2.0" doc:"how many times as long the path must be"`
}

func (*approachGate) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, OtherPorts: true, Flow: spec.Gate, Alone: spec.Succeeds, Withholds: spec.Anytime,
		Trigger: spec.Trigger{Means: "the new path is much longer, near the goal"},
		Words:   spec.Words{Alone: "saw no much longer path near the goal"},
		Doc:     "It ticks its child when the new path is much longer, near the goal, but never on its very first tick. Otherwise it succeeds.",
	}
}

func tickIf(passes bool, child bt.Child) bt.Status {
	if passes {
		return child.Tick()
	}
	return bt.Success
}

type pathLongerOnApproach struct {
	approachGate
	ticks int64 // up to 1
}

func (p *pathLongerOnApproach) Spec() spec.Spec {
	s := p.approachGate.Spec()
	s.Keeps = spec.Memory{Holds: spec.Flag, Kept: true}
	return s
}

func (p *pathLongerOnApproach) Tick(c *bt.Context, child bt.Child) bt.Status {
	passes := p.fires(c) && p.ticks > 0
	p.ticks = 1
	return tickIf(passes, child)
}

func (p *pathLongerOnApproach) MarshalBinary() ([]byte, error) { return pack(p.ticks) }
func (p *pathLongerOnApproach) UnmarshalBinary(b []byte) error { return unpack(b, &p.ticks) }

type ironPathLongerOnApproach struct{ approachGate }

func (p *ironPathLongerOnApproach) Spec() spec.Spec {
	s := p.approachGate.Spec()
	s.Targets, s.Differs = spec.Iron.Only(), "Each tick after a reset counts as its first, so under a reactive parent it never ticks its child."
	s.Words.Alone = "saw no much longer path near the goal, or had just been reset"
	return s
}

func (p *ironPathLongerOnApproach) Tick(c *bt.Context, child bt.Child) bt.Status {
	return tickIf(p.fires(c) && c.Status() != bt.Idle, child)
}
