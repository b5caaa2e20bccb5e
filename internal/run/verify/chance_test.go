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
