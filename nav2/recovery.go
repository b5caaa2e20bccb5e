package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type recoveryNode struct {
	Retries bt.In[int] `port:"number_of_retries" role:"retries" default:"1" doc:"how often the first child may be tried again"`
	used    int64
}

func (*recoveryNode) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Flow: spec.Recover, Keeps: spec.Memory{Holds: spec.Count},
		SavesProgress: true, // used is up to date whenever a child is ticked
		Doc:           "When child 1 fails and retries are left, it runs child 2 and, if that succeeds, child 1 again, without waiting for another tick.",
	}
}

func (r *recoveryNode) Tick(c *bt.Context, children []bt.Child) bt.Status {
	s := r.attempt(int64(r.Retries.Get(c)), children[0], children[1])
	if s != bt.Running {
		r.used = 0
	}
	return s
}

func (r *recoveryNode) attempt(retries int64, task, recovery bt.Child) bt.Status {
	for ; r.used <= retries; r.used++ {
		if recovery.Status() != bt.Running {
			if s := task.Tick(); s != bt.Failure || r.used == retries {
				return s
			}
			task.Reset()
		}
		switch recovery.Tick() {
		case bt.Running:
			return bt.Running
		case bt.Success:
			recovery.Reset()
		default:
			return bt.Failure
		}
	}
	return bt.Failure
}

func (r *recoveryNode) OnHalted(*bt.Context) { r.used = 0 }

func (r *recoveryNode) MarshalBinary() ([]byte, error) { return pack(r.used) }
func (r *recoveryNode) UnmarshalBinary(b []byte) error { return unpack(b, &r.used) }

type roundRobin struct {
	WrapAround bt.In[bool] `port:"wrap_around" role:"wraps" default:"false" doc:"whether the first child follows the last"`
	position   int64
	failed     int64
}

func (*roundRobin) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, Flow: spec.Rotate, Keeps: spec.Memory{Holds: spec.Position, Kept: true},
		Doc: "It tries its children in turn until one succeeds, and keeps its place for the next start. It fails once all have failed. " +
			"Without `wrap_around`, it fails when the last child ends, even if that succeeded.",
	}
}

func (r *roundRobin) Tick(c *bt.Context, children []bt.Child) bt.Status {
	count, skipped := int64(len(children)), int64(0)
	for exhausted := false; !exhausted; {
		s := children[r.position].Tick()
		if s == bt.Running {
			return s
		}
		r.position = (r.position + 1) % count
		exhausted = r.position == 0 && !r.WrapAround.Get(c)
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
