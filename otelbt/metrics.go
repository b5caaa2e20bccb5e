package otelbt

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
)

// A call into the SDK costs more than the tick of a node. So an instance counts results in a tally of its own,
// adds that to shared counters once in a tick, and the SDK reads those when it collects.

// meters are the instruments of a Telemetry, and the counters behind them.
type meters struct {
	duration                         metric.Float64Histogram
	ticks, overruns, faults, results metric.Int64ObservableCounter

	mu     sync.Mutex
	byID   map[string]*treeCounters
	byTree map[weak.Pointer[bt.Tree]]*nodeCounters // weak, since a program may swap trees for ever
}

// treeCounters serve all trees that have one ID.
type treeCounters struct {
	id                      attribute.KeyValue
	asRecord                []metric.RecordOption
	ticks, overruns, faults atomic.Int64
	byType                  map[string]*typeCounters // guarded by meters.mu
}

type typeCounters [countedResults]atomic.Int64

// nodeCounters lead from the nodes of one Tree to their counters. They never change.
type nodeCounters struct {
	tree   *treeCounters
	types  []*typeCounters
	typeOf []int32 // by node, a place in types
}

// tickBuckets are in seconds. The SDK's own begin at 5.
var tickBuckets = []float64{1e-6, 5e-6, 1e-5, 5e-5, 1e-4, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5}

func newMeters(meter metric.Meter) (*meters, error) {
	m := &meters{byID: map[string]*treeCounters{}, byTree: map[weak.Pointer[bt.Tree]]*nodeCounters{}}
	var err error
	m.duration, err = meter.Float64Histogram("ticktree.tick.duration", metric.WithUnit("s"),
		metric.WithDescription("Duration of a tick."), metric.WithExplicitBucketBoundaries(tickBuckets...))
	counter := func(name, unit, description string) metric.Int64ObservableCounter {
		c, failed := meter.Int64ObservableCounter(name, metric.WithUnit(unit), metric.WithDescription(description))
		err = errors.Join(err, failed)
		return c
	}
	m.ticks = counter("ticktree.ticks", "{tick}", "Number of ticks.")
	m.overruns = counter("ticktree.overruns", "{overrun}", "Number of ticks that outlasted their period.")
	m.faults = counter("ticktree.faults", "{fault}", "Number of faults.")
	m.results = counter("ticktree.node.results", "{result}", "Number of times that a node ended, with a result or a halt.")
	if err != nil {
		return nil, err
	}
	_, err = meter.RegisterCallback(m.collect, m.ticks, m.overruns, m.faults, m.results)
	return m, err
}

func (m *meters) collect(_ context.Context, to metric.Observer) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, tree := range m.byID {
		id := metric.WithAttributes(tree.id)
		to.ObserveInt64(m.ticks, tree.ticks.Load(), id)
		to.ObserveInt64(m.overruns, tree.overruns.Load(), id)
		to.ObserveInt64(m.faults, tree.faults.Load(), id)
		for name, counters := range tree.byType {
			for r := range counters {
				if n := counters[r].Load(); n > 0 {
					to.ObserveInt64(m.results, n, metric.WithAttributes(tree.id, typeKey.String(clean(name)), result(r).attribute()))
				}
			}
		}
	}
	return nil
}

func (m *meters) recordTick(tree *treeCounters, took time.Duration) {
	tree.ticks.Add(1)
	m.duration.Record(context.Background(), took.Seconds(), tree.asRecord...)
}

func (m *meters) countersOf(t *bt.Tree) *nodeCounters {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := weak.Make(t)
	if known := m.byTree[key]; known != nil {
		return known
	}
	o := inside.Outline(t)
	nodes, places := &nodeCounters{tree: m.countersOfID(o.ID), typeOf: make([]int32, len(o.Nodes))}, map[string]int32{}
	for i, n := range o.Nodes {
		if _, seen := places[n.Type]; !seen {
			places[n.Type], nodes.types = int32(len(nodes.types)), append(nodes.types, nodes.tree.countersOfType(n.Type))
		}
		nodes.typeOf[i] = places[n.Type]
	}
	m.byTree[key] = nodes
	runtime.AddCleanup(t, m.forget, key)
	return nodes
}

func (m *meters) forget(key weak.Pointer[bt.Tree]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byTree, key)
}

func (m *meters) countersOfID(id string) *treeCounters {
	if m.byID[id] == nil {
		attr := treeKey.String(clean(id))
		m.byID[id] = &treeCounters{id: attr, asRecord: []metric.RecordOption{metric.WithAttributes(attr)}, byType: map[string]*typeCounters{}}
	}
	return m.byID[id]
}

func (tree *treeCounters) countersOfType(name string) *typeCounters {
	if tree.byType[name] == nil {
		tree.byType[name] = &typeCounters{}
	}
	return tree.byType[name]
}

// A tally holds the results that one instance has not yet added to the shared counters.
type tally struct {
	*nodeCounters
	counts  []uint32 // by type, and then by result
	nonZero []int32  // places in counts
}

func (t *tally) follow(nodes *nodeCounters) {
	if t.flush(); t.nodeCounters != nodes {
		t.nodeCounters, t.counts = nodes, make([]uint32, len(nodes.types)*countedResults)
	}
}

func (t *tally) add(node int32, r result) {
	at := t.typeOf[node]*int32(countedResults) + int32(r)
	if t.counts[at]++; t.counts[at] == 1 {
		t.nonZero = append(t.nonZero, at)
	}
}

func (t *tally) flush() {
	for _, at := range t.nonZero {
		t.types[int(at)/countedResults][int(at)%countedResults].Add(int64(t.counts[at]))
		t.counts[at] = 0
	}
	t.nonZero = t.nonZero[:0]
}
