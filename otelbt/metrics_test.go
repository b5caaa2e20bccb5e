package otelbt_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/ticktree/ticktree/bt"
)

// collect returns each series under its name and the values of its attributes.
func (r *rig) collect() map[string]float64 {
	r.t.Helper()
	var data metricdata.ResourceMetrics
	if err := r.reader.Collect(context.Background(), &data); err != nil {
		r.t.Fatal(err)
	}
	series := map[string]float64{}
	put := func(name string, attributes attribute.Set, v float64) {
		for _, a := range attributes.ToSlice() {
			name += " " + a.Value.AsString()
		}
		series[name] = v
	}
	for _, scope := range data.ScopeMetrics {
		for _, m := range scope.Metrics {
			switch data := m.Data.(type) {
			case metricdata.Sum[int64]:
				for _, p := range data.DataPoints {
					put(m.Name, p.Attributes, float64(p.Value))
				}
			case metricdata.Histogram[float64]:
				for _, p := range data.DataPoints {
					put(m.Name+" count", p.Attributes, float64(p.Count))
					put(m.Name+" sum", p.Attributes, p.Sum)
				}
			}
		}
	}
	return series
}

func TestInstancesAddUpToTheSameSeries(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		var all sync.WaitGroup
		for i := range 10 {
			in := r.load(fmt.Sprintf(`<Fallback><AlwaysSuccess _skipIf="true"/><Work name="agent %d" start_ms="250" end="failure"/><Work end="panic"/></Fallback>`, i)).New()
			all.Go(func() {
				defer r.Observe(in)()
				_, _ = in.Run(t.Context(), 100*time.Millisecond) // it faults
			})
		}
		all.Wait()
		want := map[string]float64{
			"ticktree.ticks Job": 30, "ticktree.tick.duration count Job": 30, "ticktree.tick.duration sum Job": 2.5,
			"ticktree.overruns Job": 10, "ticktree.faults Job": 10,
			"ticktree.node.results AlwaysSuccess skipped Job": 10, "ticktree.node.results Work failure Job": 10,
			"ticktree.node.results Work halted Job": 10, "ticktree.node.results Fallback halted Job": 10,
		}
		if diff := cmp.Diff(want, r.collect()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestATreeThatWasSwappedOutIsNotKept(t *testing.T) {
	r := newRig(t)
	in := r.load(`<Sleep msec="1000"/>`).New()
	old := weak.Make(in.Tree())
	defer r.Observe(in)()
	_, _ = in.Tick()
	if err := in.Swap(r.load(`<Work/>`)); err != nil {
		t.Fatal(err)
	}
	if runtime.GC(); old.Value() != nil {
		t.Error("the old tree is still in memory")
	}
}

type busy struct{}

func (*busy) OnStart(*bt.Context) bt.Status   { return bt.Running }
func (*busy) OnRunning(*bt.Context) bt.Status { return bt.Running }
func (*busy) OnHalted(*bt.Context)            {}

// guarded is a tree that checks conditions in front of one action that never ends.
func guarded(conditions int) *bt.Tree {
	var children []bt.Node
	yes := bt.ConditionFunc("Yes", func(*bt.Context) bool { return true })
	for range conditions {
		children = append(children, yes)
	}
	return bt.MustCompile(bt.ReactiveSequence(append(children, bt.Action("Busy", busy{}))...))
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	in := guarded(8).New()
	newRig(t).Observe(in)
	if n := testing.AllocsPerRun(100, func() { _, _ = in.Tick() }); n != 0 {
		t.Errorf("%v allocations in a tick", n)
	}
}

// BenchmarkTick gives a steady tick with the SDK's spans and metrics as a ratio to the same tick unwatched.
func BenchmarkTick(b *testing.B) {
	for _, nodes := range []int{10, 100} {
		var alone float64
		for _, name := range []string{"alone", "observed"} {
			b.Run(fmt.Sprintf("%d/%s", nodes, name), func(b *testing.B) {
				in := guarded(nodes - 2).New()
				if name == "observed" {
					newRig(b).Observe(in)
				}
				b.ReportAllocs()
				for b.Loop() {
					_, _ = in.Tick()
				}
				if each := float64(b.Elapsed()) / float64(b.N); name == "alone" {
					alone = each
				} else if alone > 0 {
					b.ReportMetric(each/alone, "×alone")
				}
			})
		}
	}
}

// BenchmarkObserve is what one more instance costs, before it has any span.
func BenchmarkObserve(b *testing.B) {
	r, tree := newRig(b), guarded(98)
	b.ReportAllocs()
	for b.Loop() {
		r.Observe(tree.New())
	}
}
