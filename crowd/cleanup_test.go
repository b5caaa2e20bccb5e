package crowd_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

func TestACleanupWakesItsAgentAndOutlastsRemove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tree := bt.MustCompile(bt.Finally(bt.Sleep(time.Hour), bt.Sequence(bt.Sleep(time.Second), bt.Script("dropped := true"))))
		town, stays, leaves := crowd.New(), tree.New(), tree.New()
		must(t, town.Add(stays), town.Add(leaves), town.TickAt(time.Minute), stays.Halt(), leaves.Halt())
		for _, frame := range []struct {
			after  time.Duration
			ticked int
		}{{100, 2}, {500, 0}} {
			if must(t, town.TickAt(time.Minute+frame.after*time.Millisecond)); town.Stats().Ticked != frame.ticked {
				t.Errorf("%d were ticked after %d ms, want %d", town.Stats().Ticked, frame.after, frame.ticked)
			}
		}
		town.Remove(leaves)
		began := time.Now()
		must(t, leaves.Stop(t.Context()), town.TickAt(time.Minute+1100*time.Millisecond))
		if took := time.Since(began); took > time.Second {
			t.Errorf("Stop took %v", took)
		}
		for _, in := range []*bt.Instance{stays, leaves} {
			if dropped, _ := in.Get("dropped"); dropped == nil || in.CleansUp() {
				t.Error("a cleanup has not ended")
			}
		}
	})
}
