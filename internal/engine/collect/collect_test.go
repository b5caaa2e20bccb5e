package collect_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestCollector(t *testing.T) {
	tree, err := bt.Compile(bt.Script("n += 0"))
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New()
	var ticks []record.Tick
	collect.Ticks(in, func(tick record.Tick) { ticks = append(ticks, tick) })
	tickAt := func(now time.Duration, wantFault bool) {
		if _, err := in.TickAt(now); (err != nil) != wantFault {
			t.Fatalf("at %v: error %v", now, err)
		}
	}
	path := []string{"a"}
	in.Set("n", 1)
	in.Set("path", path)
	tickAt(5*time.Second, false)
	path[0] = "changed later"
	tickAt(6140*time.Millisecond, false)
	in.Set("n", nil)
	tickAt(7*time.Second, true)

	if len(ticks) != 3 {
		t.Fatalf("%d ticks, want 3", len(ticks))
	}
	succeeded := []record.Event{{UID: 1, Kind: record.Start, Status: spec.Success}}
	want := []record.Tick{
		{Number: 1, Status: spec.Success, Events: succeeded, Set: map[string]any{"n": 1, "path": []any{"a"}}, Given: map[string]any{"n": 1, "path": []any{"a"}}},
		{Number: 2, Time: 1.14, Status: spec.Success, Events: succeeded, Set: map[string]any{"n": 1}},
	}
	if diff := cmp.Diff(want, ticks[:2]); diff != "" {
		t.Error(diff)
	}
	last := ticks[2]
	if n, listed := last.Set["n"]; !listed || n != nil || last.Status != spec.Failure || len(last.Faults) != 1 || last.Faults[0].UID != 1 {
		t.Errorf("the faulted tick is %+v", last)
	}
}

type (
	point struct {
		X      float32
		hidden bool
		Label  string
	}
	route struct {
		Points []point
		None   []int
		Grid   [2][]uint8
		Wait   time.Duration
	}
	family   []family
	shouting struct{ word string }
)

func (s shouting) String() string { return s.word + "!" }

func TestGoValuesAreRecordedAsTheyWereWritten(t *testing.T) {
	values := []any{
		route{Points: []point{{1.5, true, "a"}, {Label: "ü"}}, Grid: [2][]uint8{{}, {7}}, Wait: 3}, []float64{1, math.NaN()}, []struct{}{{}, {}},
		shouting{"halt"}, &point{X: 2}, map[string]int{"a": 1}, family{{}, {{}}}, time.Unix(5, 0).UTC(), errors.New("no"), 2 * time.Second,
		uint64(math.MaxUint64), math.Inf(1), int64(math.MinInt64), make(chan int), "", false,
	}
	in := bt.MustCompile(bt.AlwaysSuccess()).New()
	var got any
	collect.Ticks(in, func(tick record.Tick) { got = tick.Set["v"] })
	for _, v := range values {
		in.Set("v", v)
		if _, err := in.Tick(); err != nil {
			t.Fatal(err)
		}
		gotText, _ := json.Marshal(got)
		if want, _ := json.Marshal(record.Plain(v)); !bytes.Equal(gotText, want) {
			t.Errorf("%T: got %s, want %s", v, gotText, want)
		}
	}
}

type writer struct {
	Out bt.Out[int] `port:"out"`
}

func (w *writer) Do(c *bt.Context) bt.Status {
	w.Out.Set(c, 1)
	c.Agent().(func())()
	return bt.Success
}

func TestAWriteIsItsOwnNodes(t *testing.T) {
	var in *bt.Instance
	in = bt.MustCompile(bt.Sequence(
		bt.Script("a := 7; b := 7"),
		bt.Instant("Write", writer{}).With("out", "{a}").With("_post", "a := 2"),
		bt.ConditionFunc("Idle", func(*bt.Context) bool { return true }),
	)).New(bt.WithAgent(func() { in.Set("behind", true) }))
	var got []map[string]any
	collect.Ticks(in, func(tick record.Tick) {
		for _, e := range tick.Events {
			got = append(got, e.Wrote)
		}
		got = append(got, tick.Set)
	})
	if _, err := in.Tick(); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]map[string]any{nil, {"a": 1, "behind": true}, nil, nil, {"a": 2, "b": 7, "behind": true}}, got); diff != "" {
		t.Error(diff)
	}
}
