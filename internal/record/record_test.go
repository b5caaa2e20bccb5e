package record_test

import (
	"encoding/json"
	"errors"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
)

type ring struct{ Next *ring }

type touchy struct{}

func (touchy) MarshalJSON() ([]byte, error) { panic("no") }

func TestAnyValueSerializes(t *testing.T) {
	loop := new(ring)
	loop.Next = loop
	for want, v := range map[string]any{
		`null`:                    nil,
		`"+Inf"`:                  math.Inf(1),
		`"1.5s"`:                  1500 * time.Millisecond,
		`18446744073709551615`:    uint64(math.MaxUint64),
		`[1,"NaN","-Inf"]`:        []float32{1, float32(math.NaN()), float32(math.Inf(-1))},
		`{"X":1,"y":2}`:           json.RawMessage(`{"y":2,"X":1}`),
		`{"Do":"<func()>","N":3}`: struct{ Do, N any }{func() {}, 3},
		`{"true":1}`:              map[bool]int{true: 1},
		`"(1+2i)"`:                1 + 2i,
		`"<chan int>"`:            make(chan int),
		`"<nil *int>"`:            (*int)(nil),
		`"lost"`:                  errors.New("lost"),
		`"::1"`:                   netip.IPv6Loopback(),
		`"<record_test.touchy>"`:  touchy{},
		`{"Next":{"Next":"<*record_test.ring>"}}`: loop,
	} {
		var line strings.Builder
		if err := (record.Tick{Set: map[string]any{"v": record.Plain(v)}}).Write(&line); err != nil {
			t.Errorf("%T: %v", v, err)
		}
		if !strings.HasSuffix(line.String(), `"events":[],"set":{"v":`+want+"}}\n") {
			t.Errorf("%T gave %s, want %s", v, &line, want)
		}
	}
}

func TestCollector(t *testing.T) {
	tree, err := bt.Compile(bt.Script("n += 0"))
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New()
	var ticks []record.Tick
	collector := record.Collect(in, func(tick record.Tick) { ticks = append(ticks, tick) })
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
	succeeded := []record.Event{{UID: 1, Kind: record.Start, Status: bt.Success}}
	want := []record.Tick{
		{Number: 1, Status: bt.Success, Events: succeeded, Set: map[string]any{"n": 1, "path": []any{"a"}}, Given: map[string]any{"n": 1, "path": []any{"a"}}},
		{Number: 2, Time: 1.14, Status: bt.Success, Events: succeeded, Set: map[string]any{"n": 1}},
	}
	if diff := cmp.Diff(want, ticks[:2]); diff != "" {
		t.Error(diff)
	}
	last := ticks[2]
	if n, listed := last.Set["n"]; !listed || n != nil || last.Status != bt.Failure || len(last.Faults) != 1 || last.Faults[0].UID != 1 {
		t.Errorf("the faulted tick is %+v", last)
	}
}
