package bench

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

// A napper is an agent whose leaves are quiet until its next turn. Time is counted in frames.
type napper struct{ calls, every, phase int32 }

func nap(c *bt.Context) {
	a := c.Agent().(*napper)
	a.calls++
	now := int32(c.Now())
	c.QuietUntil(time.Duration(now + a.every - (now+a.phase)%a.every))
}

type napperBusy struct{}

func (*napperBusy) OnStart(c *bt.Context) bt.Status   { nap(c); return bt.Running }
func (*napperBusy) OnRunning(c *bt.Context) bt.Status { nap(c); return bt.Running }
func (*napperBusy) OnHalted(*bt.Context)              {}

var napperLeaves = []bt.Node{
	bt.ConditionFunc("Yes", func(c *bt.Context) bool { nap(c); return true }),
	bt.ConditionFunc("No", func(c *bt.Context) bool { nap(c); return false }),
	bt.Action("Busy", napperBusy{}),
}

type town struct {
	*crowd.Crowd
	instances []*bt.Instance
	now       time.Duration
}

// newTown has agents of which one in so many is due in each frame. For 0 they say nothing of sleep.
func newTown(tb testing.TB, size int, every int32) *town {
	t, tree := &town{Crowd: crowd.New(), instances: make([]*bt.Instance, size)}, load(tb, "npc", napperLeaves)
	nappers, agents := make([]napper, size), make([]agent, size)
	if every == 0 {
		tree = load(tb, "npc", agentLeaves)
	}
	for i := range t.instances {
		nappers[i] = napper{every: every, phase: int32(uint32(i) * 2654435761 >> 12)}
		var own any = &nappers[i]
		if every == 0 {
			own = &agents[i]
		}
		t.instances[i] = tree.New(bt.WithAgent(own))
		if err := t.Add(t.instances[i]); err != nil {
			tb.Fatal(err)
		}
	}
	t.frame(tb)
	t.frame(tb)
	runtime.GC()
	return t
}

func (t *town) frame(tb testing.TB) {
	t.now++
	if err := t.TickAt(t.now); err != nil {
		tb.Fatal(err)
	}
}

// BenchmarkCrowd times a frame. Its measure is a loop that ticks all of the same agents on one core.
func BenchmarkCrowd(b *testing.B) {
	size := 1_000_000
	if testing.Short() {
		size /= 100
	}
	for name, every := range map[string]int32{"loop": 20, "loop-of-silent": 0} {
		b.Run(name, func(b *testing.B) {
			t := newTown(b, size, every)
			for b.Loop() {
				t.now++
				for _, in := range t.instances {
					_, _ = in.TickAt(t.now)
				}
			}
		})
	}
	for _, c := range []struct {
		due   string
		size  int
		every int32
	}{{"all", size, 0}, {"all-by-promise", size, 1}, {"1-in-20", size, 20}, {"none", size, 1 << 30}, {"none", 1000, 1 << 30}} {
		b.Run(fmt.Sprint(c.due, "-of-", c.size), func(b *testing.B) {
			t := newTown(b, c.size, c.every)
			b.ReportAllocs()
			for b.Loop() {
				t.frame(b)
			}
		})
	}
}

func TestAnAgentInACrowdIsSmall(t *testing.T) {
	const size, ownBytes = 20_000, 8 + 12 // the town's list of instances, and a napper
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	kept := newTown(t, size, 20)
	runtime.ReadMemStats(&after)
	if each := int(after.HeapAlloc-before.HeapAlloc)/size - ownBytes; each > 336 || kept.Stats().Agents != size {
		t.Errorf("an agent takes %d bytes", each)
	} else {
		t.Logf("an agent takes %d bytes", each)
	}
}
