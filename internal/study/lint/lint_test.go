package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func checkText(t *testing.T, text string) []Finding {
	t.Helper()
	file := filepath.Join(t.TempDir(), "tree.xml")
	included := map[string][]byte{filepath.Join(filepath.Dir(file), "parts", "dock.xml"): []byte("<root/>")}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Check([]string{file}, Options{Unsaved: included})
}

func TestExamples(t *testing.T) {
	for _, r := range rules {
		for example, bad := range map[string]bool{r.bad: true, r.good: false} {
			if !strings.HasPrefix(example, "<root") {
				example = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + example + "</BehaviorTree>" + r.callee + exampleModel + "</root>"
			}
			found := checkText(t, example)
			if slices.ContainsFunc(found, func(f Finding) bool { return f.Rule == r.name }) != bad ||
				slices.ContainsFunc(found, func(f Finding) bool { return f.Severity != Note && f.Rule != r.name }) {
				t.Errorf("%s on\n%s\ngives\n%s", r.name, example, Text(found))
			}
		}
	}
}

func TestTheManualListsEveryRule(t *testing.T) {
	page, err := os.ReadFile("../../../docs/tasks/checking.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range RuleNames() {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("checking.md does not list %s", name)
		}
	}
}

func TestAdvice(t *testing.T) {
	for subtree, want := range map[string]string{
		`<Parallel success_count="2"><A/><B _skipIf="@x"/></Parallel>`:                   `write success_count="-1"`,
		`<Parallel success_count="1" failure_count="2"><A/><B _skipIf="@x"/></Parallel>`: `write failure_count="1"`,
		`<Script code="speed := 1; @v := sped"/>`:                                        `did you mean "speed"?`,
		`<Move goal="{dock}"/>`: `note: nothing else in the subtree "S" uses "dock"`,
	} {
		got := Text(checkText(t, `<root BTCPP_format="4"><BehaviorTree ID="M"><SubTree ID="S"/></BehaviorTree><BehaviorTree ID="S">`+subtree+"</BehaviorTree></root>"))
		if !strings.Contains(got, want) {
			t.Errorf("%s gives\n%s\nwant %s", subtree, got, want)
		}
	}
}

// Each warning in testdata is announced by a comment on its line. A note may be, as RULE/note.
func TestWantComments(t *testing.T) {
	files, err := project.List([]string{"testdata"}, project.Disk{})
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	comment := regexp.MustCompile(`<!-- want (\S+) -->`)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if m := comment.FindStringSubmatch(line); m != nil {
				want = append(want, fmt.Sprintln(file, i+1, m[1]))
			}
		}
	}
	for _, group := range Check([]string{"testdata"}, Options{}) {
		for _, f := range group.Each() {
			if f.Severity != Note || slices.Contains(want, fmt.Sprintln(f.File, f.Line, f.Rule+"/note")) {
				got = append(got, fmt.Sprintln(f.File, f.Line, strings.TrimSuffix(f.Rule+"/"+string(f.Severity), "/warning")))
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		notIn := func(all, others []string) []string {
			return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(others, s) })
		}
		t.Errorf("got %d findings, want %d; unexpected:\n%v\nmissing:\n%v", len(got), len(want), notIn(got, want), notIn(want, got))
	}
}

func TestAnalysisAgreesWithTheEngine(t *testing.T) {
	blocked := 0
	treegen.Check(t, 3000, func(t *rapid.T) {
		tree, err := treegen.Draw(t, treegen.Options{Guards: true, Subtrees: true, Nav2: true, Target: treegen.Target(t)}).Compile()
		if err != nil {
			t.Fatal(err)
		}
		p := newPass(&unit{checker: &checker{setup: &stock.Setup{Settings: new(settings.Settings)}}, Project: &project.Project{Catalog: stock.Catalog}}, inside.Outline(tree), findings{})
		w := &witness{t: t, nodes: p.nodes, dead: map[*node]string{}}
		for i := range p.nodes {
			for k, child := range p.nodes[i].children {
				if w.dead[child], _ = p.nodes[i].blocks(k, 0); w.dead[child] != "" {
					blocked++
				}
			}
		}
		in := tree.New(bt.WithSeed(1))
		inside.Intercept(in, w)
		in.Set(treegen.Counter, 0)
		for tick := range 20 {
			for _, key := range treegen.Inputs {
				in.Set(key, rapid.IntRange(0, 1).Draw(t, key))
			}
			if _, err := in.TickAt(time.Duration(tick) * 50 * time.Millisecond); err != nil {
				t.Fatal(err)
			}
		}
	})
	if blocked == 0 {
		t.Error("no tree had an unreachable node")
	}
}

// A witness fails the test when a node does what the analysis ruled out.
type witness struct {
	t     *rapid.T
	nodes []node
	dead  map[*node]string
}

func (*witness) Before(int32) bt.Status { return bt.Idle }

func (w *witness) After(i int32, result bt.Status) bt.Status {
	if n := &w.nodes[i]; w.dead[n] != "" || !n.can.Has(spec.Status(result).Set()) {
		w.t.Errorf("%s returned %s, but can return %s; unreachable: %q", n, result, n.can, w.dead[n])
	}
	return bt.Idle
}
