package collect

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestALongTickKeepsEveryEvent(t *testing.T) {
	c, values := &Collector{board: board{uses: make([]*uses, 3)}}, []any{nil, true, -7, math.MaxInt, int64(7), 7.0, "seven", []any{1, "a"}, map[string]any{"x": 0.5}}
	var want []record.Event
	for i := range 5000 {
		e := record.Event{UID: 1 + i%3, Kind: record.Start, Status: spec.Failure, Took: float64(i%2) / 3}
		if i%5 > 0 {
			e.Reason, e.Values, e.Wrote = fmt.Sprint(i/100), map[string]any{"a": values[i/7%len(values)], "": i}, map[string]any{"a": values[i%len(values)]}
		}
		want = append(want, e)
		c.keep(e)
	}
	if c.earlier.count == 0 || !reflect.DeepEqual(c.allEvents(), want) {
		t.Errorf("the events differ after %d were packed", c.earlier.count)
	}
	halt := record.Event{UID: 1, Kind: record.Halt}
	c.keep(halt)
	if c.endless = true; !reflect.DeepEqual(c.allEvents(), append(want[:keptOfEndless], halt)) {
		t.Error("a runaway tick does not keep just its first events and its halts")
	}
}
