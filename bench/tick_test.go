package bench

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
)

var trees = []struct {
	name     string
	twoTicks int // calls of leaves
}{
	{"wide", 2000}, {"guarded", 14}, {"preempt", 7}, {"ports", 40}, {"script", 0}, {"sparse", 4}, {"npc", 10},
}

func BenchmarkTick(b *testing.B) {
	for _, tree := range trees {
		b.Run(tree.name, func(b *testing.B) {
			tickForEver(b, warm(b, load(b, tree.name, leaves).New()))
		})
	}
}

func tickForEver(b *testing.B, in *bt.Instance) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := in.Tick(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkFloor calls the leaves of wide from a slice. No engine that calls them indirectly can beat it.
func BenchmarkFloor(b *testing.B) {
	var checks []func(*bt.Context) bool
	for range 100 {
		checks = append(checks, yes, yes, yes, yes, yes, yes, yes, yes, yes, no)
	}
	for b.Loop() {
		for _, check := range checks {
			check(nil)
		}
	}
}

func TestTicksCallTheirLeavesAndDoNotAllocate(t *testing.T) {
	for _, tree := range trees {
		in := warm(t, load(t, tree.name, leaves).New())
		before := calls
		if warm(t, in); calls-before != tree.twoTicks {
			t.Errorf("%s: %d calls in two ticks, want %d", tree.name, calls-before, tree.twoTicks)
		}
		if n := testing.AllocsPerRun(10, func() { warm(t, in) }); n != 0 {
			t.Errorf("%s: %v allocations in two ticks", tree.name, n)
		}
	}
}
