package replay_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/replay"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/trace"
)

type erratic struct{}

func (*erratic) OnStart(c *bt.Context) bt.Status {
	return []bt.Status{bt.Running, bt.Running, bt.Success, bt.Failure}[c.Agent().(*rand.Rand).IntN(4)]
}
func (e *erratic) OnRunning(c *bt.Context) bt.Status { return e.OnStart(c) }
func (*erratic) OnHalted(*bt.Context)                {}

// recordALife records a program that ticks, halts, resets and stops its instance at random.
func recordALife(t *testing.T, tree *bt.Tree, dice *rand.Rand) (recording *bytes.Buffer) {
	recording = new(bytes.Buffer)
	synctest.Test(t, func(t *testing.T) {
		in := tree.New(bt.WithAgent(dice), bt.WithSeed(1))
		flight, err := trace.NewFlightRecorder(in, trace.KeepTicks(10_000))
		must(t, err)
		in.Set(treegen.Counter, 0)
		for i := range 20 {
			for _, key := range treegen.Inputs[:dice.IntN(len(treegen.Inputs)+1)] { // a halt may read them
				in.Set(key, dice.IntN(2))
			}
			// What goes wrong in these is in the trace.
			switch what := dice.IntN(12); {
			case i == 0:
			case what == 0:
				_ = in.Halt()
			case what == 1:
				_ = in.Reset()
			case what == 2:
				ctx, cancel := context.WithTimeout(t.Context(), 95*time.Millisecond)
				_ = in.Stop(ctx)
				cancel()
			}
			for _, key := range treegen.Inputs {
				in.Set(key, dice.IntN(2))
			}
			_, _ = in.Tick()
			time.Sleep(10 * time.Millisecond)
		}
		must(t, flight.Close())
		_, err = flight.WriteTo(recording)
		must(t, err)
	})
	return recording
}

func TestATreeRepeatsItsOwnTrace(t *testing.T) {
	var stopped, cutOff int
	treegen.Check(t, 300, func(rt *rapid.T) {
		drawn := treegen.Draw(rt, treegen.Options{Types: []bt.Node{bt.Action("Move", erratic{})}, Guards: true, PostScripts: true, Subtrees: true, HaltFirst: true})
		tree, err := drawn.Compile()
		must(t, err)
		xml, err := drawn.XML()
		must(t, err)
		recording := recordALife(t, tree, rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "life"), 0))).String()
		ticks, err := record.NewReader(strings.NewReader(recording), "run.jsonl", stock.BeforeSpecs)
		must(t, err)
		o, err := replay.Run(ticks, load(t, xml, spec.NoTarget), "")
		if must(t, err); o.Difference != nil || o.Stopped != "" && !strings.Contains(o.Stopped, "cut a cleanup off") {
			rt.Fatal(fmt.Sprint(o.Text(), xml))
		}
		stopped += min(strings.Count(recording, "cleanups_only"), 1)
		cutOff += min(len(o.Stopped), 1)
	})
	if t.Log(stopped, cutOff); !testing.Short() && (stopped < 10 || cutOff == 0) {
		t.Errorf("only %d traces had ticks for cleanups alone, and %d one that was cut off", stopped, cutOff)
	}
}
