package sim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadProject(xml string, target spec.Target) (*project.Project, error) {
	if !strings.Contains(xml, "<root") {
		xml = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`
	}
	return project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.For(target), FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
}

func load(xml, yaml string, o sim.Options) (*sim.Simulation, error) {
	sc, err := scenario.Parse("s.yaml", []byte(yaml))
	if err != nil {
		return nil, err
	}
	p, err := loadProject(xml, sc.Target)
	if err != nil {
		return nil, err
	}
	return sim.New(p, sc, o)
}

// story tells a run: the calls to mocks, with | between ticks.
func story(t *testing.T, s *sim.Simulation) (string, []sim.Mismatch) {
	t.Helper()
	var ticks []string
	mismatches, err := s.Run(func(tick record.Tick) error {
		ticks = append(ticks, strings.Join(mockCalls(s, tick), ", "))
		return nil
	})
	must(t, err)
	return strings.Join(ticks, " | "), mismatches
}

func TestMocks(t *testing.T) {
	const (
		one      = `<A name="a"/>`
		callsSub = `<root BTCPP_format="4"><BehaviorTree ID="Main"><SubTree ID="T" name="s"/></BehaviorTree>
			<BehaviorTree ID="T"><A name="a" out="{x}"/></BehaviorTree></root>`
	)
	for _, c := range []struct{ name, xml, yaml, want string }{
		{"succeeds unless told", one, ``, "start a SUCCESS"},
		{"path beats name", callsSub, `leaves: {a: SUCCESS, s/a: FAILURE}`, "start s/a FAILURE"},
		{"name beats type", callsSub, `leaves: {A: SUCCESS, a: FAILURE}`, "start s/a FAILURE"},
		{"type beats wildcard", callsSub, `leaves: {"s/*": SUCCESS, A: FAILURE}`, "start s/a FAILURE"},
		{"first wildcard wins", callsSub, `leaves: {"*": FAILURE, "s/*": SUCCESS}`, "start s/a FAILURE"},
		{"after counts from each start", one, `{ticks: 4, leaves: {A: {status: [FAILURE, SUCCESS], after: 100ms}}}`,
			"start a RUNNING | running a FAILURE | start a RUNNING | running a SUCCESS"},
		{"a halt starts after again", one, `{leaves: {A: {after: 100ms}}, at: {2: {halt: true}}}`,
			"start a RUNNING | halt a, start a RUNNING | running a SUCCESS"},
		{"at restarts the count", one, `{ticks: 3, leaves: {a: [FAILURE, SUCCESS]}, at: {3: {leaves: {"*": [FAILURE, SUCCESS]}}}}`,
			"start a FAILURE | start a SUCCESS | start a FAILURE"},
		{"times round up, and the later wins", one, `{leaves: {A: RUNNING}, at: {200ms: {leaves: {A: FAILURE}}, 0.15s: {leaves: {A: SUCCESS}}}}`,
			"start a RUNNING | running a RUNNING | running a FAILURE"},
		{"outputs and script apply at the end", callsSub,
			`{enums: {TEN: 10}, leaves: {A: {status: [RUNNING, SUCCESS], outputs: {out: 1}, script: "@y := x + TEN"}},
			  expect: {1: {blackboard: {s/x: null}}, 2: {blackboard: {s/x: 1, y: 11}}}}`,
			"start s/a RUNNING | running s/a SUCCESS"},
		{"a subtree's entry can be set", callsSub, `{blackboard: {s/x: 4}, leaves: {A: {script: "@y := x"}}, expect: {end: {blackboard: {y: 4}}}}`,
			"start s/a SUCCESS"},
		{"unknown decorator", `<Every km="1"><A name="a"/></Every>`, `{leaves: {A: FAILURE}, expect: {1: {status: FAILURE}}}`, "start a FAILURE"},
		{"stand-in keeps its name and the ports that fit", `<Vote success_count="1" colour="red"><A name="a"/><B/></Vote>`,
			`{stand_in: {Vote: Parallel}, expect: {1: {started: ["Vote::1"]}}}`, "start a SUCCESS"},
		{"a leaf called Hold", `<Hold name="a" item="cup"/>`, ``, "start a SUCCESS"},
		{"a Hysteresis with its own model", `<root BTCPP_format="4"><BehaviorTree ID="M"><Hysteresis name="a" value="1"/></BehaviorTree>
			<TreeNodesModel><Condition ID="Hysteresis"><input_port name="value"/></Condition></TreeNodesModel></root>`, ``, "start a SUCCESS"},
		{"the built-in Cooldown", `<Cooldown msec="500"><A name="a"/></Cooldown>`, `ticks: 2`, "start a SUCCESS | "},
		{"_haltFirst waits for a mock that will run", `<ReactiveFallback _haltFirst="true"><A name="a"/><B name="b"/></ReactiveFallback>`,
			`{ticks: 3, leaves: {A: [FAILURE, FAILURE, RUNNING], B: RUNNING}}`,
			"start a FAILURE, start b RUNNING | start a FAILURE, running b RUNNING | halt b, start a RUNNING"},
		{"a key for another tree", `<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M"><A name="a"/></BehaviorTree>
			<BehaviorTree ID="Other"><Vote><B/><C/></Vote></BehaviorTree></root>`, `leaves: {B: FAILURE, "C::3": FAILURE}`, "start a SUCCESS"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := load(c.xml, strings.ReplaceAll(c.yaml, "\t", " "), sim.Options{})
			must(t, err)
			if got, mismatches := story(t, s); got != c.want || len(mismatches) > 0 {
				t.Errorf("got  %s %v\nwant %s", got, mismatches, c.want)
			}
		})
	}
}

func TestMismatchesAreData(t *testing.T) {
	s, err := load(`<ReactiveSequence><Safe/><Safe/><Move/></ReactiveSequence>`, `
blackboard: {n: 1, text: "2", list: [1, a]}
leaves: {"Safe::2": [SUCCESS, FAILURE], Move: RUNNING}
expect:
  1: {status: running, started: [Move], running: [Move], blackboard: {n: true, text: 2, list: [1.0, a]}}
  100ms: {status: SUCCESS, started: [Safe, Move], halted: [Move], running: Move, not_ticked: [Move, Safe]}
  3: {status: SUCCESS}
  end: {blackboard: {n: 2, gone: 0, list: [1]}}
`, sim.Options{})
	must(t, err)
	_, got := story(t, s)
	want := []sim.Mismatch{
		{Tick: 2, Field: sim.Status, UID: 1, Expected: "return SUCCESS", Actual: "returned FAILURE"},
		{Tick: 2, Field: sim.Started, Key: "Move", UID: 4, Expected: "start", Actual: "was halted"},
		{Tick: 2, Field: sim.Running, Key: "Move", UID: 4, Expected: "be RUNNING", Actual: "was halted"},
		{Tick: 2, Field: sim.NotTicked, Key: "Safe", UID: 2, Expected: "get no tick", Actual: "started and returned FAILURE (Safe::2, one of 2 matches)"},
		{Tick: 2, Field: sim.Blackboard, Key: "n", Expected: "be 2", Actual: "is 1"},
		{Tick: 2, Field: sim.Blackboard, Key: "gone", Expected: "be 0", Actual: "is unset"},
		{Tick: 2, Field: sim.Blackboard, Key: "list", Expected: "be [1]", Actual: `is [1,"a"]`},
		{Tick: 3, Field: sim.Reached, Expected: "reach this tick", Actual: "ended after tick 2"},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(sim.Mismatch{}, "Pos")); diff != "" {
		t.Error(diff)
	}
}

func TestChangesBetweenSteps(t *testing.T) {
	s, err := load(`<A name="a"/>`, `leaves: {A: RUNNING}`, sim.Options{})
	must(t, err)
	_, _, err = s.Step()
	must(t, err)
	change := func(key string) error {
		return s.Change(scenario.Change{
			Set:    []scenario.Entry{{Key: scenario.Text{Text: key}, Value: 7}},
			Leaves: []scenario.Leaf{{Key: scenario.Text{Text: key}, Results: []scenario.Result{{Status: spec.Failure}}}},
		})
	}
	if change("nobody") == nil {
		t.Error("a key that matches nothing was accepted")
	}
	must(t, change("a"))
	tick, _, err := s.Step()
	must(t, err)
	if got := fmt.Sprint(mockCalls(s, tick), tick.Set); got != "[running a FAILURE] map[a:7]" {
		t.Errorf("got %s", got)
	}
}

func TestRealTypesAndBehaviorsShareAProject(t *testing.T) {
	p, err := loadProject(`<Fallback><A name="a"/><B name="b"/></Fallback>`, spec.NoTarget)
	must(t, err)
	for want, o := range map[string]sim.Options{
		"start a SUCCESS": {},
		"start b SUCCESS": {Types: map[string]*def.Node{"A": inside.Def(bt.ConditionFunc("A", func(*bt.Context) bool { return false }))}},
		"start a RUNNING | running a FAILURE, start b SUCCESS": {Behavior: func(c sim.Call) bt.Status {
			switch {
			case c.UID != 2:
				return c.Scripted()
			case c.Starting:
				return bt.Running
			}
			return bt.Failure
		}},
	} {
		s, err := sim.New(p, new(scenario.Scenario), o)
		must(t, err)
		if got, _ := story(t, s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEndlessTickIsAFault(t *testing.T) {
	if testing.Short() {
		t.Skip("the limit takes seconds to reach")
	}
	const retry = `<RecoveryNode number_of_retries="999999">`
	s, err := load(retry+retry+`<Try/><Fix/></RecoveryNode><Fix/></RecoveryNode>`, `leaves: {Try: FAILURE}`, sim.Options{})
	must(t, err)
	for range 2 {
		tick, _, err := s.Step()
		if _, ok := errors.AsType[*sim.Fault](err); !ok || !strings.Contains(err.Error(), "does not seem to end") || strings.Contains(err.Error(), "panic") {
			t.Fatalf("got %v", err)
		}
		if len(tick.Events) > 2000 || len(tick.Faults) != 1 {
			t.Errorf("the trace has %d events and the faults %v", len(tick.Events), tick.Faults)
		}
	}
}
