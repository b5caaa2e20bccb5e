package mutation_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/run/mutation"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/show/timeline"
)

func mutate(t *testing.T, node, yaml string) *mutation.Report {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"tree.xml":  `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + node + `</BehaviorTree></root>`,
		"test.yaml": "tree: tree.xml\n" + yaml,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	tests, err := suite.Find([]string{folder})
	if err != nil {
		t.Fatal(err)
	}
	result := suite.Run(tests[0], suite.Options{})
	if result.Outcome() != suite.Passed {
		t.Fatal(result.FailureText(timeline.Options{}))
	}
	report, err := mutation.Run([]*suite.Result{result}, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func expect(t *testing.T, r *mutation.Report, edit string, want mutation.Verdict) {
	t.Helper()
	if i := slices.IndexFunc(r.Mutants, func(m mutation.Mutant) bool { return strings.Contains(m.Text, edit) }); i < 0 {
		t.Errorf("there is no edit %q, but\n%s", edit, r.Text())
	} else if m := r.Mutants[i]; m.Verdict != want {
		t.Errorf("%s: got verdict %d (%s), want %d", m.Text, m.Verdict, m.Why, want)
	}
}

// Each edit is missed in a world with no claim, and noticed by the claim that is about it.
func TestEachKindOfEdit(t *testing.T) {
	const (
		ends  = "expect: {end: {status: SUCCESS}}"
		fails = "expect: {end: {status: FAILURE}}"
		calls = `</BehaviorTree><BehaviorTree ID="Sub"><Move to="{to}"/>`
	)
	for _, c := range []struct{ edit, node, world, claim string }{
		{"becomes Sequence", `<ReactiveSequence><Ok/><Move/></ReactiveSequence>`, "ticks: 2\nleaves: {Ok: [SUCCESS, FAILURE], Move: RUNNING}", "expect: {2: {status: FAILURE, halted: ['Move::3']}}"},
		{"becomes ReactiveFallback", `<Fallback><Ok/><Move/></Fallback>`, "ticks: 2\nleaves: {Ok: FAILURE, Move: RUNNING}", "checks: {count: {ticked: Ok}, exactly: 1}"},
		{"becomes IfThenElse", `<WhileDoElse><Ok/><Move/><Stop/></WhileDoElse>`, "ticks: 2\nleaves: {Ok: [SUCCESS, FAILURE], Move: RUNNING}", ends},
		{"becomes Sequence", `<Mine><Ok/><Move/></Mine>`, "stand_in: {Mine: ReactiveSequence}\nticks: 2\nleaves: {Ok: [SUCCESS, FAILURE], Move: RUNNING}", fails},
		{"Move is dropped", `<Sequence><Ok/><Move/></Sequence>`, "leaves: {Move: SUCCESS}", "checks: {sometime: {succeeded: Move}}"},
		{"Ok becomes AlwaysSuccess", `<ReactiveSequence><Ok/><Move/></ReactiveSequence>`, "target: humble\nleaves: {Ok: FAILURE}", fails},
		{"Timeout is removed", `<Timeout msec="100"><Move/></Timeout>`, "leaves: {Move: {after: 1s}}", "checks: {sometime: {failed: Timeout}}"},
		{"changes places", `<Sequence><Open/><Enter/></Sequence>`, "", "checks: {in_order: [{started: Open}, {started: Enter}]}"},
		{"loses _failureIf", `<Move _failureIf="n &lt; 20"/>`, "blackboard: {n: 5}", fails},
		{"< becomes >=", `<Move _failureIf="n &lt; 20"/>`, "blackboard: {n: 5}", fails},
		{"20 becomes 21", `<ScriptCondition code="n &lt; 20"/>`, "blackboard: {n: 20}", fails},
		{"'attack' becomes 'attack_changed'", `<ScriptCondition code="side == 'attack'"/>`, "blackboard: {side: attack}", ends},
		{`"2" becomes "3"`, `<Repeat num_cycles="2"><Move/></Repeat>`, "", "checks: {count: {started: Move}, exactly: 2}"},
		{`"2" becomes "1"`, `<Parallel success_count="2"><A/><B/></Parallel>`, "leaves: {B: FAILURE}", fails},
		{`loses to="{goal}"`, `<SubTree ID="Sub" to="{goal}"/>` + calls, "blackboard: {goal: 1}", "checks: {sometime: {started: Move, with: {to: 1}}}"},
		{"loses _autoremap", `<SubTree ID="Sub" _autoremap="true"/>` + calls, "blackboard: {to: 1}", "checks: {sometime: {started: Move, with: {to: 1}}}"},
		{`becomes "{goal_changed}"`, `<Move to="{goal}"/>`, "blackboard: {goal: 1}", "checks: {sometime: {started: Move, with: {to: 1}}}"},
	} {
		t.Run(c.edit, func(t *testing.T) {
			expect(t, mutate(t, c.node, c.world), c.edit, mutation.Missed)
			expect(t, mutate(t, c.node, c.world+"\n"+c.claim), c.edit, mutation.Noticed)
		})
	}
}

func TestWhatIsNotKnownIsNotNoticed(t *testing.T) {
	expect(t, mutate(t, `<Sequence><Open/><Enter/></Sequence>`, "leaves: {'Open::2': SUCCESS}"), "changes places", mutation.Undecided)
	expect(t, mutate(t, `<Script code="n += 1" _successIf="n == 3"/>`, "blackboard: {n: 0}\nproperties: [{always: n >= 0}]"), "loses _successIf", mutation.Undecided)
	expect(t, mutate(t, `<Sleep msec="LONG"/>`, "enums: {LONG: 1}"), "LONG_changed", mutation.Invalid)
	expect(t, mutate(t, `<Fallback><Ok/><Move speed="1"/></Fallback>`, ""), "in speed", mutation.Unreached)
}

func TestAMutantThatLoopsForEverFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes millions of node ticks")
	}
	r := mutate(t, `<RecoveryNode number_of_retries="2000000000"><Inverter><AlwaysFailure/></Inverter><AlwaysSuccess/></RecoveryNode>`, "")
	expect(t, r, "Inverter is removed", mutation.Noticed)
}

func TestAnEditThatChangesNothingIsNotMissed(t *testing.T) {
	r := mutate(t, `<Sequence><Ok/><AlwaysSuccess/><Move _skipIf="n &lt; 0"/></Sequence>`, "blackboard: {n: 1}")
	expect(t, r, "AlwaysSuccess is dropped", mutation.Harmless)
	expect(t, r, "loses _skipIf", mutation.Missed) // another blackboard would show it
}
