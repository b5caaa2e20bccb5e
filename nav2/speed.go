package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// SpeedController returns the type of a gate that ticks its child again whenever due says that the period
// for the robot's speed has passed. It is used as [DistanceController] is.
func SpeedController(due Trigger) bt.Node {
	return bt.Decorator("SpeedController", speedController{throttle: throttle{gate{due}}})
}

type speedController struct {
	throttle `bt:"shared"`
	MinRate  bt.In[float64] `port:"min_rate" default:"0.1" doc:"ticks a second at min_speed"`
	MaxRate  bt.In[float64] `port:"max_rate" default:"1.0" doc:"ticks a second at max_speed"`
	MinSpeed bt.In[float64] `port:"min_speed" default:"0.0" doc:"in metres a second"`
	MaxSpeed bt.In[float64] `port:"max_speed" default:"0.5" doc:"in metres a second"`
	goalPorts
}

func (*speedController) Spec() spec.Spec {
	s := throttleSpec("the period for the robot's speed has passed", "was waiting for the period of the robot's speed", "the period of the robot's speed had passed")
	s.Ports = goalPortsSinceJazzy()
	return s
}
