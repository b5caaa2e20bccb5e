package crowd_test

import (
	"fmt"
	"log"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

type walk struct{ arrival time.Duration }

func (w *walk) OnStart(c *bt.Context) bt.Status {
	w.arrival = c.Now() + 3*time.Second
	return w.OnRunning(c)
}

func (w *walk) OnRunning(c *bt.Context) bt.Status {
	if c.Now() >= w.arrival {
		return bt.Success
	}
	c.QuietUntil(w.arrival)
	return bt.Running
}

func (*walk) OnHalted(*bt.Context) {}

func Example() {
	patrol := bt.MustCompile(bt.ReactiveFallback(
		bt.Sleep(time.Minute).With("_skipIf", "!alarm"),
		bt.Repeat(-1, bt.Sequence(bt.Action("Walk", walk{}), bt.Sleep(time.Hour))),
	))
	town := crowd.New()
	guard := patrol.New()
	guard.Set("alarm", false)
	if err := town.Add(guard); err != nil {
		log.Fatal(err)
	}
	for now := time.Duration(0); now < 10*time.Second; now += time.Second {
		if now == 7*time.Second {
			guard.Set("alarm", true)
		}
		if err := town.TickAt(now); err != nil {
			log.Print(err)
		}
		if town.Stats().Ticked > 0 {
			fmt.Println("ticked at", now, "and due again at", guard.NextWake())
		}
	}
	// Output:
	// ticked at 0s and due again at 3s
	// ticked at 3s and due again at 1h0m3s
	// ticked at 7s and due again at 1m7s
}

func ExampleSquad() {
	guard := bt.MustCompile(bt.Sequence(bt.ScriptCondition("suspect == ''"), bt.Script("suspect := name")))
	town := crowd.New()
	watch := town.NewSquad("suspect")
	if err := watch.Set("suspect", ""); err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"the miller", "the baker"} {
		in := guard.New()
		in.Set("name", name)
		if err := watch.Add(in); err != nil {
			log.Fatal(err)
		}
	}
	if err := town.TickAt(0); err != nil {
		log.Print(err)
	}
	fmt.Println(watch.Get("suspect"))
	// Output: the miller true
}
