package sim_test

import (
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
)

func TestAnUnsetOutputIsBlamedOnItsMock(t *testing.T) {
	const models = `<BehaviorTree ID="Inner"><Weigh kilos="{out}"/></BehaviorTree>
		<TreeNodesModel><Action ID="Weigh"><output_port name="kilos" type="int"/><input_port name="tare"/></Action></TreeNodesModel>`
	for nodes, line := range map[string]string{
		`<Weigh kilos="{load}"/><Lift _skipIf="load > 9"/>`:                         `leaves: {Weigh: {outputs: {kilos: 1}}}`,
		`<Weigh kilos="{load}"/><Script code="load += 1"/>`:                         `leaves: {Weigh: {outputs: {kilos: 1}}}`,
		`<Log of="{load}"/><Weigh kilos="{load}"/><Sleep msec="{load}"/>`:           `leaves: {Weigh: {outputs: {kilos: 1}}}`,
		`<Weigh/><Weigh kilos="{load}"/><Sleep msec="{load}"/>`:                     `leaves: {"Weigh::3": {outputs: {kilos: 1}}}`,
		`<SubTree ID="Inner" out="{load}"/><ScriptCondition code="load"/>`:          `leaves: {Weigh: {outputs: {kilos: 1}}}`,
		`<Guess name="a guess" n="{load}"/><ScriptCondition code="load"/>`:          `leaves: {"a guess": {outputs: {n: 1}}}`,
		`<Weigh tare="{load}"/><ScriptCondition code="load"/>`:                      "",
		`<ScriptCondition code="load"/><Weigh kilos="{load}"/>`:                     "",
		`<Weigh kilos="{load}"/><SubTree ID="Inner"/><ScriptCondition code="out"/>`: "",
	} {
		run := func(yaml string) error {
			s, err := load(`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>`+nodes+`</Sequence></BehaviorTree>`+models+`</root>`, yaml, sim.Options{})
			must(t, err)
			_, err = s.Run(func(record.Tick) error { return nil })
			return err
		}
		if err := run("{}"); err == nil || !strings.HasSuffix(err.Error(), line) || line == "" && strings.Contains(err.Error(), "outputs") {
			t.Errorf("%s: got %v, want a fault that ends in %q", nodes, err, line)
		}
		if line != "" {
			must(t, run(line))
		}
	}
}
