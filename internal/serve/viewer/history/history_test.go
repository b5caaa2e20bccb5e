package history

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// randomRun has faults, halts of the tree, and gaps.
func randomRun(t *rapid.T) (h record.Header, ticks []record.Tick) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	xml, err := treegen.Draw(t, treegen.Options{Guards: true, PostScripts: true, Subtrees: true, Faults: true}).XML()
	must(err)
	p, err := project.Load([]string{"t.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"t.xml": {Data: []byte(xml)}}})
	must(err)
	s, err := sim.New(p, new(scenario.Scenario), sim.Options{})
	must(err)
	s.Instance().Set(treegen.Counter, 0)
	lost := 0
	for i := range 30 {
		for _, key := range treegen.Inputs {
			s.Instance().Set(key, rapid.IntRange(0, 1).Draw(t, key))
		}
		tick, _, _ := s.Step()
		if i > 0 && rapid.IntRange(0, 20).Draw(t, "lose") == 7 {
			lost++
			continue
		}
		tick.Lost, lost = lost, 0
		ticks = append(ticks, tick)
	}
	return s.Header(), ticks
}

// A replay works out, a tick at a time, what a History looks up.
type replay struct {
	board   map[string]any
	running map[int]bool
	masks   map[[2]int]Mask // by tick and UID
}

func (r *replay) add(t record.Tick) {
	maps.Copy(r.board, t.Set)
	maps.DeleteFunc(r.board, func(_ string, v any) bool { return v == nil })
	if t.Lost > 0 {
		clear(r.running)
	}
	for _, e := range t.Events {
		r.masks[[2]int{t.Number, e.UID}] |= map[string]Mask{record.Start: Started, record.Halt: Halt}[e.Kind] |
			map[spec.Status]Mask{spec.Running: Running, spec.Success: Success, spec.Failure: Failure, spec.Skipped: Skipped}[e.Status]
		if delete(r.running, e.UID); e.Status == spec.Running {
			r.running[e.UID] = true
		}
	}
	for uid := range r.running {
		r.masks[[2]int{t.Number, uid}] |= Running
	}
	for _, f := range t.Faults {
		r.masks[[2]int{t.Number, f.UID}] |= Fault
	}
}

func (r *replay) next(n, step, uid, first int, want Mask) int {
	for n += step; n >= 0 && n <= 31; n += step {
		if n >= first && r.masks[[2]int{n, uid}]&want != 0 {
			return n
		}
	}
	return 0
}

func TestAgreesWithAReplay(t *testing.T) {
	treegen.Check(t, 200, func(t *rapid.T) {
		header, ticks := randomRun(t)
		h := New(header, rapid.SampledFrom([]Window{{}, {Ticks: 17, Bytes: 1 << 30}}).Draw(t, "window"))
		for _, tick := range ticks {
			h.Add(tick)
		}
		same := func(what string, n int, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%s at tick %d:\n got %v\nwant %v", what, n, got, want)
			}
		}
		first, last := h.Range()
		r, x := replay{map[string]any{}, map[int]bool{}, map[[2]int]Mask{}}, why.New(header)
		for _, tick := range ticks {
			r.add(tick)
			x.Add(tick)
			n := tick.Number
			if n < first {
				continue
			}
			same("tick", n, h.Tick(n), tick)
			same("board", n, h.Board(n), r.board)
			same("running", n, h.Running(n), append([]int{}, slices.Sorted(maps.Keys(r.running))...))
			for uid := 1; uid <= len(header.Nodes) && h.Dropped() == 0; uid++ {
				same("why", n, h.Why(n, uid).Lines, x.Explain(uid).Lines)
			}
		}
		for uid := 1; uid <= len(header.Nodes); uid++ {
			each, thirds := make([]Mask, 30), make([]Mask, 10)
			for n := first; n <= last; n++ {
				each[n-1] = r.masks[[2]int{n, uid}]
				thirds[(n-1)/3] |= each[n-1]
			}
			same("lane", 0, h.Lanes(1, 30, 30, []int{uid})[0], each)
			same("coarse lane", 0, h.Lanes(1, 30, 10, []int{uid})[0], thirds)
			same("stretched lane", last, h.Lanes(last, last, 2, []int{uid})[0], []Mask{each[last-1], each[last-1]})
			for n := range 32 {
				same("next halt", n, h.Stepper(uid, Halts).Next(n, true), r.next(n, 1, uid, first, Halt))
				same("previous failure", n, h.Stepper(uid, Failures).Next(n, false), r.next(n, -1, uid, first, Failure|Fault))
			}
		}
	})
}

func TestWindowBoundsLargeEntries(t *testing.T) {
	h := New(record.Header{}, Window{Ticks: 1000, Bytes: 100_000})
	h.Add(record.Tick{Number: 1, Set: map[string]any{"early": 1}})
	for n := 2; n <= 500; n++ {
		h.Add(record.Tick{Number: n, Set: map[string]any{"scan": strings.Repeat("x", 10_000)}})
	}
	first, last := h.Range()
	if last != 500 || first < 491 || len(h.entries["scan"]) > 10 {
		t.Errorf("it holds ticks %d to %d and %d writes", first, last, len(h.entries["scan"]))
	}
	if h.Board(500)["early"] != 1 {
		t.Error("an entry left with the tick that wrote it")
	}
}
