package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// PauseResumeController returns the type of a control that runs its first child, except while paused says that
// a pause is asked for. Its other children, which it may lack, run while it is paused, when a pause begins,
// and when one ends. It is used as [DistanceController] is.
func PauseResumeController(paused Trigger) bt.Node {
	return bt.Control("PauseResumeController", pauseResumeController{gate: gate{paused}})
}

// The modes, which are also the positions of their children.
const (
	resumed int64 = iota
	paused
	onPause
	onResume
)

type pauseResumeController struct {
	gate          `bt:"shared"`
	PauseService  bt.In[string] `port:"pause_service_name" doc:"the service that asks for a pause"`
	ResumeService bt.In[string] `port:"resume_service_name" doc:"the service that ends one"`
	mode          int64
}

func (*pauseResumeController) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, OtherPorts: true, Targets: sinceLyrical, Flow: spec.Modes, Children: spec.Range{Least: 1, Most: 4},
		Alone: spec.Runs, Withholds: spec.Anytime, Keeps: spec.Memory{Holds: spec.Position},
		Trigger: spec.Trigger{Means: "a pause is asked for"},
		Words: spec.Words{
			Alone: "was paused, or was beginning or ending a pause, and has no child for that",
			Modes: []string{"was not paused", "was paused", "was beginning a pause", "was ending a pause"},
		},
		Doc: "It runs child 1, whose result is its own. When a pause is asked for, it halts that, runs child 3, and then runs child 2 " +
			"for as long as the pause lasts. Then it runs child 4, and child 1 again. It needs only child 1, and fails when any child does.",
	}
}

func (p *pauseResumeController) Tick(c *bt.Context, children []bt.Child) bt.Status {
	switch asked := p.fires(c); {
	case asked && (p.mode == resumed || p.mode == onResume):
		p.enter(onPause, children)
	case !asked && p.mode == paused: // Nav2 refuses to resume before the pause has begun
		p.enter(onResume, children)
	}
	s := bt.Success
	if p.mode < int64(len(children)) {
		s = children[p.mode].Tick()
	}
	switch {
	case s == bt.Running:
	case s == bt.Failure:
		p.mode = resumed
		return s
	case p.mode == resumed:
		return bt.Success
	case p.mode == onPause:
		p.mode = paused
	case p.mode == onResume:
		p.mode = resumed
	}
	return bt.Running
}

func (p *pauseResumeController) enter(mode int64, children []bt.Child) {
	for _, child := range children {
		child.Reset()
	}
	p.mode = mode
}

func (p *pauseResumeController) OnHalted(*bt.Context) { p.mode = resumed }

func (p *pauseResumeController) MarshalBinary() ([]byte, error) { return pack(p.mode) }
func (p *pauseResumeController) UnmarshalBinary(b []byte) error { return unpack(b, &p.mode) }
