package bt_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ticktree/ticktree/bt"
)

// The robot drives for as long as the way is clear.
func Example() {
	blocked := false
	isClear := bt.ConditionFunc("IsClear", func(*bt.Context) bool { return !blocked })
	drive := bt.AsyncFunc("Drive", func(ctx context.Context, _ *bt.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	tree, err := bt.Compile(bt.ReactiveSequence(isClear, drive))
	if err != nil {
		log.Fatal(err)
	}
	robot := tree.New()
	fmt.Println(robot.Tick())
	blocked = true
	fmt.Println(robot.Tick())
	// Output:
	// RUNNING <nil>
	// FAILURE <nil>
}

func ExampleWithAgent() {
	type knight struct{ name string }
	tree := bt.MustCompile(bt.InstantFunc("Salute", func(c *bt.Context) bt.Status {
		fmt.Println(c.Agent().(*knight).name, "salutes")
		return bt.Success
	}))
	for _, k := range []*knight{{"Kay"}, {"Bors"}} {
		if _, err := tree.New(bt.WithAgent(k)).Tick(); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// Kay salutes
	// Bors salutes
}

func ExampleWithEnums() {
	type gear int
	const park, drive gear = 0, 1
	gears := bt.WithEnums(map[string]gear{"PARK": park, "DRIVE": drive})
	car := bt.MustCompile(bt.ScriptCondition("gear == DRIVE"), gears).New()
	car.Set("gear", drive)
	fmt.Println(car.Tick())
	// Output: SUCCESS <nil>
}

func ExampleInstance_Wait() {
	robot := bt.MustCompile(bt.AsyncFunc("Drive", func(ctx context.Context, _ *bt.Context) error {
		<-ctx.Done()
		fmt.Println("wheels stopped")
		return ctx.Err()
	})).New()
	fmt.Println(robot.Tick())
	if err := robot.Halt(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(robot.Wait(context.Background()))
	// Output:
	// RUNNING <nil>
	// wheels stopped
	// <nil>
}
