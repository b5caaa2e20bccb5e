package verify_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
)

func parseYAML(t interface{ Fatal(...any) }, text string) *scenario.Scenario {
	sc, err := scenario.Parse("world.yaml", []byte(text))
	if err != nil {
		t.Fatal(err, text)
	}
	return sc
}

func throughYAML(t interface{ Fatal(...any) }, sc *scenario.Scenario) *scenario.Scenario {
	var text bytes.Buffer
	if err := sc.Write(&text); err != nil {
		t.Fatal(err)
	}
	return parseYAML(t, text.String())
}

// answer checks a scenario's first property, or none, and returns all that is said of it.
func answer(ctx context.Context, tb testing.TB, node, yaml string, o verify.Options) string {
	sc := throughYAML(tb, parseYAML(tb, yaml))
	var property *scenario.Property
	if len(sc.Properties) > 0 {
		property = &sc.Properties[0]
	}
	result, err := verify.Check(ctx, loadXML(tb, `<root BTCPP_format="4"><BehaviorTree ID="Main">`+node+`</BehaviorTree></root>`), sc, property, o)
	if err != nil {
		return err.Error()
	}
	text := result.Headline()
	for _, finding := range result.Findings() {
		text += "\n" + finding.Text
	}
	return text
}

func TestAnswers(t *testing.T) {
	const unsafe = "properties: [{never: 'running(Move) && !holds(IsSafe)'}]"
	for _, c := range []struct{ name, node, yaml, want string }{
		{"a Sequence does not look again", `<Sequence><IsSafe/><Move/></Sequence>`, unsafe, "Violated: never running(Move) && !holds(IsSafe), by a run of 2 ticks"},
		{"a ReactiveSequence does", `<ReactiveSequence><IsSafe/><Move/></ReactiveSequence>`, unsafe, "Holds: never running(Move) && !holds(IsSafe) (all 2 states)"},
		{"a pinned condition", `<Sequence><IsSafe/><Move/></Sequence>`, "leaves: {IsSafe: SUCCESS}\n" + unsafe, "Holds"},
		{"one fact for one type and ports", `<Sequence><Condition ID="At" x="1"/><Inverter><At x="1"/></Inverter><Move/></Sequence>`, "", "Move::5 can never be ticked"},
		{"other ports, another fact", `<Sequence><Condition ID="At" x="1"/><Inverter><Condition ID="At" x="2"/></Inverter><Move/></Sequence>`, "", "Holds"},
		{"mocks are not facts", `<Sequence><At/><Inverter><At/></Inverter><Move/></Sequence>`, "", "Holds"},
		{
			"a fact lasts through a retry in the same tick", `<RecoveryNode><Condition ID="Ok"/><AlwaysSuccess/></RecoveryNode>`,
			"properties: [{never: failed(Ok) && succeeded(Ok)}]", "Holds",
		},
		{
			"a Timeout bounds a run", `<Timeout msec="300"><Move/></Timeout>`,
			"properties: [{when: started(Move), then: '!running(Move)', within: 3}]", "Holds",
		},
		{
			"but no more tightly", `<Timeout msec="300"><Move/></Timeout>`,
			"properties: [{when: started(Move), then: '!running(Move)', within: 2}]", "by a run of 3 ticks",
		},
		{
			"a pinned mock takes its time", `<Sequence><Move/><Dock/></Sequence>`,
			"period: 1s\nleaves: {Move: [FAILURE, {status: SUCCESS, after: 2s}]}\nproperties: [{reachable: started(Dock)}]", "in 4 ticks at the least",
		},
		{
			"entries take their values", `<Move _skipIf="battery &lt; 20"/>`,
			"values: {battery: [80, 10]}\nproperties: [{never: running(Move) && battery < 20}]", "by a run of 2 ticks",
		},
		{
			"_haltFirst halts only for a mock that will run", `<ReactiveFallback _haltFirst="true"><Flee/><Move/></ReactiveFallback>`,
			"properties: [{never: halted(Move) && failed(Flee)}]", "Holds",
		},
		{
			"a RateController that is not reset waits after a slow failure",
			`<WhileDoElse><RateController hz="2"><Plan/></RateController><AlwaysSuccess/><Sleep msec="900"/></WhileDoElse>`,
			"leaves: {Plan: {status: FAILURE, after: 100ms}}\nproperties: [{reachable: started(Plan) && running(Sleep)}]", "in 6 ticks at the least",
		},
		{
			"a RateController remembers its period past a guard's result",
			`<PipelineSequence><RateController hz="1" _successIf="n == 1"><Plan/></RateController><Script code="n += n &lt; 2"/><Follow/></PipelineSequence>`,
			"blackboard: {n: 0}\nleaves: {Plan: SUCCESS, Follow: [SUCCESS, RUNNING]}\nproperties: [{never: running(RateController)}]", "by a run of 3 ticks",
		},
		{"a guard that always gives the result", `<Sequence><Move _skipIf="true"/><Dock/></Sequence>`, "", "Move::2 can never be ticked"},
		{"the root's guard does", `<Move _successIf="true"/>`, "", "Move::1 can never be ticked"},
		{"many retries", `<RecoveryNode number_of_retries="240"><Move/><Fix/></RecoveryNode>`, "", "(all 482 states)"},
		{
			"an entry that only a mock writes", `<Move/>`,
			"leaves: {Move: {script: 'moved := 1'}}\nproperties: [{always: moved == 1}]", "Holds",
		},
		{"what is not reachable", `<Sequence><AlwaysFailure/><Move/></Sequence>`, "properties: [{reachable: ticked(Move)}]", "No run reaches it"},
		{"a counter has no end", `<Script code="n += 1"/>`, "blackboard: {n: 0}\nproperties: [{always: n > 0}]", "Unknown: always n > 0. No answer yet; the budget of 500 states ran out"},
		{"a fault", `<Sequence><Move/><Script code="n += 1"/></Sequence>`, "", `entry "n" is not set`},
		{"a fault is no proof", `<Sequence><Script code="n += 1"/><Move/></Sequence>`, "properties: [{never: running(Move)}]", "Not proved"},
		{
			"a catch that a fault's halt ticks is not the catch after a failure",
			`<TryCatch catch_on_halt="true"><ForceFailure _onFailure="x := (y ? 0 : unset); y := 0"><Sleep msec="100"/></ForceFailure><Stop/></TryCatch>`,
			"blackboard: {x: 0}\nvalues: {y: [1, 0]}\nproperties: [{never: x == 1}]", "Not proved",
		},
		{"an endless root", `<Repeat num_cycles="-1"><ForceSuccess><Move/></ForceSuccess></Repeat>`, "", "tree.xml:1: Repeat::1 can never finish"},
		{
			"a trap", `<Fallback><Move/><KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure></Fallback>`,
			"", "can never finish from 1 state; the nearest is 1 tick away",
		},
		{"a tick without end", `<RecoveryNode number_of_retries="2000000000"><AlwaysFailure/><AlwaysSuccess/></RecoveryNode>`, "", "does not seem to end"},
		{"one of guards alone", `<RecoveryNode number_of_retries="2000000000"><A _failureIf="true"/><B _successIf="true"/></RecoveryNode>`, "", "does not seem to end"},

		{"a misspelt node", `<Move/>`, "properties: [{never: running(Mvoe)}]", `world.yaml:1:22: running(Mvoe): no node of the tree has that path, name or type; did you mean "Move"?`},
		{"a misspelt question", `<Move/>`, "properties: [{never: runnign(Move)}]", `did you mean "running"?`},
		{"a misspelt entry", `<Move to="{goal}"/>`, "properties: [{never: gaol == 1}]", `did you mean "goal"?`},
		{"a misspelt entry with values", `<Move to="{goal}"/>`, "values: {gaol: [1]}", `did you mean "goal"?`},
		{"an unset entry", `<Move to="{goal}"/>`, "properties: [{never: ticked(Move) && goal}]", `entry "goal" is not set, at » in "ticked(Move) && »goal"`},
		{"an assignment", `<Move to="{goal}"/>`, "properties: [{never: goal = 1}]", "compare with =="},
		{"a bare node", `<Move/>`, "properties: [{never: Move}]", "Move is a node"},
		{"two facts", `<Sequence><At x="1"/><At x="2"/></Sequence>`, "properties: [{always: holds(At)}]", "is ambiguous"},
		{"a built-in is no fact", `<AlwaysSuccess/>`, "properties: [{always: holds(AlwaysSuccess)}]", "is no mock"},
		{"a list is no fact", `<Ok/>`, "leaves: {Ok: [SUCCESS, FAILURE]}\nproperties: [{always: holds(Ok)}]", "a result per call"},
	} {
		if got := answer(t.Context(), t, c.node, c.yaml, verify.Options{MaxStates: 500}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant it to hold %q", c.name, got, c.want)
		}
	}
}

// In each tree two runs come to A with the engine in one state, and only the later one goes on to the goal.
func TestRunsThatOnlyLookAlikeAreNotMerged(t *testing.T) {
	const (
		ok       = `<Condition ID="Ok"/>`
		readOk   = `<ForceSuccess>` + ok + `</ForceSuccess>`
		forgetN  = `<Sequence><Script code="n := 0"/><A/></Sequence>`
		toGoal   = "properties: [{reachable: ticked(Goal)}]"
		wontTick = `<AlwaysSuccess _skipIf="true"/>`
	)
	for _, c := range []struct{ differIn, node, yaml string }{
		{
			"what a child returned",
			`<ReactiveSequence><AlwaysSuccess _skipIf="n"/><IfThenElse>` + forgetN + wontTick + `</IfThenElse></ReactiveSequence>`,
			"values: {n: [1, 0]}\nproperties: [{reachable: succeeded(ReactiveSequence)}]",
		},
		{
			"an input that has been overwritten",
			`<Sequence><Parallel success_count="{n}">` + forgetN + `<AlwaysFailure/></Parallel><Goal/></Sequence>`, "values: {n: [2, 1]}\n" + toGoal,
		},
		{
			"a Nav2 node's input",
			`<RecoveryNode number_of_retries="{n}">` + forgetN + `<Goal/></RecoveryNode>`, "values: {n: [0, 1]}\n" + toGoal,
		},
		{"a fact that is read again", `<Sequence>` + readOk + `<A/><Fallback>` + ok + `<Goal/></Fallback></Sequence>`, toGoal},
		{
			"a fact that a retry reads again",
			`<RecoveryNode><Sequence><ForceSuccess><Fallback>` + ok + `<Goal _skipIf="!n"/></Fallback></ForceSuccess><A/></Sequence><Script code="n := 1"/></RecoveryNode>`,
			"blackboard: {n: 0}\n" + toGoal,
		},
		{
			"a fact that a halt reads again",
			`<Sequence>` + readOk + `<Parallel success_count="1"><TryCatch catch_on_halt="true"><Sleep msec="100"/><Fallback>` + ok +
				`<Goal/></Fallback></TryCatch><A/></Parallel></Sequence>`, toGoal,
		},
		{"a fact that the property reads", `<Sequence>` + readOk + `<A/></Sequence>`, "properties: [{reachable: '!holds(Ok)'}]"},
		{"what the property has seen", `<Sequence><ForceSuccess><B/></ForceSuccess><A/></Sequence>`, "properties: [{reachable: failed(B) && failed(A)}]"},
	} {
		if got := answer(t.Context(), t, c.node, c.yaml, verify.Options{}); !strings.Contains(got, "in 1 tick at the least") {
			t.Errorf("runs that differ in %s: %s", c.differIn, got)
		}
	}
}

func TestAnIncompleteSearchNeverHolds(t *testing.T) {
	const counter, yaml = `<Script code="n += 1"/>`, "blackboard: {n: 0}"
	ctx, cancel := context.WithCancel(t.Context())
	interrupt := verify.Options{Progress: func(s verify.Stats) {
		if s.States > 1000 {
			cancel()
		}
	}}
	if got := answer(ctx, t, counter, yaml, interrupt); !strings.HasPrefix(got, "Unknown: the search was interrupted, after 1") {
		t.Error(got)
	}
	if got := answer(t.Context(), t, counter, yaml, verify.Options{MaxMemory: 1 << 20}); !strings.HasPrefix(got, "Unknown: the budget of 1 MiB") {
		t.Error(got)
	}
}

// provePairs proves a tree whose first tick has over 2^pairs paths.
func provePairs(tb testing.TB, pairs int) {
	var node strings.Builder
	node.WriteString("<ReactiveSequence><IsSafe/><Sequence>")
	for i := range pairs {
		fmt.Fprintf(&node, `<Fallback><Condition ID="Ok" n="%d"/><Fix n="%[1]d"/></Fallback>`, i)
	}
	node.WriteString("<Move/></Sequence></ReactiveSequence>")
	got := answer(tb.Context(), tb, node.String(), "properties: [{never: running(Move) && !holds(IsSafe)}]", verify.Options{})
	if want := fmt.Sprintf("Holds: never running(Move) && !holds(IsSafe) (all %d states).", pairs+2); got != want {
		tb.Fatalf("got %s\nwant %s", got, want)
	}
}

func TestPathsThroughATickMerge(t *testing.T) { provePairs(t, 100) }

func BenchmarkPairs(b *testing.B) {
	for _, nodes := range []int{200, 2000, 20000} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			if testing.Short() && nodes > 2000 {
				b.Skip("it takes half a minute")
			}
			for b.Loop() {
				provePairs(b, nodes/3)
			}
		})
	}
}
