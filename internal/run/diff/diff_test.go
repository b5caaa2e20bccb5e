package diff_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type failer interface{ Fatal(...any) }

func load(t failer, xml string, target spec.Target) *project.Project {
	p, err := project.Load([]string{"tree.xml"}, project.Options{FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}, Catalog: stock.For(target)})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// reread returns a scenario as its file would give it.
func reread(t failer, sc *scenario.Scenario) *scenario.Scenario {
	var text bytes.Buffer
	if err := sc.Write(&text); err != nil {
		t.Fatal(err)
	}
	read, err := scenario.Parse("run.yaml", text.Bytes())
	if err != nil {
		t.Fatal(err, text.String())
	}
	return read
}

const models = `<TreeNodesModel>
	<Action ID="Measure"><output_port name="out" type="int"/></Action>
	<Action ID="Say"><input_port name="text" type="std::string" default="hello"/></Action>
	<Condition ID="IsNear"/>
</TreeNodesModel>`

// fileOf takes the main tree's root, and after a | that of the tree Part.
func fileOf(trees string) string {
	main, part, _ := strings.Cut(trees, " | ")
	if part != "" {
		part = `<BehaviorTree ID="Part">` + part + `</BehaviorTree>`
	}
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + `</BehaviorTree>` + part + models + `</root>`
}

// Each case has a line each for its name, the old tree, the new tree and a part of the headline, and then may have a scenario.
func TestCases(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n\n") {
		lines := strings.Split(block, "\n")
		t.Run(strings.TrimPrefix(lines[0], "# "), func(t *testing.T) {
			sc, err := scenario.Parse("given.yaml", []byte(cmp.Or(strings.Join(lines[4:], "\n"), "{}")))
			if err != nil {
				t.Fatal(err)
			}
			m := diff.Match{Trees: [2]diff.Tree{{Project: load(t, fileOf(lines[1]), spec.NoTarget)}, {Project: load(t, fileOf(lines[2]), spec.NoTarget)}}}
			r := m.Compare(context.Background(), sc, verify.Options{MaxStates: 1000})
			if got := fmt.Sprint(r.Headline(), r.Gaps, r.Err); !strings.Contains(got, lines[3]) {
				t.Errorf("got  %s\nwant %s", got, lines[3])
			}
			if r.Run != nil && r.Run.Scenarios[0] != r.Run.Scenarios[1] {
				t.Error("no one scenario fits both trees")
			}
		})
	}
}
