package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/monitor"
	"github.com/ticktree/ticktree/trace"
)

type watcher func(testing.TB, *bt.Instance)

func nobody(testing.TB, *bt.Instance) {}

func idleObserver(_ testing.TB, in *bt.Instance) { in.Observe(func(bt.Event) {}) }

func idleMonitor(tb testing.TB, in *bt.Instance) {
	m := monitor.Attach(in)
	tb.Cleanup(func() { _ = m.Close() })
}

func flightRecorder(tb testing.TB, in *bt.Instance) {
	if _, err := trace.NewFlightRecorder(in); err != nil {
		tb.Fatal(err)
	}
}

// BenchmarkWatched has each watched tick beside the same tick alone.
func BenchmarkWatched(b *testing.B) {
	hundred := bt.MustCompile(bt.Sequence(slices.Repeat([]bt.Node{bt.AlwaysSuccess()}, 99)...))
	guarded, ports := load(b, "guarded", leaves), load(b, "ports", leaves)
	for _, c := range []struct {
		name  string
		tree  *bt.Tree
		watch watcher
	}{
		{"guarded/alone", guarded, nobody}, {"guarded/observer", guarded, idleObserver},
		{"hundred/alone", hundred, nobody}, {"hundred/monitor", hundred, idleMonitor}, {"hundred/flight", hundred, flightRecorder},
		{"ports/alone", ports, nobody}, {"ports/flight", ports, flightRecorder},
	} {
		b.Run(c.name, func(b *testing.B) {
			in := c.tree.New()
			c.watch(b, in)
			tickForEver(b, warm(b, in))
		})
	}
}

// BenchmarkWatchedAt leaves out the reading of the clock, which an observer's events need and a tick alone does not.
func BenchmarkWatchedAt(b *testing.B) {
	for name, watch := range map[string]watcher{"alone": nobody, "observer": idleObserver} {
		b.Run(name, func(b *testing.B) {
			in := load(b, "guarded", leaves).New()
			watch(b, in)
			b.ReportAllocs()
			for now := time.Duration(0); b.Loop(); now++ {
				if _, err := in.TickAt(now); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAnObservedTickDoesNotAllocate(t *testing.T) {
	for _, tree := range trees {
		in := load(t, tree.name, leaves).New()
		idleObserver(t, in)
		if n := testing.AllocsPerRun(10, func() { warm(t, in) }); n != 0 {
			t.Errorf("%s: %v allocations in two ticks", tree.name, n)
		}
	}
}
