package stats

import (
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestActiveGoesByTheTimesOfALogsEvents(t *testing.T) {
	c := New(record.Header{Nodes: []record.Node{{UID: 1}}})
	for i, e := range []record.Event{
		{Kind: record.Start, Status: spec.Running, After: 0.25},
		{Kind: record.Running, Status: spec.Success, After: 0.5},
		{Kind: record.Start, Status: spec.Success, After: 0.5, Lasted: 0.125},
	} {
		e.UID = 1
		c.Add(record.Tick{Number: i + 1, Time: float64(i), Status: e.Status, Events: []record.Event{e}})
	}
	if got := c.Report().Nodes[0].Active; got != 1.375 {
		t.Errorf("got %v", got)
	}
}
