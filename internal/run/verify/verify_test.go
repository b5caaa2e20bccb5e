package verify_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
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
		{
			"the tick before keeps an entry in the state that nothing else reads", `<Script code="n += 1"/>`,
			"blackboard: {n: 0}\nproperties: [{never: previous(previous(n == 3))}]", "by a run of 5 ticks",
		},
		{
			"an assumption keeps a counter in the state", `<Script code="n += 1"/>`,
			"blackboard: {n: 0}\nassume: n < 40\nproperties: [{never: 'false'}]", "by tick 40 every run has broken n < 40",
		},
		{
			"an assumption keeps a status in the state", `<PipelineSequence><Plan/><Move/></PipelineSequence>`,
			"assume: '!(ticked(Plan) && !started(Plan))'\nproperties: [{never: 'false'}]", "every tick breaks an assumption",
		},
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
		{"an endless root", `<Repeat num_cycles="-1"><ForceSuccess><Move/></ForceSuccess></Repeat>`, "", "Holds: every node can be ticked, no run faults, and the root can always finish or come to its endless loop"},
		{"one that first gets ready", `<Sequence><Dock/><KeepRunningUntilFailure><ForceSuccess><Move/></ForceSuccess></KeepRunningUntilFailure></Sequence>`, "", "Holds"},
		{"what follows an endless loop", `<Sequence><Repeat num_cycles="-1"><AlwaysSuccess/></Repeat><Move/></Sequence>`, "", "Move::4 can never be ticked"},
		{"a root that waits for ever by mistake", `<WaitValueUpdate entry="goal"><Move/></WaitValueUpdate>`, "", "WaitValueUpdate::1 can never finish"},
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
		{"two facts", `<Sequence><At x="1"/><At x="2"/></Sequence>`, "properties: [{always: 'holds(\"A*\")'}]", "is ambiguous"},
		{"a built-in is no fact", `<AlwaysSuccess/>`, "properties: [{always: holds(AlwaysSuccess)}]", "is no mock"},
		{"a list is no fact", `<Ok/>`, "leaves: {Ok: [SUCCESS, FAILURE]}\nproperties: [{always: holds(Ok)}]", "a result per call"},
	} {
		if got := answer(t.Context(), t, c.node, c.yaml, verify.Options{MaxStates: 500}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant it to hold %q", c.name, got, c.want)
		}
	}
}

// Each answer depends on what nobody told the prover. A counterexample must also replay to what it claims.
func TestWhatNobodyToldUs(t *testing.T) {
	const (
		launch  = "properties: [{never: ticked(Launch)}]"
		doors   = `<Sequence><Condition ID="Shut" name="front"/><Fallback><Condition ID="Shut" name="rear"/><Launch/></Fallback></Sequence>`
		count   = `<Count int="{n}"/>`
		outputs = `</BehaviorTree><TreeNodesModel><Action ID="Count"><output_port name="int" type="int"/><output_port name="byte" type="uint8_t"/>
			<output_port name="real" type="double"/><output_port name="text" type="std::string"/><output_port name="flag" type="bool"/>
			<output_port name="any"/></Action><Action ID="Hidden"><output_port name="out" default="{n}"/></Action>
			<Decorator ID="Giver"><output_port name="out" type="int"/></Decorator></TreeNodesModel><BehaviorTree ID="Other"><AlwaysSuccess/>`
	)
	launchIf := func(port, test string) string {
		return `<Sequence><Count ` + port + `="{n}"/><ScriptCondition code="` + test + `"/><Launch/></Sequence>`
	}
	for _, c := range []struct{ name, node, yaml, want string }{
		{"a decorator may change the status", `<Sequence><My><AlwaysFailure/></My><Launch/></Sequence>`, launch, "My::2: {do: tick, status: SUCCESS}"},
		{"the report says how to narrow that", `<My><Launch/></My>`, launch, "stand_in: {My: Sequence}"},
		{"a stand-in does", `<Sequence><My><AlwaysFailure/></My><Launch/></Sequence>`, "stand_in: {My: Sequence}\n" + launch, "Holds"},
		{"and so does a pin", `<Sequence><My><AlwaysFailure/></My><Launch/></Sequence>`, "decisions: {My: {do: tick}}\n" + launch, "Holds"},
		{
			"it may tick its child again", `<Sequence><Script code="n := 0"/><My><Script code="n += n &lt; 3"/></My><ScriptCondition code="n == 3"/><Launch/></Sequence>`,
			launch, "{do: [tick, tick, tick]}",
		},
		{"it may halt it and go on", `<My><Move/></My>`, "properties: [{never: halted(Move) && running(My) && !running(Move)}]", "{do: [tick, halt]}"},
		{"it leaves no orphan", `<My><Move/></My>`, "properties: [{never: running(Move) && !running(My)}]", "Holds"},
		{"it may never stop counting", `<My><Script code="n += 1"/></My>`, "blackboard: {n: 0}\nproperties: [{never: n < 0}]", "an unknown node ticked its children 1000 times"},
		{"it may write its outputs", `<Giver out="{n}"><Launch _skipIf="n != 5"/></Giver>`, "blackboard: {n: 0}\n" + launch, "{outputs: {out: 5}}, tick"},

		{"names tell conditions apart", doors, launch, "Violated"},
		{"holds of a type makes them one", doors, "properties: [{never: ticked(Launch) && holds(Shut)}]", "all nodes of each are one fact, whatever their names and ports: Shut"},
		{"holds of a name does not", doors, "properties: [{never: ticked(Launch) && holds(front)}]", "Violated"},
		{
			"a write changes the question",
			`<Sequence><Script code="goal := 1"/><Condition ID="At" x="{goal}"/><Script code="goal := 2"/><Fallback><Condition ID="At" x="{goal}"/><Launch/></Fallback></Sequence>`,
			launch, "Violated",
		},

		{"any whole number", launchIf("int", "n > 41 &amp;&amp; n &lt; 43"), launch, "outputs: {int: 42}"},
		{"but no other", launchIf("int", "n > 41 &amp;&amp; n &lt; 42"), launch, "Holds"},
		{"within its type", launchIf("byte", "n &lt; 0 || n > 255"), launch, "Holds"},
		{"any real", launchIf("real", "n > 41 &amp;&amp; n &lt; 42"), launch, "outputs: {real: 41.5}"},
		{"also one that is nearly equal", launchIf("real", "n == 1 &amp;&amp; n > 1"), launch, "outputs: {real: 1.0000"},
		{"and NaN", launchIf("real", "n &lt; 1 &amp;&amp; n > 2"), launch, "outputs: {real: .nan}"},
		{"any text", launchIf("text", "n > 'a' &amp;&amp; n &lt; 'b'"), launch, "outputs: {text: a_}"},
		{"either truth", launchIf("flag", "n + n == 2"), launch, "outputs: {flag: true}"},
		{"no type", launchIf("any", "n == 'go'"), launch, "outputs: {any: go}"},
		{"through a copy", `<Sequence>` + count + `<SetBlackboard output_key="m" value="{n}"/><Launch _skipIf="m != -9"/></Sequence>`, launch, "outputs: {int: -9}"},
		{"to a Switch", `<Sequence>` + count + `<Switch2 variable="{n}" case_1="3" case_2="8"><A/><Launch/><B/></Switch2></Sequence>`, launch, "outputs: {int: 8}"},
		{"to the property", count, "blackboard: {n: 0}\nproperties: [{never: n == 77}]", "feedback: {int: 77}"},
		{
			"in a halt", `<Sequence><Parallel success_count="1">` + count + `<Script code="n := 0"/></Parallel><Launch _skipIf="n == 0"/></Sequence>`,
			launch, "if_halted: {int: 1}",
		},
		{"a write is seen", `<Sequence>` + count + `<WasEntryUpdated entry="n"/><Launch/></Sequence>`, launch, "Violated"},
		{"a failure need not write", `<Fallback>` + count + `<Launch _skipIf="n == 0"/></Fallback>`, "", `entry "n" is not set`},
		{"arithmetic is a gap", launchIf("int", "n * 3 == 51"), launch, `may write any value to "n", and ScriptCondition (tree.xml:1) does more with it`},
		{"a gap is no proof that nothing is reachable", launchIf("int", "n * 3 == 51"), "properties: [{reachable: ticked(Launch)}]", "Unknown"},
		{"nor that a node is dead", launchIf("int", "n * 3 == 51"), "", "Unknown"},
		{"values close it", launchIf("int", "n * 3 == 51"), "values: {n: [1, 16]}\n" + launch, "Holds"},
		{"a sum that nothing reads is none", `<Count int="{n}" _onSuccess="total += n"/>`, "blackboard: {total: 0}", "Holds"},
		{"an output by default is one", `<Sequence><Hidden/><Launch _skipIf="n == 0"/></Sequence>`, "blackboard: {n: 0}\n" + launch, "Unknown"},
		{"a port without a model is named", `<Sequence><Get x="{n}"/><Launch _skipIf="n == 0"/></Sequence>`, "blackboard: {n: 0}\n" + launch, "only read entries that the tree depends on: Get"},
	} {
		sc := parseYAML(t, "main: Main\n"+c.yaml)
		var property *scenario.Property
		if len(sc.Properties) > 0 {
			property = &sc.Properties[0]
		}
		result, err := verify.Check(t.Context(), loadXML(t, `<root BTCPP_format="4"><BehaviorTree ID="Main">`+c.node+outputs+`</BehaviorTree></root>`), sc, property, verify.Options{})
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got := verify.Report(result); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant it to hold %q", c.name, got, c.want)
		}
		if result.Run != nil && strings.HasSuffix(c.yaml, launch) {
			result.Run.Scenario = throughYAML(t, result.Run.Scenario)
			header, ticks, err := result.Run.Replay()
			if err != nil || !slices.ContainsFunc(ticks[len(ticks)-1].Events, func(e record.Event) bool {
				return header.Nodes[e.UID-1].Type == "Launch" && e.Kind == record.Start
			}) {
				t.Errorf("%s: the replay does not launch: %v", c.name, err)
			}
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
	const counter, yaml = `<Script code="n += 1" _skipIf="n == -1"/>`, "blackboard: {n: 0}"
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
