package upgrade_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var indentation = regexp.MustCompile(`\n\s*`)

// upgraded returns the file on one line, and what was said about it. The program has its own FallbackStar.
func upgraded(t *testing.T, file string) (text, said string) {
	t.Helper()
	doc, err := xmldoc.Read("t.xml", strings.NewReader(file), 0, &xmldoc.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	var notices source.List
	roots, wasOld := []*xmldoc.Element{doc.Root}, upgrade.IsOld(doc.Root)
	upgrade.Rewrite(doc.Root, upgrade.Context{
		Own:    func(id string) bool { return id == "FallbackStar" },
		IsTree: func(id string) bool { return id == "Dock" },
	}, &notices)
	for _, left := range upgrade.NewRetirer(roots, stock.Catalog).Retire(roots, wasOld, &notices) {
		notices.Add(left)
	}
	if err := notices.Err(); err != nil {
		said = err.Error()
	}
	return indentation.ReplaceAllString(string(doc.Bytes()), ""), said
}

func TestUpgrade(t *testing.T) {
	const others = `<BehaviorTree ID="Dock"><Plug/></BehaviorTree><BehaviorTree ID="Secretive"><Plug into="{_socket}"/></BehaviorTree>`
	for _, c := range []struct{ format, node, want, said string }{
		{"3", `<SequenceStar><A/></SequenceStar>`, `<SequenceWithMemory><A/></SequenceWithMemory>`, ""},
		{"3", `<Control ID="SequenceStar"><A/></Control>`, `<Control ID="SequenceWithMemory"><A/></Control>`, ""},
		{"3", `<FallbackStar><A/></FallbackStar>`, "", ""},
		{"3", `<Parallel threshold="1" failure_threshold="2"/>`, `<Parallel success_count="1" failure_count="2"/>`, ""},
		{"3", `<Parallel threshold="2"/>`, `<Parallel success_count="2" failure_count="-1"/>`, ""},
		{"3", `<Parallel success_threshold="2"/>`, `<Parallel success_count="2"/>`, ""},
		{"3", `<Parallel threshold="1" success_count="2"/>`, "", "threshold is left"},
		{"3", `<A goal="${home}" price="$5"/>`, `<A goal="{home}" price="$5"/>`, ""},
		{"3", `<SubTree ID="Dock" at="home"/>`, `<SubTree ID="Dock" at="{home}"/>`, ""},
		{"3", `<Dock at="home"/>`, `<SubTree ID="Dock" at="{home}"/>`, ""},
		{"4", `<SubTree ID="Dock" at="home"/>`, "", ""},
		{"3", `<SubTreePlus ID="Dock" at="home" __autoremap="true"/>`, `<SubTree ID="Dock" at="home" _autoremap="true"/>`, ""},
		{"3", `<SubTree ID="Dock" at="home" _skipIf="full"/>`, "", `at="home" is read as a literal`},
		{"3", `<SubTree ID="Dock" __shared_blackboard="false"/>`, `<SubTree ID="Dock"/>`, ""},
		{"3", `<SubTree ID="Dock" __shared_blackboard="true" at="home"/>`, `<SubTree ID="Dock" _autoremap="true"/>`, `removed at="home"`},
		{"3", `<SubTree ID="Secretive" __shared_blackboard="true"/>`, "", "does not share the key _socket"},
		{"3", `<SubTree ID="Elsewhere" __shared_blackboard="true"/>`, "", `"Elsewhere" is in none of these files`},
		{"3", `<SubTree ID="Secretive" __shared_blackboard="maybe"/>`, "", "is not true or false"},
		{"3", `<SubTreePlus ID="Secretive" __autoremap="true"/>`, `<SubTree ID="Secretive" _autoremap="true"/>`, "__autoremap shared every key"},
		{"3", `<ReactiveSequence><Action ID="A" x="1"/><Sequence><Action ID="B"/></Sequence></ReactiveSequence>`,
			`<ReactiveSequence><A x="1"/><Sequence><Action ID="B"/></Sequence></ReactiveSequence>`, ""},
		{"3", `<ReactiveSequence><Condition ID="A"/></ReactiveSequence>`, `<ReactiveSequence><A/></ReactiveSequence>`, "give it a model"},
		{"3", `<ReactiveSequence><Action ID="A B"/></ReactiveSequence>`, "", "cannot be a tag"},
		{"4", `<ReactiveSequence><Action ID="A"/></ReactiveSequence>`, "", ""},
		{"4", `<BlackboardCheckString name="n" value_A="dock" value_B="{at}" _post="n := 1"><A/></BlackboardCheckString>`,
			`<Switch2 name="n" case_1="dock" variable="{at}" _post="n := 1"><A/><AlwaysFailure/><AlwaysFailure/></Switch2>`, ""},
		{"3", `<BlackboardCheckInt><A/></BlackboardCheckInt>`, "", "has no such node: it lacks its value_A"},
		{"3", `<BlackboardCheckInt value_A="1" value_B="1"/>`, "", "exactly one child"},
		{"3", `<BlackboardCheckInt value_A="{n}" value_B="1.5"><A/></BlackboardCheckInt>`, "", `"1.5" is not plainly a whole number`},
		{"3", `<BlackboardCheckInt value_A="{a.b}" value_B="1"><A/></BlackboardCheckInt>`, "", "cannot name the entry"},
		{"3", `<BlackboardCheckInt value_A="{n}" value_B="1" return_on_mismatch="{r}"><A/></BlackboardCheckInt>`, "", "not one of SUCCESS"},
		{"4", `<BlackboardCheckInt value_A="{n}" value_B="1"><UnsetBlackboard key="n"/></BlackboardCheckInt>`, "", "unsets {n}"},
		{"3", `<BlackboardCheckInt value_A="{n}" value_B="1"><SetBlackboard output_key="n" value="none"/></BlackboardCheckInt>`, "", `sets {n} to "none"`},
	} {
		file := func(format, node string) string {
			return `<root BTCPP_format="` + format + `"><BehaviorTree ID="Main">` + node + `</BehaviorTree>` + others + `</root>`
		}
		if c.want == "" {
			c.want = c.node
		}
		got, said := upgraded(t, file(c.format, c.node))
		if !strings.HasSuffix(got, file("4", c.want)) || !strings.Contains(said, c.said) || c.said == "" && said != "" {
			t.Errorf("%s gave\n%s\n%s\nwant %s and %q", c.node, got, said, c.want, c.said)
		}
		if again, _ := upgraded(t, got); again != got {
			t.Errorf("%s changed again:\n%s\n%s", c.node, got, again)
		}
	}
}

func TestCommentsStayWithTheTagsOfACheck(t *testing.T) {
	got, _ := upgraded(t, "<root><BehaviorTree><BlackboardCheckInt value_A='1' value_B='2'> <!--a-->\n<A/> <!--b-->\n</BlackboardCheckInt></BehaviorTree></root>")
	if want := `<WhileDoElse> <!--a--><ScriptCondition code="1 == 2"/><A/> <!--b--><AlwaysFailure/></WhileDoElse>`; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyAPrivateKeyKeepsABlackboardShared(t *testing.T) {
	for node, isPrivate := range map[string]bool{
		`<Say separator="_" text="a _b" _description="{_note}"/>`: false,
		`<Script code="text := '_'" _post="@_root := 1"/>`:        false,
		`<SetBlackboard output_key="key" value="_"/>`:             false,
		`<SubTree ID="Inner" a="{a}"/>`:                           false,
		`<Plan hint="_x"/>`:                                       false,
		`<Plan path="_x"/>`:                                       true,
		`<Say text="{_x}"/>`:                                      true,
		`<Say _skipIf="!_x"/>`:                                    true,
		`<Script code="_x := 1"/>`:                                true,
		`<SetBlackboard output_key="_x" value="1"/>`:              true,
		`<SubTree ID="Inner" a="{_x}"/>`:                          true,
		`<SubTree ID="Inner" __shared_blackboard="true"/>`:        true,
	} {
		got, said := upgraded(t, `<root><BehaviorTree ID="Main"><SubTree ID="S" __shared_blackboard="true"/></BehaviorTree><BehaviorTree ID="S">`+node+
			`</BehaviorTree><BehaviorTree ID="Inner"><Say text="{_x}"/></BehaviorTree>`+
			`<TreeNodesModel><Action ID="Plan"><input_port name="hint"/><output_port name="path"/></Action></TreeNodesModel></root>`)
		if strings.Contains(got, `<SubTree ID="S" _autoremap="true"/>`) == isPrivate || strings.Contains(said, "the key _x") != isPrivate {
			t.Errorf("%s gave\n%s\n%s", node, got, said)
		}
	}
}

func TestWarningsComeWithFixes(t *testing.T) {
	for file, want := range map[string]string{
		`<root BTCPP_format='four'/>`: `<root BTCPP_format='4'/>`,
		`<root><BehaviorTree><SubTree ID="A" at=" home" _skipIf="x"/></BehaviorTree></root>`: `<root><BehaviorTree><SubTree ID="A" at="{home}" _skipIf="x"/></BehaviorTree></root>`,
	} {
		doc, err := xmldoc.Read("t.xml", strings.NewReader(file), 0, &xmldoc.Budget{})
		if err != nil {
			t.Fatal(err)
		}
		var warnings source.List
		never := func(string) bool { return false }
		upgrade.Rewrite(doc.Root, upgrade.Context{Own: never, IsTree: never}, &warnings)
		if got, _ := source.Apply(file, source.Split(warnings.Err())[0].Fix); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFixesOfOutdatedSpellingsKeepTheMeaning(t *testing.T) {
	never := func(string) bool { return false }
	for _, c := range []struct {
		root, nodes string
		version     spec.Targets
		left        int // how many findings have no fix
	}{
		{`<root BTCPP_format="4">`, `<SequenceStar><Control ID="RetryUntilSuccesful"><A goal="${g}"/></Control></SequenceStar>`, spec.Version4, 0},
		{`<root BTCPP_format="4">`, `<Parallel threshold="1"/><Parallel threshold="1" failure_threshold="2"/>`, spec.Version4, 0},
		{`<root BTCPP_format="4">`, `<SubTreePlus ID="S" at="home" __autoremap="true"/>`, spec.Version4, 0},
		{`<root>`, `<SubTreePlus ID="S" at="home" __autoremap="true"/><SubTree ID="S" at="home" to="${g}"/>`, spec.Version4, 4},
		{`<root>`, `<Parallel threshold="1"/>`, spec.Version3, 0},
	} {
		fixesOf := func(file string) (fixes []*source.Fix) {
			doc, err := xmldoc.Read("t.xml", strings.NewReader(file), 0, &xmldoc.Budget{})
			if err != nil {
				t.Fatal(err)
			}
			for _, mistake := range upgrade.Outdated(doc.Root, upgrade.Context{Own: never, IsTree: never}, c.version) {
				fixes = append(fixes, mistake.Fix)
			}
			return fixes
		}
		file := c.root + `<BehaviorTree ID="Main">` + c.nodes + `</BehaviorTree></root>`
		fixed, _ := source.Apply(file, fixesOf(file)...)
		before, _ := upgraded(t, file)
		if after, _ := upgraded(t, fixed); after != before || len(fixesOf(file)) == 0 || len(fixesOf(fixed)) != c.left {
			t.Errorf("%s became\n%s\nwith %d findings", file, fixed, len(fixesOf(fixed)))
		}
	}
}
