package transition_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestChangesKeepTheirTimesThroughTicks(t *testing.T) {
	h := record.Header{Nodes: []record.Node{{UID: 1}, {UID: 2, Parent: 1}}}
	want := []transition.Change{
		{At: 0, UID: 1, Status: spec.Running},
		{At: 0, UID: 2, Status: spec.Running},
		{At: time.Second, UID: 2, Status: spec.Success},
		{At: time.Second + time.Microsecond, UID: 2, Status: spec.Idle},
		{At: time.Second + time.Microsecond, UID: 1, Status: spec.Success},
	}
	a, d := transition.NewAssembler(h), transition.NewDeriver(h)
	var got []transition.Change
	for _, c := range want {
		for _, tick := range a.Add(c) {
			got = append(got, d.Add(tick)...)
		}
	}
	isReset := func(c transition.Change) bool { return c.Status == spec.Idle }
	if got, want = slices.DeleteFunc(got, isReset), slices.DeleteFunc(want, isReset); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
