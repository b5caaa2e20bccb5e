package upgrade_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// held lists, as YAML, what the two entries of each kind of check may hold. They are named for it, as Int1 and Int2.
var held = map[string][]string{
	"Int":    {"0", "1", "-7", `"1"`, `"-7"`, "1.0"},
	"Double": {"0.5", "1", `"1.0"`, `"1"`, `"0.50"`, "0.5000001", "0.500001", "1e-9", "0"},
	"Bool":   {"true", "false", "1", `"true"`, `"0"`, `"1"`},
	"String": {"dock", "door", `"1"`, `"1.0"`, `"true"`, `""`, `"it's"`, "null"},
}

var literals = map[string][]string{
	"Int": {"1", "-7", "01"}, "Double": {"0.5", "1", "1e-9", "1e21"}, "Bool": {"true", "0", "False"}, "String": {"dock", "1", "1.0", "true", "", "it's"},
}

var kinds = []string{"Int", "Double", "Bool", "String"}

// An oldTree draws a file of version 3, and a scenario for it.
type oldTree struct {
	*rand.Rand
	subtrees, leaves []string
}

func (g *oldTree) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *oldTree) operand(kind string) string {
	return g.pick("{"+kind+"1}", "${"+kind+"2}", g.pick(literals[kind]...))
}

func (g *oldTree) node(depth int) string {
	kind := g.pick(kinds...)
	switch shape := g.IntN(6); {
	case depth == 0:
		name, results := fmt.Sprint("leaf", len(g.leaves)), make([]string, 8)
		for i := range results {
			results[i] = fmt.Sprintf("{status: %s, outputs: {out: %s}}", g.pick("SUCCESS", "SUCCESS", "FAILURE"), g.pick(held[kind][:6]...))
			results[i] = g.pick(results[i], "RUNNING")
		}
		g.leaves = append(g.leaves, name+": ["+strings.Join(results, ", ")+"]")
		return fmt.Sprintf(`<Action ID="Leaf" name=%q separator="_" out="{%s1}"/>`, name, kind)
	case shape < 3:
		return fmt.Sprintf(`<BlackboardCheck%s value_A=%q value_B=%q return_on_mismatch=%q>%s</BlackboardCheck%[1]s>`,
			kind, g.operand(kind), g.operand(kind), g.pick("", "FAILURE", "SUCCESS", "RUNNING"), g.node(depth-1))
	case shape == 3:
		callee := g.node(depth - 1)
		id := fmt.Sprint("S", len(g.subtrees))
		g.subtrees = append(g.subtrees, fmt.Sprintf("<BehaviorTree ID=%q>%s</BehaviorTree>", id, callee))
		return fmt.Sprintf(`<SubTree ID=%q Int1="Int2" __shared_blackboard=%q/>`, id, g.pick("true", "true", "false"))
	}
	return fmt.Sprintf("<%s>\n%s\n%s</%[1]s>", g.pick("Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "SequenceStar"), g.node(depth-1), g.node(g.IntN(depth)))
}

func (g *oldTree) scenario() string {
	var changes []string
	for tick := 1; tick <= 12; tick++ {
		var entries []string
		for _, kind := range kinds {
			entries = append(entries, kind+g.pick("1", "2")+": "+g.pick(held[kind]...))
		}
		changes = append(changes, fmt.Sprintf("%d: {set: {%s}, halt: %t}", tick, strings.Join(entries[g.IntN(4):], ", "), g.IntN(10) == 0))
	}
	return "{ticks: 14, at: {" + strings.Join(changes, ", ") + "}, leaves: {" + strings.Join(g.leaves, ", ") + "}}"
}

func oneFile(text string, target spec.Target) project.Options {
	return project.Options{Catalog: stock.For(target), FS: fstest.MapFS{"t.xml": {Data: []byte(text)}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run lists the leaves' calls and halts with their inputs, and the root's results.
func run(t *testing.T, file, yaml string, target spec.Target) (log []string) {
	t.Helper()
	p, err := project.Load([]string{"t.xml"}, oneFile(file, target))
	must(t, err)
	sc, err := scenario.Parse("s.yaml", []byte(yaml))
	must(t, err)
	var s *sim.Simulation
	note := func(what string, c sim.Call) {
		held, _ := c.Ports.Lookup(c.Context, "out")
		log = append(log, fmt.Sprintln(what, s.Header().Nodes[c.UID-1].Name, c.Starting, held))
	}
	s, err = sim.New(p, sc, sim.Options{
		Behavior: func(c sim.Call) bt.Status { note("tick", c); return c.Scripted() },
		Halted:   func(c sim.Call) { note("halt", c) },
	})
	must(t, err)
	for !s.Done() {
		tick, _, err := s.Step()
		log = append(log, fmt.Sprintln(tick.Number, tick.Status, err))
	}
	return log
}

func TestAnUpgradeKeepsWhatATreeDoes(t *testing.T) {
	runs := 1500
	if testing.Short() {
		runs = 100
	}
	for seed := range runs {
		g := oldTree{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		main := g.node(1 + g.IntN(4))
		old := `<root main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + "</BehaviorTree>\n" + strings.Join(g.subtrees, "\n") + "</root>"
		yaml := g.scenario()
		files, err := project.Format([]string{"t.xml"}, oneFile(old, spec.NoTarget))
		must(t, err)
		inPlace, err := files[0].UpgradeOnly([]byte(old))
		must(t, err)
		want := run(t, old, yaml, spec.NoTarget)
		for _, upgraded := range []string{string(files[0].Text), string(inPlace)} {
			if len(files[0].Left) > 0 || strings.Contains(upgraded, "__shared") {
				t.Fatalf("seed %d: something is left: %v\n%s", seed, files[0].Left, upgraded)
			}
			if diff := cmp.Diff(want, run(t, upgraded, yaml, spec.BTCPP4)); diff != "" {
				t.Fatalf("seed %d:\n%s\n%s\n%s\n%s", seed, old, upgraded, yaml, diff)
			}
		}
	}
}

func TestUpgradeOnlyKeepsEveryOtherByte(t *testing.T) {
	const old = "<?xml version='1.0'?>\n<root  main_tree_to_execute = 'T' >\n<BehaviorTree ID='T'>\n" +
		"\t<SequenceStar   name='caf\u00e9 &#38; bar'>  <!-- a  comment -->\n\n\n" +
		"\t\t<Go to='${goal}' ></Go>\n" +
		"\t\t<SubTree ID='S'\n\t\t\ta='ignored' __shared_blackboard='1'\n\t\t\tb='too'/>\n" +
		"\t\t<Parallel threshold='1' ><S x='y' /></Parallel >\n" +
		"\t\t<Decorator ID='BlackboardCheckInt' name='n' value_A='1' value_B='2'>\n\t\t\t<Go/> <!-- stays --> \n\t\t</Decorator>\n" +
		"\t</SequenceStar>\n</BehaviorTree><BehaviorTree ID='S'><Go/></BehaviorTree>\n" +
		"<TreeNodesModel><SubTree ID='S'>\n   <input_port name='__shared_blackboard'>no</input_port>\n</SubTree></TreeNodesModel></root>"
	want := strings.NewReplacer(
		"<root ", `<root BTCPP_format="4" `, "SequenceStar", "SequenceWithMemory", "${", "{",
		"a='ignored' __shared_blackboard='1'\n\t\t\tb='too'", "_autoremap='true'",
		"threshold='1'", `success_count='1' failure_count="-1"`, "<S x='y'", `<SubTree ID="S" x='{y}'`,
		"Decorator ID='BlackboardCheckInt' name='n' value_A='1' value_B='2'>", "WhileDoElse name='n'>\n\t\t\t"+`<ScriptCondition code="1 == 2"/>`,
		"\t\t</Decorator>", "\t\t\t<AlwaysFailure/>\n\t\t</WhileDoElse>",
		"   <input_port name='__shared_blackboard'>no</input_port>\n", "",
	).Replace(old)
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"Unix": strings.Clone, "Windows": windows,
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(windows(text))
			return wide
		},
	} {
		files, err := project.Format([]string{"t.xml"}, oneFile(save(old), spec.NoTarget))
		must(t, err)
		got, err := files[0].UpgradeOnly([]byte(save(old)))
		if must(t, err); string(got) != save(want) {
			t.Errorf("%s: %s", name, cmp.Diff(save(want), string(got)))
		}
	}
}
