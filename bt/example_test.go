package bt_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func ExampleCompile() {
	tree, err := bt.Compile(bt.Sequence(
		bt.Script("laps := 0"),
		bt.Repeat(2, bt.Script("laps += 1")).Named("race"),
		bt.Builtin("SetBlackboard").With("output_key", "result").With("value", "{laps}"),
	))
	if err != nil {
		log.Fatal(err)
	}
	runner := tree.New()
	fmt.Println(runner.Tick())
	fmt.Println(runner.Tick())
	fmt.Println(runner.Get("result"))
	// Output:
	// RUNNING <nil>
	// SUCCESS <nil>
	// 2 true
}

func ExampleWithSubtree() {
	tree := bt.MustCompile(
		bt.SubTree("Double").With("in", 21).With("out", "{answer}"),
		bt.WithSubtree("Double", bt.Script("out := 2 * in")),
	)
	in := tree.New()
	fmt.Println(in.Tick())
	fmt.Println(in.Get("answer"))
	// Output:
	// SUCCESS <nil>
	// 42 true
}

type HasCharge struct {
	Level bt.In[float64] `port:"level"`
	Least bt.In[float64] `port:"least" default:"20" doc:"percent"`
}

func (h *HasCharge) Check(c *bt.Context) bool { return h.Level.Get(c) >= h.Least.Get(c) }

func ExampleCondition() {
	hasCharge := bt.Condition("HasCharge", HasCharge{})
	robot := bt.MustCompile(hasCharge.With("level", "{battery}")).New()
	robot.Set("battery", 15)
	fmt.Println(robot.Tick())
	// Output: FAILURE <nil>
}

func ExampleFault() {
	robot := bt.MustCompile(bt.Condition("HasCharge", HasCharge{}).With("level", "{battery}")).New()
	_, err := robot.Tick()
	if fault, ok := errors.AsType[*bt.Fault](err); ok {
		fmt.Println(fault.Node.Type(), fault.Err)
	}
	// Output: HasCharge port "level" reads entry "battery", which is not set
}

func ExampleInstant() {
	open := bt.InstantFunc("Open", func(c *bt.Context) bt.Status {
		return c.Fail(errors.New("the door is locked"))
	})
	robot := bt.MustCompile(bt.Sequence(open, bt.Sleep(time.Second))).New()
	status, _ := robot.Tick()
	fmt.Println(status, robot.Reason())
	// Output: FAILURE the door is locked
}

type Brew struct{ ready time.Duration }

func (b *Brew) OnStart(c *bt.Context) bt.Status {
	b.ready = c.Now() + 3*time.Minute
	return bt.Running
}

func (b *Brew) OnRunning(c *bt.Context) bt.Status {
	if c.Now() < b.ready {
		return bt.Running
	}
	return bt.Success
}

func (b *Brew) OnHalted(*bt.Context) { fmt.Println("kettle off") }

func ExampleAction() {
	cook := bt.MustCompile(bt.Timeout(2*time.Minute, bt.Action("Brew", Brew{}))).New()
	fmt.Println(cook.TickAt(0))
	fmt.Println(cook.TickAt(2 * time.Minute))
	// Output:
	// RUNNING <nil>
	// kettle off
	// FAILURE <nil>
}

type Plan struct {
	Goal  bt.In[string]    `port:"goal"`
	Route bt.Out[[]string] `port:"route"`
}

func (p *Plan) Run(ctx context.Context, c *bt.Context) error {
	select {
	case <-time.After(time.Millisecond):
		p.Route.Set(c, []string{"hall", p.Goal.Get(c)})
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func ExampleAsync() {
	robot := bt.MustCompile(bt.Async("Plan", Plan{}).With("goal", "kitchen").With("route", "{route}")).New()
	fmt.Println(robot.Run(context.Background(), time.Second))
	fmt.Println(robot.Get("route"))
	// Output:
	// SUCCESS <nil>
	// [hall kitchen] true
}

// Race ends with the first of its children that does.
type Race struct{}

func (Race) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	for _, child := range children {
		if status := child.Tick(); status != bt.Running {
			return status // the engine halts the others
		}
	}
	return bt.Running
}

func (Race) OnHalted(*bt.Context) {}

func ExampleControl() {
	race := bt.Control("Race", Race{})
	fmt.Println(bt.MustCompile(race.Children(bt.Action("Brew", Brew{}), bt.AlwaysSuccess())).New().Tick())
	// Output:
	// kettle off
	// SUCCESS <nil>
}

type Announce struct{}

func (Announce) Tick(c *bt.Context, child bt.Child) bt.Status {
	status := child.Tick()
	fmt.Println(c.Path(), status)
	return status
}

func (Announce) OnHalted(*bt.Context) {}

func ExampleDecorator() {
	announce := bt.Decorator("Announce", Announce{})
	fmt.Println(bt.MustCompile(announce.Named("door").Children(bt.AlwaysFailure())).New().Tick())
	// Output:
	// door FAILURE
	// FAILURE <nil>
}

func ExampleInstance_Run() {
	robot := bt.MustCompile(bt.Sleep(10 * time.Millisecond)).New(bt.WithTiming())
	status, err := robot.Run(context.Background(), 100*time.Millisecond, bt.OnOverrun(func(o *bt.Overrun) {
		log.Print(o)
	}))
	fmt.Println(status, err)
	// Output: SUCCESS <nil>
}

func ExampleInstance_Inbox() {
	robot := bt.MustCompile(bt.Builtin("WaitValueUpdate").With("entry", "order").Children(bt.AlwaysSuccess())).New()
	go robot.Inbox().Set("order", "tea")
	fmt.Println(robot.Run(context.Background(), time.Hour))
	// Output: SUCCESS <nil>
}

func ExampleNewKey() {
	tree := bt.MustCompile(bt.ScriptCondition("health < 30"))
	health, err := bt.NewKey[int](tree, "health")
	if err != nil {
		log.Fatal(err)
	}
	knight := tree.New()
	health.Set(knight, 25)
	fmt.Println(knight.Tick())
	// Output: SUCCESS <nil>
}

func ExampleInstance_Swap() {
	robot := bt.MustCompile(bt.Sequence(bt.Script("cups := 2"), bt.Action("Brew", Brew{}))).New()
	fmt.Println(robot.Tick())
	if err := robot.Swap(bt.MustCompile(bt.ScriptCondition("cups == 2"))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(robot.Tick())
	// Output:
	// RUNNING <nil>
	// kettle off
	// SUCCESS <nil>
}

func ExampleInstance_Save() {
	tree := bt.MustCompile(bt.Sleep(time.Minute))
	guard := tree.New()
	fmt.Println(guard.TickAt(0))
	data, err := guard.Save()
	if err != nil {
		log.Fatal(err)
	}
	loaded := tree.New()
	if err := loaded.Restore(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.TickAt(time.Minute))
	// Output:
	// RUNNING <nil>
	// SUCCESS <nil>
}

func ExampleInstance_Observe() {
	robot := bt.MustCompile(bt.Fallback(bt.AlwaysFailure(), bt.Sleep(time.Second))).New()
	stop := robot.Observe(func(e bt.Event) {
		if e.Kind == bt.EventStart {
			fmt.Println(e.Node.Path(), e.Status)
		}
	})
	defer stop()
	if _, err := robot.Tick(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// AlwaysFailure::2 FAILURE
	// Sleep::3 RUNNING
	// Fallback::1 RUNNING
}

func ExampleLogTo() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
	robot := bt.MustCompile(bt.Sleep(time.Second).Named("nap")).New()
	robot.Observe(bt.LogTo(logger))
	if _, err := robot.TickAt(time.Minute); err != nil {
		log.Fatal(err)
	}
	// Output: level=INFO msg=start now=1m0s node=nap status=RUNNING
}
