package trace_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/trace"
)

// The ticks repeat their entries, and the gap before tick 4 makes the Reader look ahead.
func TestTicksAreTheCallersOwn(t *testing.T) {
	text, numbers := `{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"A"}]}`+"\n", []int{1, 2, 4, 5}
	for _, n := range numbers {
		text += fmt.Sprintf(`{"tick":%d,"time":0,"status":"SUCCESS","set":{"a":[1]},`+
			`"events":[{"uid":1,"event":"start","status":"SUCCESS","values":{"a":[1]},"took":%[1]d}]}`+"\n", n)
	}
	r, err := trace.NewReader(strings.NewReader(text), "t")
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range numbers {
		tick, err := r.Next()
		if err != nil || tick.Damaged != (n == 4) || tick.Events[0].Took != time.Duration(n)*time.Second {
			t.Fatalf("tick %d is %+v, %v", n, tick, err)
		}
		for _, entries := range []map[string]any{tick.Set, tick.Events[0].Values} {
			list := entries["a"].([]any)
			if list[0] != 1 {
				t.Errorf("tick %d has %v, which was written to an earlier one", n, list)
			}
			list[0] = 2
		}
	}
}
