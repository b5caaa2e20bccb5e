package history

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	branches, leaves = 50, 99 // with the root, 5,001 nodes
	benchTicks       = 100_000
)

// largeRun ticks some branches of a large tree in each tick, with results at random, and writes two of 500 entries.
func largeRun(perTick int) *History {
	header := record.Header{Nodes: []record.Node{{UID: 1, Type: "Parallel", Name: "root"}}}
	for uid := 2; uid <= 1+branches*(leaves+1); uid++ {
		n := record.Node{UID: uid, Parent: uid - (uid-2)%(leaves+1), Type: "Check", Name: fmt.Sprint("n", uid), Custom: true}
		if n.Parent == uid {
			n.Parent, n.Type, n.Custom = 1, "Fallback", false
		}
		header.Nodes = append(header.Nodes, n)
	}
	h, random := New(header, Window{}), rand.New(rand.NewPCG(1, 2))
	var events []record.Event
	for n := 1; n <= benchTicks; n++ {
		events = events[:0]
		for i := range perTick {
			branch := 2 + (n/3*perTick+i)%branches*(leaves+1)
			last := branch + leaves - random.IntN(5)
			for uid := branch + 1; uid < last; uid++ {
				events = append(events, record.Event{UID: uid, Kind: record.Start, Status: spec.Failure})
			}
			events = append(events, record.Event{UID: last, Kind: record.Start, Status: spec.Success}, record.Event{UID: branch, Kind: record.Start, Status: spec.Success})
		}
		events = append(events, record.Event{UID: 1, Kind: record.Running, Status: spec.Running})
		h.Add(record.Tick{Number: n, Status: spec.Running, Events: events, Set: map[string]any{"clock": n, fmt.Sprint("key", n%499): n}})
	}
	return h
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkLargeRun(b *testing.B) {
	for _, perTick := range []int{1, 10} {
		b.Run(fmt.Sprint(perTick*(leaves+1), " events a tick"), func(b *testing.B) {
			var h *History
			b.Run("fill", func(b *testing.B) {
				before := heap()
				for b.Loop() {
					h = largeRun(perTick)
				}
				b.ReportMetric((heap()-before)/1e6, "MB-held")
			})
			if h == nil {
				h = largeRun(perTick)
			}
			screen := make([]int, 40)
			for i := range screen {
				screen[i] = 70 + i
			}
			for _, query := range []struct {
				name string
				ask  func(n int)
			}{
				{"tick", func(n int) { _, _, _ = h.Tick(n), h.Running(n), h.Board(n) }},
				{"lanes", func(int) { h.Lanes(1, benchTicks, 1200, screen) }},
				{"jump to nothing", func(int) { h.Stepper(100, Halts).Next(1, true) }},
				{"jump to a failure of any action", func(n int) { h.Stepper(0, Failures).Next(n, true) }},
				{"snapshot", func(int) { h.Snapshot() }},
				{"rare", func(int) { h.Rare() }},
				{"why", func(n int) { h.Why(n, 100) }},
			} {
				b.Run(query.name, func(b *testing.B) {
					for n := 0; b.Loop(); n += 7919 {
						query.ask(1 + n%benchTicks)
					}
				})
			}
		})
	}
}
