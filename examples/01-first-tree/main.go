// A first tree: a robot goes through a door, and opens it first if it must.
//
// Your code is in the leaves. A condition answers at once, an Instant acts at once, and an Action takes
// several ticks. A Sequence goes on while its children succeed, and a Fallback while they fail.
// Watch the second tick: it goes straight to Walk, since a Sequence remembers where it is.
package main

import (
	"fmt"
	"log"

	"github.com/ticktree/ticktree/bt"
)

// Walk takes one step a tick. Each node of each instance has its own copy of the struct.
type Walk struct {
	Steps bt.In[int] `port:"steps" default:"1" doc:"how far to go"`
	taken int
}

func (w *Walk) OnStart(c *bt.Context) bt.Status {
	w.taken = 0
	return w.OnRunning(c)
}

func (w *Walk) OnRunning(c *bt.Context) bt.Status {
	w.taken++
	fmt.Println("  step", w.taken)
	if w.taken < w.Steps.Get(c) {
		return bt.Running
	}
	return bt.Success
}

func (w *Walk) OnHalted(*bt.Context) { fmt.Println("  stop") }

type Door struct{ open bool }

func newTree(door *Door) (*bt.Tree, error) {
	isOpen := bt.ConditionFunc("IsOpen", func(*bt.Context) bool {
		fmt.Println("  is the door open?", door.open)
		return door.open
	})
	open := bt.InstantFunc("Open", func(*bt.Context) bt.Status {
		fmt.Println("  open the door")
		door.open = true
		return bt.Success
	})
	walk := bt.Action("Walk", Walk{})

	return bt.Compile(bt.Sequence(
		bt.Fallback(isOpen, open),
		walk.With("steps", 3),
	))
}

func main() {
	tree, err := newTree(&Door{})
	if err != nil {
		log.Fatal(err)
	}
	robot := tree.New()
	for tick, status := 1, bt.Running; status == bt.Running; tick++ {
		fmt.Println("tick", tick)
		if status, err = robot.Tick(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(" ", status)
	}
}
