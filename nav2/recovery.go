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
		Ports:         []spec.Port{{Name: "number_of_retries", ReadOnce: spec.Before(spec.Jazzy)}},
		SavesProgress: true, // used is up to date whenever a child is ticked
		Doc:           "When child 1 fails and retries are left, it runs child 2 and, if that succeeds, child 1 again, without waiting for another tick.",
	}
}

func (r *recoveryNode) Tick(c *bt.Context, children []bt.Child) bt.Status {
	s := r.attempt(int64(r.Retries.Get(c)), children[0], children[1])
	if s != bt.Running {
		r.used = 0
	}
	return quietIfRunning(c, s)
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
