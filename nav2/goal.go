package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// GoalUpdatedController returns the type of a gate that ticks its child again whenever changed says that
// the goal has changed. It is used as [DistanceController] is.
func GoalUpdatedController(changed Trigger) bt.Node {
	return bt.Decorator("GoalUpdatedController", goalUpdatedController{throttle: throttle{gate{changed}}})
}

type goalUpdatedController struct {
	throttle `bt:"shared"`
	goalPorts
}

func (*goalUpdatedController) Spec() spec.Spec {
	s := throttleSpec("the goal has changed", "was waiting for a new goal", "the goal had changed")
	s.Ports = goalPortsSinceJazzy()
	return s
}

// goalPorts are what a gate may watch. Before jazzy it reads the entries of these names.
type goalPorts struct {
	Goal  bt.In[any] `port:"goal" doc:"the pose to reach"`
	Goals bt.In[any] `port:"goals" doc:"the poses to pass through"`
}

func goalPortsSinceJazzy() []spec.Port { return portsSince(spec.Jazzy, "goal", "goals") }

func portsSince(first spec.Target, names ...string) (ports []spec.Port) {
	for _, name := range names {
		ports = append(ports, spec.Port{Name: name, Targets: spec.Untargeted | spec.Since(first)})
	}
	return ports
}

// GoalUpdater returns the type of a decorator that copies its input goal or goals to its output, and ticks its
// child. To update the goal, write the input's entry. It is used as [DistanceController] is.
func GoalUpdater() bt.Node { return goalUpdaterType }

var goalUpdaterType = bt.Decorator("GoalUpdater", goalUpdater{})

type goalUpdater struct {
	InputGoal   bt.In[any]  `port:"input_goal" doc:"the pose to reach"`
	InputGoals  bt.In[any]  `port:"input_goals" doc:"the poses to pass through"`
	OutputGoal  bt.Out[any] `port:"output_goal" doc:"its copy"`
	OutputGoals bt.Out[any] `port:"output_goals" doc:"their copy"`
}

func (*goalUpdater) Spec() spec.Spec {
	return spec.Spec{
		Origin: spec.Nav2, OtherPorts: true, Flow: spec.Wrap, Ports: portsSince(spec.Kilted, "input_goals", "output_goals"),
		Doc: "It copies each input that is set to its output, and ticks its child.",
	}
}

func (g *goalUpdater) Tick(c *bt.Context, child bt.Child) bt.Status {
	if goal, isSet := g.InputGoal.Lookup(c); isSet {
		g.OutputGoal.Set(c, goal)
	}
	if goals, isSet := g.InputGoals.Lookup(c); isSet {
		g.OutputGoals.Set(c, goals)
	}
	return child.Tick()
}

func (*goalUpdater) OnHalted(*bt.Context) {}
