package nav2

import (
	"math"
	"time"

	"github.com/ticktree/ticktree/bt"
)

type rateController struct {
	Hz     bt.In[float64] `port:"hz" default:"10" doc:"how often a second the child may start"`
	period time.Duration  // as hz was when the node was last IDLE
	due    time.Duration
}

func (r *rateController) Tick(c *bt.Context, child bt.Child) bt.Status {
	switch {
	case c.Status() == bt.Idle:
		r.period = periodOf(r.Hz.Get(c))
		r.due = c.Now() + r.period
	case child.Status() != bt.Running && c.Now() < r.due:
		return bt.Running
	}
	s := child.Tick()
	if s == bt.Success {
		r.due = c.Now() + r.period
	}
	return s
}

// periodOf makes a rate of zero a century, which the clock can still add.
func periodOf(hz float64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(math.Round(max(min(float64(time.Second)/hz, float64(century)), 0)))
}

func (*rateController) OnHalted(*bt.Context) {}

func (r *rateController) MarshalBinary() ([]byte, error) { return pack(int64(r.period), int64(r.due)) }

func (r *rateController) UnmarshalBinary(b []byte) error {
	return unpack(b, (*int64)(&r.period), (*int64)(&r.due))
}

// singleTrigger needs no state: it has fired exactly when it keeps a result.
type singleTrigger struct{}

func (singleTrigger) Tick(c *bt.Context, child bt.Child) bt.Status {
	if s := c.Status(); s == bt.Success || s == bt.Failure {
		return bt.Failure
	}
	return child.Tick()
}

func (singleTrigger) OnHalted(*bt.Context) {}
