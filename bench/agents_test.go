package bench

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ticktree/ticktree/bt"
)

func BenchmarkNewAgent(b *testing.B) {
	tree := load(b, "npc", leaves)
	b.ReportAllocs()
	for b.Loop() {
		warm(b, tree.New())
	}
}

func TestAnAgentIsTwoAllocations(t *testing.T) {
	tree := load(t, "npc", leaves)
	if n := testing.AllocsPerRun(10, func() { warm(t, tree.New()) }); n > 2 {
		t.Errorf("%v allocations, want 2", n)
	}
}

func BenchmarkAgents(b *testing.B) {
	const million = 1_000_000
	tree, agents, crowd := load(b, "npc", agentLeaves), make([]agent, million), make([]*bt.Instance, million)
	for i := range crowd {
		crowd[i] = warm(b, tree.New(bt.WithAgent(&agents[i])))
	}
	runtime.GC()
	frames := func(crowd []*bt.Instance, cores int) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				frame(b, crowd, cores)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/million, "ns/agent")
		}
	}
	b.Run("one", frames(slices.Repeat(crowd[:1], million), 1))
	b.Run("million", frames(crowd, 1))
	b.Run("million-on-two-cores", frames(crowd, 2))
}

// frame ticks everyone once. Cores take a batch at a time, so that a slower one does not hold up the frame.
func frame(b *testing.B, crowd []*bt.Instance, cores int) {
	const batch = 4096
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range cores {
		workers.Go(func() {
			for end := int(taken.Add(batch)); end-batch < len(crowd); end = int(taken.Add(batch)) {
				tickAll(b, crowd[end-batch:min(end, len(crowd))])
			}
		})
	}
	workers.Wait()
}

func tickAll(b *testing.B, crowd []*bt.Instance) {
	for _, in := range crowd {
		if _, err := in.Tick(); err != nil {
			b.Error(err)
		}
	}
}
