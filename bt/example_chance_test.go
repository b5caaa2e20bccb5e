package bt_test

import (
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func ExampleRandomFallback() {
	pastime := func(name string) bt.Node {
		return bt.InstantFunc(name, func(c *bt.Context) bt.Status {
			fmt.Println(c.Now(), name)
			return bt.Success
		})
	}
	stroll, chat, nap, whistle := pastime("Stroll"), pastime("Chat"), pastime("Nap"), pastime("Whistle")
	villager := bt.MustCompile(bt.Sequence(
		bt.RandomFallback(stroll, chat, nap).With("weights", "6;3;1"),
		bt.ForceSuccess(bt.Chance(0.2, whistle)),
		bt.RandomWait(100*time.Millisecond, 2*time.Second),
	))
	in := villager.New(bt.WithSeed(7))
	for now := time.Duration(0); now < 5*time.Second; now = in.NextWake() {
		if _, err := in.TickAt(now); err != nil {
			fmt.Println(err)
			return
		}
	}
	// Output:
	// 0s Chat
	// 1.144s Stroll
	// 1.59s Stroll
	// 1.59s Whistle
	// 3.33s Stroll
	// 3.33s Whistle
	// 4.259s Stroll
}
