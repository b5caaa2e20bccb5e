package lint

import (
	"strings"
	"testing"
)

func TestRulesOfferOnlySureFixes(t *testing.T) {
	const cases = `case_1="a" case_2="b"><Beep/><Beep/><Beep/></Switch2>`
	for nodes, want := range map[string]string{ // "" for a warning without a fix
		`<Drivee/>`:                                           `<Drive/>`,
		`<Sequnce><Beep/></Sequnce>`:                          `<Sequence><Beep/></Sequence>`,
		`<Action ID="beep"/>`:                                 `<Action ID="Beep"/>`,
		`<Locate pose="0.0"/>`:                                "",
		`<Drive speed=""/>`:                                   "",
		`<Parallel failure_count=""><Beep/></Parallel>`:       `<Parallel failure_count="1"><Beep/></Parallel>`,
		`<ParallelAll max_failures="0"><Beep/></ParallelAll>`: `<ParallelAll max_failures="1"><Beep/></ParallelAll>`,
		`<Drive path='{"n": 1}'/>`:                            `<Drive path='json:{"n": 1}'/>`,
		`<Drive path="{n: 1}"/>`:                              "",
		`<SetBlackboard output_key="{v}" value="1"/><Drive speed="{v}"/>`: `<SetBlackboard output_key="v" value="1"/><Drive speed="{v}"/>`,
		`<SetBlackboard output_key="{v}" value="1"/>`:                     "",
		`<Script code="m := 'a'"/><Switch2 variable="m" ` + cases:         `<Script code="m := 'a'"/><Switch2 variable="{m}" ` + cases,
		`<Switch2 variable="m" ` + cases:                                  "",
		`<Script code="pace := 1"/><Drive speed="{pcae}"/>`:               "",
	} {
		text, warnings := mainTree(nodes), 0
		for _, f := range checkText(t, text) {
			if f.Severity == Warning {
				warnings++
			}
			for i := 0; f.Fix != nil && i < len(f.Fix.Edits); i++ {
				e := f.Fix.Edits[len(f.Fix.Edits)-1-i]
				text = text[:e.Column-1] + e.NewText + text[e.EndColumn-1:]
			}
		}
		if want == "" {
			want = nodes
		}
		if warnings != 1 || text != mainTree(want) {
			t.Errorf("%s has %d warnings, and is fixed as\n%s", nodes, warnings, strings.TrimSuffix(text, exampleModel+"</root>"))
		}
	}
}
