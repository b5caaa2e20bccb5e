package bench

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
)

// Each call of a leaf does one increment, so that what is measured is the engine.
var (
	calls   int
	oddTick bool
)

func yes(*bt.Context) bool { calls++; return true }
func no(*bt.Context) bool  { calls++; return false }

func flip(*bt.Context) bool {
	calls++
	oddTick = !oddTick
	return oddTick
}

type busy struct{}

func (*busy) OnStart(*bt.Context) bt.Status   { calls++; return bt.Running }
func (*busy) OnRunning(*bt.Context) bt.Status { calls++; return bt.Running }
func (*busy) OnHalted(*bt.Context)            { calls++ }

type scale struct {
	In  bt.In[float64]  `port:"in"`
	By  bt.In[float64]  `port:"by"`
	Out bt.Out[float64] `port:"out"`
}

func (s *scale) Do(c *bt.Context) bt.Status {
	calls++
	s.Out.Set(c, s.In.Get(c)*s.By.Get(c))
	return bt.Success
}

var leaves = []bt.Node{
	bt.ConditionFunc("Yes", yes), bt.ConditionFunc("No", no), bt.ConditionFunc("Flip", flip),
	bt.Action("Busy", busy{}), bt.Instant("Scale", scale{}),
}

// The leaves for many agents count in the agent, since two cores would fight over one counter.
type agent struct{ calls int }

func count(c *bt.Context) { c.Agent().(*agent).calls++ }

type agentBusy struct{}

func (*agentBusy) OnStart(c *bt.Context) bt.Status   { count(c); return bt.Running }
func (*agentBusy) OnRunning(c *bt.Context) bt.Status { count(c); return bt.Running }
func (*agentBusy) OnHalted(c *bt.Context)            { count(c) }

var agentLeaves = []bt.Node{
	bt.ConditionFunc("Yes", func(c *bt.Context) bool { count(c); return true }),
	bt.ConditionFunc("No", func(c *bt.Context) bool { count(c); return false }),
	bt.Action("Busy", agentBusy{}),
}

func load(tb testing.TB, name string, types []bt.Node) *bt.Tree {
	tb.Helper()
	tree, err := btxml.Load("trees/"+name+".xml", types...)
	if err != nil {
		tb.Fatal(err)
	}
	return tree
}

func warm(tb testing.TB, in *bt.Instance) *bt.Instance {
	tb.Helper()
	for range 2 {
		if _, err := in.Tick(); err != nil {
			tb.Fatal(err)
		}
	}
	return in
}
