package stats_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/stats"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

var (
	isCharged = bt.ScriptCondition("battery > 20").Named("IsCharged")
	drive     = bt.Sleep(3 * time.Second).Named("Drive")
)

// sumUp ticks once a second, for each level of the battery.
func sumUp(t *testing.T, root bt.Node, levels ...int) stats.Report {
	t.Helper()
	tree := bt.MustCompile(root)
	in, counter := tree.New(), stats.New(record.NewHeader(inside.Outline(tree)))
	collect.Ticks(in, counter.Add)
	for i, level := range levels {
		in.Set("battery", level)
		if _, err := in.TickAt(time.Duration(i) * time.Second); err != nil {
			t.Fatal(err)
		}
	}
	return counter.Report()
}

func TestCounts(t *testing.T) {
	got := sumUp(t, bt.ReactiveSequence(isCharged, drive), 50, 10, 50, 50, 50, 50, 50, 50)
	want := stats.Node{
		UID: 3, Path: outline.PathOf("Drive"), Ticks: 7, Results: stats.Results{Success: 1, Running: 6},
		Halts: 1, Active: 1 + 3 + 1, // until the halt, until it succeeds, and until the trace ends
	}
	if diff := cmp.Diff(want, got.Nodes[2]); diff != "" {
		t.Error(diff)
	}
	if got.Ticks != 8 || got.Duration != 7 || got.Results != (stats.Results{Success: 1, Failure: 1, Running: 6}) ||
		got.Visited != (stats.Spread{Mean: 23.0 / 8, Max: 3, MaxTick: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestFlapping(t *testing.T) {
	type flap struct {
		Halts, First, Last int
		Blame, Guard       string
	}
	guarded, jitter := bt.ReactiveSequence(isCharged, drive), []int{21, 19, 21, 19, 21, 19}
	for name, c := range map[string]struct {
		root   bt.Node
		levels []int
		want   []flap
	}{
		"a condition":      {guarded, jitter, []flap{{3, 2, 6, "IsCharged", ""}}},
		"a guard":          {drive.With("_while", "battery > 20"), jitter, []flap{{3, 2, 6, "Drive", "_while"}}},
		"a timeout":        {bt.Timeout(time.Second, drive).Named("Limit"), jitter, []flap{{3, 2, 6, "Limit", ""}}},
		"too few halts":    {guarded, jitter[:4], nil},
		"a finish between": {guarded, []int{21, 19, 21, 19, 21, 21, 21, 21, 21, 19}, nil},
	} {
		var got []flap
		for _, f := range sumUp(t, c.root, c.levels...).Flapping {
			got = append(got, flap{f.Halts, f.FirstTick, f.LastTick, f.BlamePath, f.Guard})
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
