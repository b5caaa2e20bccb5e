package verify_test

import (
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestAProofTriesAllThatHasAChance(t *testing.T) {
	const ranged = "period: 1s\nleaves: {Move: {after: 2s..4s}}\n"
	for _, c := range []struct{ name, node, yaml, want string }{
		{"a rare failure", `<Move/>`, "leaves: {Move: {fails: 1e-9}}\nproperties: [{never: failed(Move)}]", "by a run of 1 tick"},
		{"a rare success", `<Move/>`, "leaves: {Move: {fails: 0.999999}}\nproperties: [{never: succeeded(Move)}]", "by a run of 1 tick"},
		{"a sure failure", `<Move/>`, "leaves: {Move: {fails: 1}}\nproperties: [{never: succeeded(Move)}]", "Holds"},
		{"no other status", `<Move/>`, "leaves: {Move: {fails: 0.5}}\nproperties: [{never: running(Move)}]", "Holds"},
		{"the shortest time", `<Move/>`, ranged + "properties: [{reachable: succeeded(Move)}]", "in 3 ticks at the least"},
		{"the longest time", `<Move/>`, ranged + "properties: [{when: started(Move), then: succeeded(Move), within: 3}]", "by a run of 4 ticks"},
		{"and no longer", `<Move/>`, ranged + "properties: [{when: started(Move), then: succeeded(Move), within: 4}]", "Holds"},
		{
			"a time in between", `<Parallel success_count="2"><Move/><Sleep msec="3000"/></Parallel>`,
			ranged + "properties: [{never: succeeded(Move) && succeeded(Sleep)}]", "by a run of 4 ticks",
		},
		{"it is no fact", `<Ok/>`, "leaves: {Ok: {fails: 0.5}}\nproperties: [{always: holds(Ok)}]", "a result per call"},
	} {
		if got := answer(t.Context(), t, c.node, c.yaml, verify.Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant it to hold %q", c.name, got, c.want)
		}
	}
}

func TestACounterexampleLeavesNothingToChance(t *testing.T) {
	p := loadXML(t, `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
		<Inverter><Timeout msec="350"><Move/></Timeout></Inverter><Move/><Inverter><Grasp/></Inverter><Launch/>
		</Sequence></BehaviorTree></root>`)
	sc := parseYAML(t, "leaves: {Move: {after: 200ms..400ms}, Grasp: {fails: 1e-9}, Launch: SUCCESS}\nproperties: [{never: ticked(Launch)}]")
	result, err := verify.Check(t.Context(), p, sc, &sc.Properties[0], verify.Options{})
	if err != nil || result.Run == nil {
		t.Fatal(result, err)
	}
	result.Run.Scenario = throughYAML(t, result.Run.Scenario)
	_, ticks, err := result.Run.Replay()
	if err != nil || result.Run.Scenario.HasChance() || len(ticks) != 7 || ticks[6].Status != spec.Success {
		t.Errorf("got %+v and %v from %+v", ticks, err, result.Run.Scenario)
	}
}

func TestAProofTriesEveryDraw(t *testing.T) {
	const (
		mocks   = "period: 1s\nleaves: {Move: FAILURE}\nproperties: "
		order   = `<Sequence><Script code="n := 0"/><RandomSequence><Script code="n = n * 10 + 1"/><Script code="n = n * 10 + 2"/><Script code="n = n * 10 + 3"/></RandomSequence><ForceSuccess><Move/></ForceSuccess></Sequence>`
		wait    = `<Sequence><RandomWait min_msec="1001" max_msec="3001"/><Move/></Sequence>`
		backoff = `<RetryWithBackoff name="retry" num_attempts="3" delay_msec="2000" jitter="0.5"><Move name="A"/></RetryWithBackoff>` // 1..2s, then 2..4s
	)
	for _, c := range []struct{ name, node, property, want string }{
		{"a rare truth", `<Chance probability="1e-12"><Move name="A"/></Chance>`, "never: ticked(A)", "by a run of 1 tick"},
		{"a rare miss", `<Chance probability="0.999999"><Move name="A"/></Chance>`, "always: ticked(A)", "by a run of 1 tick"},
		{"no chance", `<Chance probability="0"><Move name="A"/></Chance>`, "never: ticked(A)", "Holds"},
		{"a certainty", `<Chance probability="1"><Move name="A"/></Chance>`, "always: ticked(A)", "Holds"},
		{"a weight of 0", `<RandomSequence weights="1;0;1e-9"><Move name="A"/><Move name="B"/><Move name="C"/></RandomSequence>`, "never: ticked(B)", "Holds"},
		{"a tiny weight", `<RandomSequence weights="1;0;1e-9"><Move name="A"/><Move name="B"/><Move name="C"/></RandomSequence>`, "never: ticked(C)", "by a run of 1 tick"},
		{"every child is tried", `<RandomFallback><Move name="A"/><Move name="B"/><Move name="C"/></RandomFallback>`, "always: ticked(A) && ticked(B) && ticked(C)", "Holds"},
		{"any order", order, "never: n == 312", "by a run of 1 tick"},
		{"no child twice", order, "never: n == 121", "Holds"},
		{"the shortest wait", wait, "reachable: succeeded(RandomWait)", "in 3 ticks at the least"},
		{"the longest wait", wait, "when: started(RandomWait), then: succeeded(RandomWait), within: 3", "by a run of 4 ticks"},
		{"and no longer", wait, "when: started(RandomWait), then: succeeded(RandomWait), within: 4", "Holds"},
		{"the least back-off", backoff, "reachable: failed(retry)", "in 4 ticks at the least"},
		{"the most back-off", backoff, "when: started(retry), then: failed(retry), within: 5", "by a run of 6 ticks"},
		{"and no more", backoff, "when: started(retry), then: failed(retry), within: 6", "Holds"},
		{
			"an endless back-off", `<RetryWithBackoff name="retry" num_attempts="-1" delay_msec="1000" max_delay_msec="5000"><Move name="A"/></RetryWithBackoff>`,
			"when: running(retry), then: ticked(A), within: 4", "Holds",
		},
	} {
		if got := answer(t.Context(), t, c.node, mocks+"[{"+c.property+"}]", verify.Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant it to hold %q", c.name, got, c.want)
		}
	}
}
