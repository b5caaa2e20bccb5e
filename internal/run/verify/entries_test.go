package verify

import (
	"regexp"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
)

// Leaving entries out of the state must change no finding but the number of states.
func TestTrimmedStatesFindWhatWholeOnesDo(t *testing.T) {
	entries := rapid.SampledFrom([]string{"x", "y", "z"})
	forms := rapid.SampledFrom([]string{
		`<Script code="$ := 1"/>`, `<Script code="$ := 2.5"/>`, `<Script code="$ := 'a'"/>`, `<Script code="$ := '7'"/>`, `<Script code="$ = 0"/>`,
		`<Script code="$ := $"/>`, `<Script code="$ := 3 - $"/>`, `<Script code="$ *= -1"/>`, `<Script code="$ := $ &amp; 1"/>`,
		`<Script code="$ := $ ? $ : 4"/>`, `<ScriptCondition code="$ == 2"/>`, `<ScriptCondition code="($ := $) > 1"/>`,
		`<SetBlackboard output_key="$" value="{$}"/>`, `<SetBlackboard output_key="$" value="b"/>`, `<UnsetBlackboard key="$"/>`,
		`<WasEntryUpdated entry="$"/>`, `<Sleep msec="{$}"/>`, `<Switch2 variable="{$}" case_1="1" case_2="a"><Move/><Move/><Move/></Switch2>`,
	})
	var smaller, faults int
	treegen.Check(t, 600, func(t *rapid.T) {
		var steps string
		for range rapid.IntRange(1, 5).Draw(t, "steps") {
			step := regexp.MustCompile(`\$`).ReplaceAllStringFunc(forms.Draw(t, "form"), func(string) string { return entries.Draw(t, "entry") })
			steps += `<Fallback><Condition ID="Done" n="` + strconv.Itoa(len(steps)) + `"/><Sequence>` + step + `<AlwaysSuccess/></Sequence></Fallback>`
		}
		xml := `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>` + steps + `</Sequence></BehaviorTree></root>`
		yaml := rapid.SampledFrom([]string{"{x: 1, y: 2, z: 0}", "{x: 1, y: a}", "{x: true, y: 0.5, z: 2}", "{}"}).Draw(t, "blackboard")
		p, err := project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
		sc, scenarioErr := scenario.Parse("world.yaml", []byte("blackboard: "+yaml))
		if err != nil || scenarioErr != nil {
			t.Fatal(err, scenarioErr)
		}
		t.Log(xml)
		whole, err := (&task{project: p, scenario: sc, program: newProgram(nil)}).newTicker()
		if err != nil {
			t.Fatal(err)
		}
		for i := range whole.entries {
			whole.engine.SetDetail(i, hook.Whole)
		}
		want, complete := enumerate(whole, 5000)
		if !complete {
			return
		}
		result, err := Check(t.Context(), p, sc, nil, Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := findingsOf(t, result)
		if got.States < want.States {
			smaller++
		}
		faults += min(len(want.TicksToFault), 1)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(findings{}, "States", "Stuck")); diff != "" {
			t.Fatalf("(-whole +trimmed)\n%s", diff)
		}
	})
	if t.Logf("%d with fewer states, %d with faults", smaller, faults); smaller < 50 || faults < 50 {
		t.Error("the random cases are too one-sided to show much")
	}
}
