package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type roundRobin struct {
	WrapAround bt.In[bool] `port:"wrap_around" role:"wraps" default:"false" doc:"whether the first child follows the last"`
	position   int64
	failed     int64
}

func (*roundRobin) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Flow: spec.Rotate, Keeps: spec.Memory{Holds: spec.Position, Kept: true},
		Ports: []spec.Port{{Name: "wrap_around", Targets: sinceLyrical, ReadOnce: spec.WithNav2}},
		Doc: "It tries its children in turn until one succeeds, and keeps its place for the next start. It fails once all have failed. " +
			"Without `wrap_around`, it fails when the last child ends, even if that succeeded.",
	}
}

func (r *roundRobin) Tick(c *bt.Context, children []bt.Child) bt.Status {
	return quietIfRunning(c, r.rotate(children, func() bool { return r.WrapAround.Get(c) }))
}

func (r *roundRobin) rotate(children []bt.Child, wraps func() bool) bt.Status {
	count, skipped := int64(len(children)), int64(0)
	for exhausted := false; !exhausted; {
		s := children[r.position].Tick()
		if s == bt.Running {
			return s
		}
		r.position = (r.position + 1) % count
		exhausted = r.position == 0 && !wraps()
		switch {
		case s == bt.Success && !exhausted:
			r.failed = 0
			return s
		case s == bt.Skipped:
			skipped++
		default:
			r.failed++
		}
		exhausted = exhausted || r.failed+skipped >= count
	}
	r.position, r.failed = 0, 0
	if skipped == count {
		return bt.Skipped
	}
	return bt.Failure
}

func (r *roundRobin) OnHalted(*bt.Context) { r.position, r.failed = 0, 0 }

func (r *roundRobin) MarshalBinary() ([]byte, error) { return pack(r.position, r.failed) }
func (r *roundRobin) UnmarshalBinary(b []byte) error { return unpack(b, &r.position, &r.failed) }

type wrappingRoundRobin struct{ roundRobin }

func (r *wrappingRoundRobin) Spec() spec.Spec {
	s := r.roundRobin.Spec()
	s.Targets, s.Differs = spec.Before(spec.Lyrical), "It always goes on from its last child to its first."
	return s
}

func (r *wrappingRoundRobin) Tick(c *bt.Context, children []bt.Child) bt.Status {
	return quietIfRunning(c, r.rotate(children, func() bool { return true }))
}
