package session

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func one[T any](t *rapid.T, options ...T) T { return rapid.SampledFrom(options).Draw(t, "choice") }

// some joins a random part of the fields into a YAML mapping.
func some(t *rapid.T, fields ...string) string {
	return "{" + strings.Join(slices.DeleteFunc(fields, func(string) bool { return rapid.Bool().Draw(t, "without") }), ", ") + "}"
}

// drawTree has the nodes and the entry that drawFields names, and a script that faults in a halt if b is unset.
func drawTree(t *rapid.T) string {
	leaf := func(id string) bt.Node { return bt.InstantFunc(id, func(*bt.Context) bt.Status { return bt.Success }) }
	drawn := treegen.Draw(t, treegen.Options{
		MaxNodes: 10, Types: []bt.Node{leaf("Move"), leaf("Ok"), leaf("Look")},
		Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: true,
	})
	drawn.Root = bt.Sequence(drawn.Root).With("name", "drawn")
	xml, err := drawn.XML()
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(xml, `<Sequence name="drawn">`)
	body, after, _ := strings.Cut(rest, "</BehaviorTree>")
	return before + `<ReactiveSequence><ForceSuccess><TakeEvent name="ear" event="bell" payload="{heard}"/></ForceSuccess>
		<ParallelAll max_failures="3"><Ok _skipIf="a == 7"/>
		<DistanceController name="gate"><Move name="go" out="{c}" _onHalted="count := b"/></DistanceController>
		<RandomFallback name="dice"><TakeEvent name="door" event="knock"/><Look/></RandomFallback>
		<Sequence>` + body + "</ParallelAll></ReactiveSequence></BehaviorTree>" + after
}

func drawLeaves(t *rapid.T) string {
	result := func() string {
		return one(t, "RUNNING", "FAILURE", "[RUNNING, SUCCESS, FAILURE]", "{fails: 40%}", "{after: 100ms..400ms, fails: 0.3}",
			"[{after: 200ms, script: '@a := 1'}, RUNNING]")
	}
	return some(t, "Move: "+result(), "Ok: "+result(), `"*o*": `+result(), `"go::7": `+result(), "go: {after: 100ms, outputs: {out: 1}}")
}

func drawFields(t *rapid.T) []string {
	triggers := func() string {
		return "triggers: {" + one(t, "gate", "DistanceController") + ": " + one(t, "false", "[false, true, false]") + "}"
	}
	var changes []string
	for _, when := range []string{"1", "0s", "2", "100ms", "150ms", "3", "200ms", "6", "40"} {
		set := "set: " + some(t, one(t, "a: 0", `"@a": 1`), one(t, "b: 1", "b: null"), "late: 1")
		changes = append(changes, when+": "+some(t, set, "leaves: "+drawLeaves(t), triggers(), "send: {bell: 2}", one(t, "halt: true", "halt: true", "stop: true")))
	}
	return []string{
		"description: \"It moves.\\n# Really.\"", "seed: " + one(t, "1", "7"), one(t, "ticks: 3", "ticks: 50", "limit: 300ms"),
		"draws: {dice: [2, 1]}", "leaves: " + drawLeaves(t), triggers(), "at: " + some(t, changes...),
		"expect: " + some(t, "1: {status: RUNNING}", "2: {running: [go], fault: true}", "200ms: {blackboard: {a: 1}}", "30: {started: Ok}", "end: {status: RUNNING}"),
		"checks: [" + one(t, "{never: {halted: go}}", "{sometime: {failed: Ok}}, {always: {ticked: Ok}, to: 4}", "{count: {started: go}, at_most: 1}") + "]",
		"properties: [{always: a == 1}]",
	}
}

func TestASavedScenarioReplaysWhatWasShown(t *testing.T) {
	runs, dir, seen := 3000, t.TempDir(), map[string]int{}
	if testing.Short() {
		runs = 150
	}
	treegen.Check(t, runs, func(t *rapid.T) {
		tree := drawTree(t)
		base := "tree: tree.xml\nblackboard: " + one(t, "{a: 0, b: 1, c: 0, count: 0}", "{a: 1, b: 0, c: 1, count: 0}", "{b: 0, c: 0, count: 0}")
		own := "{extends: base.yaml, cases: {only: " + some(t, drawFields(t)...) + "}, " + some(t, drawFields(t)...)[1:]
		t.Log(tree, base, own)
		write(t, dir, "base.yaml", base)
		s := open(t, dir, tree, own)

		var shown []record.Tick
		for range rapid.IntRange(0, 30).Draw(t, "orders") {
			switch order := one(t, "step", "step", "step", "step", "step", "set", "set", "mock", "mock", "trigger", "send", "send", "load", "hasten"); order {
			case "step":
				tick, _ := s.Step()
				shown = append(shown, tick)
			case "set":
				s.Set(one(t, "a", "@a", "b", "c", "new: one", "<<"), one[any](t, int64(0), int64(1), int64(1), nil, 1.0, "007", "a\n# b", []any{true, map[string]any{"x": "~"}}))
			case "mock":
				must(t, s.Mock(one(t, s.run.mocks...), one(t, spec.Success, spec.Failure, spec.Running, spec.Idle)))
			case "trigger":
				must(t, s.Mock(6, one(t, spec.Success, spec.Failure, spec.Idle)))
			case "send":
				_ = s.Send(one(t, "bell", "bell", "knock", "bel"), one[any](t, "loud", "loud", nil)) // one that is refused must not be saved
			case "load":
				if rapid.Bool().Draw(t, "changed") {
					write(t, dir, "tree.xml", strings.Replace(tree, "</ParallelAll></ReactiveSequence></BehaviorTree>", "<Look/></ParallelAll></ReactiveSequence></BehaviorTree>", 1))
				}
				load(t, s)
				shown = nil
			case "hasten":
				s.Hasten()
			}
		}
		text := saved(t, s)
		if len(shown) == 0 || len(s.run.waiting()) > 0 {
			tick, _ := s.Step()
			shown = append(shown, tick)
		}
		sc, ticks := replay(t, text)
		if diff := cmp.Diff(shown, ticks); diff != "" {
			t.Fatalf("-shown +replayed:\n%s", diff)
		}
		if sc.Seed != s.world.base.Seed || len(sc.Draws) != len(s.world.base.Draws) {
			t.Fatal("the seed or the draws were lost")
		}
		if len(sc.Properties) != len(s.world.base.Properties) || !strings.HasSuffix(sc.Description, s.world.base.Description) {
			t.Fatal("the properties or the description were lost")
		}
		if kept := len(sc.Checks) + strings.Count(text[strings.Index(text+"# checks:", "# checks:"):], "- {"); kept != len(s.world.base.Checks) {
			t.Fatalf("%d of %d checks are there", kept, len(s.world.base.Checks))
		}

		for i, tick := range shown[:len(shown)-1] {
			for what, is := range map[string]bool{
				"a mended fault":    len(tick.Faults) > 0 && len(shown[i+1].Faults) == 0,
				"a fault in a halt": len(tick.Faults) > 0 && tick.Before > 0,
				"a draw":            len(tick.Draws) > 0,
				"an event of ours":  tick.Set["heard"] == "loud",
				"a new start":       len(tick.Faults) == 0 && tick.Status.IsFinished(),
			} {
				if is {
					seen[what]++
				}
			}
		}
		seen[fmt.Sprint("checks kept: ", len(sc.Checks) > 0)]++
	})
	if t.Log(seen); len(seen) != 7 {
		t.Errorf("the runs had only %v", seen)
	}
}
