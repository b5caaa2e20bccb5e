package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// DistanceController returns the type of a gate that ticks its child again whenever moved says that the robot
// has gone as far as the port "distance". Give it to a loader, or give it a child with [bt.Node.Children].
func DistanceController(moved Trigger) bt.Node {
	return bt.Decorator("DistanceController", distanceController{throttle: throttle{gate{moved}}})
}

type distanceController struct {
	throttle       `bt:"shared"`
	Distance       bt.In[float64] `port:"distance" default:"1.0" doc:"how far the robot must move, in metres"`
	GlobalFrame    bt.In[string]  `port:"global_frame" doc:"the frame in which that is measured"`
	RobotBaseFrame bt.In[string]  `port:"robot_base_frame" doc:"the robot's own frame"`
}

func (*distanceController) Spec() spec.Spec {
	return throttleSpec("the robot has moved far enough", "was waiting for the robot to move{ports distance}", "the robot had moved{ports distance}")
}
