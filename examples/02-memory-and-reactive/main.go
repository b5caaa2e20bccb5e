// Memory against reactive: the same children under two kinds of sequence, while a person steps into
// the robot's path for ticks 3 and 4.
//
// A Sequence resumes at its running child, so it checks the path once and drives on blindly.
// A ReactiveSequence begins at its first child on every tick, so it sees the person and halts Drive.
// Watch for "brake".
package main

import (
	"fmt"
	"log"

	"github.com/ticktree/ticktree/bt"
)

// Drive goes one metre a tick. The distance is on the blackboard, so it outlasts a halt.
type Drive struct {
	Left bt.InOut[int] `port:"left" doc:"metres to go"`
}

func (d *Drive) OnStart(c *bt.Context) bt.Status { return d.OnRunning(c) }

func (d *Drive) OnRunning(c *bt.Context) bt.Status {
	fmt.Print(" drive")
	left := d.Left.Get(c) - 1
	d.Left.Set(c, left)
	if left > 0 {
		return bt.Running
	}
	return bt.Success
}

func (d *Drive) OnHalted(*bt.Context) { fmt.Print(" brake") }

type IsClear struct {
	Blocked bt.In[bool] `port:"blocked"`
}

func (i *IsClear) Check(c *bt.Context) bool {
	fmt.Print(" look")
	return !i.Blocked.Get(c)
}

func play(title string, root bt.Node) {
	fmt.Println(title)
	robot := bt.MustCompile(root).New()
	robot.Set("distance", 4)
	for tick, status := 1, bt.Idle; status != bt.Success; tick++ {
		robot.Set("person", tick == 3 || tick == 4)
		fmt.Printf("  tick %d:", tick)
		var err error
		if status, err = robot.Tick(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(" →", status)
	}
}

func main() {
	isClear := bt.Condition("IsClear", IsClear{}).With("blocked", "{person}")
	drive := bt.Action("Drive", Drive{}).With("left", "{distance}")

	play("Sequence", bt.Sequence(isClear, drive))
	play("ReactiveSequence", bt.ReactiveSequence(isClear, drive))
}
