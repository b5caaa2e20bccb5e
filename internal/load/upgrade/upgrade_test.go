package upgrade_test

import (
	"regexp"
	"strings"
	"testing"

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
	upgrade.Rewrite(doc.Root, upgrade.Context{
		Own:    func(id string) bool { return id == "FallbackStar" },
		IsTree: func(id string) bool { return id == "Dock" },
	}, &notices)
	upgrade.Retire(doc.Root, []*xmldoc.Element{doc.Root}, &notices)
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
		{"3", `<Parallel threshold="1" success_count="2"/>`, "", ""},
		{"3", `<A goal="${home}" price="$5"/>`, `<A goal="{home}" price="$5"/>`, ""},
		{"3", `<SubTree ID="Dock" at="home"/>`, `<SubTree ID="Dock" at="{home}"/>`, ""},
		{"3", `<Dock at="home"/>`, `<SubTree ID="Dock" at="{home}"/>`, ""},
		{"4", `<SubTree ID="Dock" at="home"/>`, "", ""},
		{"3", `<SubTreePlus ID="Dock" at="home" __autoremap="true"/>`, `<SubTree ID="Dock" at="home" _autoremap="true"/>`, ""},
		{"3", `<SubTree ID="Dock" at="home" _skipIf="full"/>`, "", `at="home" is read as a literal`},
		{"3", `<SubTree ID="Dock" __shared_blackboard="false"/>`, `<SubTree ID="Dock"/>`, ""},
		{"3", `<SubTree ID="Dock" __shared_blackboard="true" at="home"/>`, `<SubTree ID="Dock" _autoremap="true"/>`, `removed at="home"`},
		{"3", `<SubTree ID="Secretive" __shared_blackboard="true"/>`, "", "does not share keys that begin with _"},
		{"3", `<SubTree ID="Elsewhere" __shared_blackboard="true"/>`, "", `"Elsewhere" is not in this file`},
		{"3", `<BlackboardCheckInt><A/></BlackboardCheckInt>`, "", "version 4 has no such node"},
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
