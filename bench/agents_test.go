package bench

import (
	"runtime"
	"slices"
	"sync"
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
				var frame sync.WaitGroup
				for share := range slices.Chunk(crowd, million/cores) {
					frame.Go(func() { tickAll(b, share) })
				}
				frame.Wait()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/million, "ns/agent")
		}
	}
	b.Run("one", frames(slices.Repeat(crowd[:1], million), 1))
	b.Run("million", frames(crowd, 1))
	b.Run("million-on-two-cores", frames(crowd, 2))
}

func tickAll(b *testing.B, crowd []*bt.Instance) {
	for _, in := range crowd {
		if _, err := in.Tick(); err != nil {
			b.Error(err)
		}
	}
}
