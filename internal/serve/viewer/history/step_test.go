package history

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The UIDs of shift's leaves.
const (
	isLow = iota + 2
	isOpen
	isBlocked
	grip
	drive
)

// shift is a long run in which few things go wrong. No model describes IsBlocked, Grip or Drive.
func shift(ticks int) *History {
	header := record.Header{Nodes: []record.Node{{UID: 1, Type: "Parallel", Name: "top"}}}
	for i, name := range []string{"IsLow", "IsOpen", "IsBlocked", "Grip", "Drive"} {
		header.Nodes = append(header.Nodes, record.Node{UID: i + 2, Parent: 1, Type: name, Name: name, Custom: true})
	}
	header.Nodes[isLow-1].Category, header.Nodes[isOpen-1].Category = "Condition", "Condition"
	h := New(header, Window{})
	for n := 1; n <= ticks; n++ {
		gives := func(uid int, succeeds bool) record.Event {
			return record.Event{UID: uid, Kind: record.Start, Status: map[bool]spec.Status{true: spec.Success, false: spec.Failure}[succeeds]}
		}
		t := record.Tick{Number: n, Status: spec.Running, Set: map[string]any{"n": n}, Events: []record.Event{
			gives(isLow, n >= 400 && n < 420), gives(isOpen, n%2 == 0), gives(isBlocked, n%3 == 0), gives(grip, n < 300 || n > 302),
			{UID: drive, Kind: record.Running, Status: spec.Running}, {UID: 1, Kind: record.Running, Status: spec.Running},
		}}
		switch driving := &t.Events[4]; n {
		case 100, 101:
			driving.Status = spec.Failure
		case 200:
			driving.Kind, driving.Status = record.Guard, spec.Failure
		case 500:
			t.Overran = 0.1
		case 600:
			driving.Kind, driving.Status, t.Faults = record.Halt, spec.Idle, []record.Fault{{UID: grip}}
		}
		h.Add(t)
	}
	return h
}

func TestStepsPassOverConditions(t *testing.T) {
	h := shift(1000)
	for _, c := range []struct {
		uid  int
		kind Kind
		want []int
	}{
		{0, Failures, []int{100, 101, 300, 600}}, {drive, Failures, []int{100, 101, 200}}, {grip, Failures, []int{300, 301, 302, 600}},
		{0, Faults, []int{600}}, {drive, Faults, nil}, {0, Overruns, []int{500}}, {drive, Overruns, []int{500}}, {0, Halts, []int{600}},
	} {
		s := h.Stepper(c.uid, c.kind)
		for n := range 1002 {
			var before, after int
			for _, stop := range c.want {
				if stop < n {
					before = stop
				} else if stop > n && after == 0 {
					after = stop
				}
			}
			if got := [2]int{s.Next(n, false), s.Next(n, true)}; got != [2]int{before, after} {
				t.Fatalf("%s of node %d around tick %d: got %v, want %d and %d", c.kind, c.uid, n, got, before, after)
			}
		}
	}
	if diff := cmp.Diff([]int{isBlocked}, h.Stepper(0, Failures).PassedOver); diff != "" {
		t.Error(diff)
	}
}

func TestRareListsTheMostTellingFirst(t *testing.T) {
	h := shift(1000)
	var got []string
	for _, r := range h.Rare() {
		got = append(got, fmt.Sprint(r.What, " ", r.UID, " ", r.Ticks))
	}
	want := []string{"fault 5 [600]", "failure 6 [100]", "overrun 0 [500]", "success 2 [400]", "failure 5 [300]", "halt 6 [600]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSearchAgreesWithFollowingFromTheStart(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	header := shift(0).header
	h, ticks := New(header, Window{}), []record.Tick{}
	for n := 1; len(ticks) < 2*blockTicks+100; n++ {
		tick := record.Tick{Number: n}
		if random.IntN(500) == 0 {
			tick.Number, tick.Lost, n = n+2, 2, n+2
		}
		if random.IntN(5) == 0 {
			tick.Set = map[string]any{"x": random.IntN(40)}
		}
		if random.IntN(3) == 0 {
			tick.Events = []record.Event{{UID: drive, Kind: record.Start, Status: statuses[1+random.IntN(3)]}}
		}
		if tick.Lost > 0 {
			tick.Set = map[string]any{"x": 1}
		}
		h.Add(tick)
		ticks = append(ticks, tick)
	}
	for _, code := range []string{"x == 7 && running(Drive)", "previous(previous(x == 3)) && x == 4", "holds(Drive) && x == 9", "x == 99"} {
		f := query.Follow(header, []string{"x"})
		e := f.Compile(query.Text{Code: code, Role: "an expression"}, new(source.List))
		verdicts := make([]verdict, len(ticks))
		for i, tick := range ticks {
			f.Step(tick, nil)
			verdicts[i].holds, verdicts[i].unknown = e.Eval()
		}
		for range 4 {
			start, step := random.IntN(len(ticks)), 1-2*random.IntN(2)
			var want Finding
			for i := start; i >= 0 && i < len(ticks) && want.Tick == 0; i += step {
				if i != start {
					want.Lost += ticks[max(i, i-step)].Lost
				}
				if verdicts[i].holds {
					want.Tick = ticks[i].Number
				} else if verdicts[i].unknown != nil {
					if want.Unknown++; want.Unknown == 1 {
						want.FirstUnknown, want.Reason = ticks[i].Number, verdicts[i].unknown.Error()
					}
				}
			}
			if got, err := h.Search(t.Context(), code, nil, ticks[start].Number, step > 0); err != nil || got != want {
				t.Fatalf("%s from tick %d by %d:\n got %+v, %v\nwant %+v", code, ticks[start].Number, step, got, err, want)
			}
		}
	}
}

func TestAStoppedSearchSaysWhereToGoOn(t *testing.T) {
	h := shift(blockTicks + 10)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, _ := h.Search(ctx, "n < 0", nil, 1, true); got != (Finding{GoesOn: blockTicks + 1}) {
		t.Errorf("forwards: %+v", got)
	}
	if got, _ := h.Search(ctx, "n < 0", nil, blockTicks+10, false); got != (Finding{GoesOn: 10}) {
		t.Errorf("backwards: %+v", got)
	}
	if _, err := h.Search(ctx, "running(Drve)", nil, 1, true); !strings.Contains(fmt.Sprint(err), `did you mean "Drive"?`) {
		t.Errorf("a typo: %v", err)
	}
}

func TestASnapshotAndItsOriginGoOnApart(t *testing.T) {
	h := shift(20)
	h.window = Window{Ticks: 24, Bytes: 1 << 20}
	s := h.Snapshot()
	for n := 21; n < 40; n++ {
		h.Add(record.Tick{Number: n, Set: map[string]any{"n": "origin"}, Events: []record.Event{{UID: grip, Kind: record.Halt}}})
	}
	s.Add(record.Tick{Number: 21, Set: map[string]any{"n": "snapshot"}})
	got := []any{s.Tick(1).Number, s.Board(21)["n"], s.Stepper(0, Halts).Next(0, true), h.Board(21)["n"], h.Stepper(0, Halts).Next(0, true)}
	if diff := cmp.Diff([]any{1, "snapshot", 0, "origin", 21}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkMillionTicks(b *testing.B) {
	h := shift(1_000_000)
	for name, ask := range map[string]func(){
		"failure of any action": func() { h.Stepper(0, Failures).Next(700, true) },
		"rare":                  func() { h.Rare() },
		"expression":            func() { _, _ = h.Search(b.Context(), "n < 0 && running(Drive)", nil, 1, true) },
		"expression not known":  func() { _, _ = h.Search(b.Context(), "unset > 0", []string{"unset"}, 1, true) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ask()
			}
		})
	}
}
