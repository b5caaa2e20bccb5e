package transition_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var anyTree = treegen.Options{Guards: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: true}

func randomRun(t *rapid.T, o treegen.Options) (h record.Header, ticks []record.Tick) {
	drawn := treegen.Draw(t, o)
	tree, err := drawn.Compile()
	must(t, err)
	xml, err := drawn.XML()
	must(t, err)
	t.Log(xml)
	in := tree.New(bt.WithSeed(1))
	in.Set(treegen.Counter, 0)
	collect.Ticks(in, func(tick record.Tick) { ticks = append(ticks, tick) })
	for n := range 12 {
		for _, key := range treegen.Inputs {
			in.Set(key, rapid.IntRange(0, 1).Draw(t, key))
		}
		if rapid.IntRange(0, 9).Draw(t, "halt") == 9 {
			_ = in.Halt() // a fault is in the trace
		}
		if now := time.Duration(n) * 100 * time.Millisecond; in.CleansUp() && n > 0 && ticks[n-1].Status != spec.Running && rapid.Bool().Draw(t, "cleanups only") {
			_ = inside.TickCleanups(in, now)
		} else {
			_, _ = in.TickAt(now)
		}
	}
	return record.NewHeader(inside.Outline(tree)), ticks
}

func TestChangesAgreeWithTheLeavesOfAnyRun(t *testing.T) {
	treegen.Check(t, 300, func(t *rapid.T) {
		h, ticks := randomRun(t, anyTree)
		d, stored, running := transition.NewDeriver(h), map[int]spec.Status{}, map[int]bool{}
		for _, tick := range ticks {
			for _, c := range d.Add(tick) {
				if stored[c.UID] == c.Status {
					t.Fatalf("tick %d: %+v is no change", tick.Number, c)
				}
				stored[c.UID] = c.Status
			}
			for _, e := range tick.Events {
				running[e.UID] = e.Status == spec.Running
			}
			for _, n := range h.Nodes {
				isLeaf := n.UID == len(h.Nodes) || h.Nodes[n.UID].Parent != n.UID
				if got := stored[n.UID]; (isLeaf || running[n.UID]) && running[n.UID] != (got == spec.Running) {
					t.Fatalf("after tick %d node %d is %v", tick.Number, n.UID, got)
				}
			}
		}
	})
}

// With these types every tick of a node either changes its status or leaves it RUNNING.
var plainTypes = []string{
	"Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "AsyncSequence", "SequenceWithMemory",
	"Parallel", "ParallelAll", "IfThenElse", "Switch2", "Inverter", "ForceSuccess", "Timeout", "Delay",
	"Repeat", "RetryUntilSuccessful", "KeepRunningUntilFailure", "Sleep", "ScriptCondition", "AlwaysSuccess",
}

func TestTicksComeBackFromTheirChanges(t *testing.T) {
	treegen.Check(t, 300, func(t *rapid.T) {
		h, ticks := randomRun(t, treegen.Options{Builtins: plainTypes, Subtrees: true})
		d, a := transition.NewDeriver(h), transition.NewAssembler(h)
		var want, got []string
		var assembled []record.Tick
		for _, tick := range ticks {
			changes := d.Add(tick)
			if len(changes) > 0 {
				want = append(want, spell(h, tick))
			}
			for _, c := range changes {
				assembled = append(assembled, a.Add(c)...)
			}
		}
		for _, tick := range append(assembled, a.Flush()...) {
			got = append(got, spell(h, tick))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAnyChangesGiveAValidTrace(t *testing.T) {
	treegen.Check(t, 300, func(t *rapid.T) {
		h, run := randomRun(t, anyTree)
		d, a := transition.NewDeriver(h), transition.NewAssembler(h)
		var ticks []record.Tick
		for _, tick := range run {
			for _, c := range d.Add(tick) {
				switch rapid.IntRange(0, 12).Draw(t, "damage") {
				case 9:
					continue
				case 10:
					c.UID = rapid.IntRange(0, len(h.Nodes)+1).Draw(t, "uid")
				case 11:
					c.Status, c.At = spec.Status(rapid.IntRange(0, 5).Draw(t, "status")), 0
				case 12:
					ticks = append(ticks, a.Flush()...)
				}
				ticks = append(ticks, a.Add(c)...)
			}
		}
		var file bytes.Buffer
		must(t, h.Write(&file))
		for _, tick := range slices.Concat(ticks, a.Flush()) {
			must(t, tick.Write(&file))
		}
		trace, err := record.NewReader(&file, "assembled", stock.BeforeSpecs)
		must(t, err)
		for x := why.New(h); ; {
			tick, err := trace.Next()
			if errors.Is(err, io.EOF) {
				return
			}
			must(t, err)
			x.Add(tick)
			for _, n := range h.Nodes {
				if x.Explain(n.UID).Text == "" {
					t.Fatalf("no answer for node %d in tick %d", n.UID, tick.Number)
				}
			}
		}
	})
}

func TestALogThatWasCutGivesOnlyTicksThatHappened(t *testing.T) {
	treegen.Check(t, 100, func(t *rapid.T) {
		h, ticks := randomRun(t, treegen.Options{Builtins: plainTypes, Subtrees: true})
		d := transition.NewDeriver(h)
		var changes []transition.Change
		for _, tick := range ticks {
			changes = append(changes, d.Add(tick)...)
		}
		read := func(changes []transition.Change, end func(*transition.Assembler) []record.Tick) (spelled []string) {
			a := transition.NewAssembler(h)
			var ticks []record.Tick
			for _, c := range changes {
				ticks = append(ticks, a.Add(c)...)
			}
			for _, tick := range append(ticks, end(a)...) {
				if tick.Before < len(tick.Events) { // a halt at the end has no tick to go with
					spelled = append(spelled, spell(h, tick))
				}
			}
			return spelled
		}
		end := func(isCut bool) func(*transition.Assembler) []record.Tick {
			return func(a *transition.Assembler) []record.Tick { ticks, _ := a.End(isCut); return ticks }
		}
		want := read(changes, (*transition.Assembler).Flush)
		if diff := cmp.Diff(want, read(changes, end(false))); diff != "" {
			t.Fatalf("a whole log lost a tick: %s", diff)
		}
		got := read(changes[:rapid.IntRange(0, len(changes)).Draw(t, "cut")], end(true))
		if len(got) > len(want) || !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("got %q, which does not begin %q", got, want)
		}
	})
}
