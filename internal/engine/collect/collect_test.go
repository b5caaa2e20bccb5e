package collect_test

import (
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
	collector := collect.Ticks(in, func(tick record.Tick) { ticks = append(ticks, tick) })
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
	collector.Stop()
	tickAt(8*time.Second, true)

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
