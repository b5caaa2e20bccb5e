package diff_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Random trees are edited, and the answer is held against an oracle that shares no code with the comparison:
// it runs each tree by itself, and writes down all that the world sees.

type leaf struct{ Ports bt.Ports }

func (*leaf) OnStart(*bt.Context) bt.Status   { return bt.Success }
func (*leaf) OnRunning(*bt.Context) bt.Status { return bt.Success }
func (*leaf) OnHalted(*bt.Context)            {}

type wrapper struct{}

func (*wrapper) Tick(_ *bt.Context, child bt.Child) bt.Status { return child.Tick() }
func (*wrapper) OnHalted(*bt.Context)                         {}

// In XML they are known only by name.
var ownTypes = []bt.Node{
	bt.Action("Move", leaf{}), bt.Action("Look", leaf{}), bt.Action("Plan", leaf{}), bt.Action("Follow", leaf{}), bt.Decorator("Custom", wrapper{}),
}

var (
	portless = regexp.MustCompile(`<(Plan|Follow)\b`)
	checksum = regexp.MustCompile(`@count := \(.*?0xFFFFF`)
	twoSided = regexp.MustCompile(`\b([abc]) (==|&gt;|>) @?[abc]\b`)
)

// drawTree gives some leaves ports, and scripts a form whose values the search can cover.
func drawTree(t *rapid.T, target spec.Target) map[string]*def.Node {
	hasScripts := !target.In(spec.Version3)
	tree := treegen.Draw(t, treegen.Options{Target: target, MaxNodes: 9, Types: ownTypes, Subtrees: true, Nav2: true, HaltFirst: true, Guards: hasScripts, PostScripts: hasScripts})
	xml, err := tree.XML()
	if err != nil {
		t.Fatal(err)
	}
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "text") }
	xml = portless.ReplaceAllStringFunc(xml, func(tag string) string { return tag + ` p="` + pick("{x}", "{y}", "{a}", "1") + `"` })
	xml = checksum.ReplaceAllStringFunc(xml, func(string) string { return pick("x := 1", "x := a", "y := 2", "b := 0") })
	xml = twoSided.ReplaceAllString(xml, "$1 $2 1")
	roots := map[string]*def.Node{}
	for id, tree := range load(t, xml, target).Trees {
		roots[id] = tree.Root
	}
	return roots
}

// A file is trees that can be edited and written out.
type file map[string]*def.Node

func (f file) clone() file {
	var copyOf func(n *def.Node) *def.Node
	copyOf = func(n *def.Node) *def.Node {
		c := &def.Node{Type: n.Type, Name: n.Name, Callee: n.Callee, Attrs: slices.Clone(n.Attrs)}
		for _, child := range n.Children {
			c.Children = append(c.Children, copyOf(child))
		}
		return c
	}
	clone := file{}
	for id, root := range f {
		clone[id] = copyOf(root)
	}
	return clone
}

func (f file) nodes() (all []*def.Node) {
	for _, id := range slices.Sorted(maps.Keys(f)) {
		f[id].Walk(func(n *def.Node) { all = append(all, n) })
	}
	return all
}

func (f file) xml() string {
	var b strings.Builder
	var write func(n *def.Node)
	write = func(n *def.Node) {
		fmt.Fprintf(&b, "<%s", n.Type)
		for _, a := range append([]def.Attr{{Name: "name", Text: n.Name}, {Name: "ID", Text: n.Callee}}, n.Attrs...) {
			if a.Text != "" || a.Name != "name" && a.Name != "ID" {
				fmt.Fprintf(&b, ` %s="%s"`, a.Name, strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(a.Text))
			}
		}
		b.WriteString(">")
		for _, child := range n.Children {
			write(child)
		}
		fmt.Fprintf(&b, "</%s>", n.Type)
	}
	b.WriteString(`<root BTCPP_format="4" main_tree_to_execute="Main">`)
	for _, id := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&b, "\n<BehaviorTree ID=%q>", id)
		write(f[id])
		b.WriteString("</BehaviorTree>")
	}
	return b.String() + "\n</root>"
}

func wrap(n *def.Node, typ string, attrs ...def.Attr) {
	*n = def.Node{Type: typ, Attrs: attrs, Children: []*def.Node{new(*n)}}
}

func (f file) extract(n *def.Node, attrs ...def.Attr) {
	id := fmt.Sprint("Part", len(f))
	f[id], *n = new(*n), def.Node{Type: def.SubTreeType, Callee: id, Attrs: attrs}
}

var (
	autoRemap = def.Attr{Name: def.AutoRemap, Text: "true"}
	twins     = map[string]string{"Sequence": "ReactiveSequence", "ReactiveSequence": "SequenceWithMemory", "Fallback": "ReactiveFallback",
		"ReactiveFallback": "Fallback", "Inverter": "ForceFailure", "ForceSuccess": "Inverter", "Move": "Look", "PipelineSequence": "Sequence"}
	slips = [][2]string{{"1", "2"}, {"0", "1"}, {"{x}", "{y}"}, {"{a}", "{b}"}, {"{y}", "{z}"}, {">", ">="}, {"&&", "||"}, {"true", "false"}, {":=", "="}, {"!", ""}}
)

// mutate makes an edit that may or may not matter.
func (f file) mutate(t *rapid.T) {
	n := rapid.SampledFrom(f.nodes()).Draw(t, "node")
	switch kind := rapid.IntRange(0, 9).Draw(t, "edit"); {
	case kind == 0 && len(n.Children) > 1:
		n.Children[0], n.Children[1] = n.Children[1], n.Children[0]
	case kind == 1 && len(n.Children) > 1:
		n.Children = n.Children[:len(n.Children)-1]
	case kind == 2 && len(n.Attrs) > 0:
		n.Attrs = n.Attrs[:len(n.Attrs)-1]
	case kind <= 3 && twins[n.Type] != "":
		n.Type = twins[n.Type]
	case kind <= 6 && len(n.Attrs) > 0:
		a := &n.Attrs[rapid.IntRange(0, len(n.Attrs)-1).Draw(t, "attribute")]
		for _, slip := range rapid.Permutation(slips).Draw(t, "slips") {
			if strings.Contains(a.Text, slip[0]) {
				a.Text = strings.Replace(a.Text, slip[0], slip[1], 1)
				break
			}
		}
	case kind == 7:
		f.extract(n)
	case kind == 8: // with its scripts on the call
		call := append(slices.DeleteFunc(slices.Clone(n.Attrs), func(a def.Attr) bool { return !a.IsScript() }), autoRemap)
		n.Attrs = slices.DeleteFunc(n.Attrs, func(a def.Attr) bool { return a.IsScript() })
		f.extract(n, call...)
	case kind == 9:
		f.extract(n, autoRemap)
	default:
		wrap(n, rapid.SampledFrom([]string{"Sequence", "ForceSuccess", "Fallback", "Custom"}).Draw(t, "wrapper"))
	}
}

// refactor makes an edit that never matters.
func (f file) refactor(t *rapid.T) {
	// What some of Nav2's nodes do depends on whether their parent resets them.
	plain := slices.DeleteFunc(f.nodes(), func(n *def.Node) bool {
		return !slices.Contains([]string{"Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "Parallel", "Inverter", "Move", "Plan", "Follow"}, n.Type)
	})
	for _, parent := range f.nodes() {
		if parent.Type == "ChooseSubTree" { // its children's names mean something
			plain = slices.DeleteFunc(plain, func(n *def.Node) bool { return slices.Contains(parent.Children, n) })
		}
	}
	if len(plain) == 0 {
		t.Skip("nothing to refactor")
	}
	switch n := rapid.SampledFrom(plain).Draw(t, "node"); rapid.IntRange(0, 2).Draw(t, "edit") {
	case 0:
		n.Name = "renamed"
	case 1:
		f.extract(n, autoRemap)
	default:
		wrap(n, "Inverter")
		wrap(n, "Inverter")
	}
}

// watch runs a tree and returns all that the world sees. With no scenario of its own, the world acts at random.
func watch(t *rapid.T, tree diff.Tree, sc *scenario.Scenario, random *rand.Rand, free []string) (log []string) {
	var s *sim.Simulation
	see := func(what string, c sim.Call) {
		line := what + " " + s.Header().Nodes[c.UID-1].Type
		for _, name := range slices.Sorted(slices.Values(c.Ports.Names())) {
			v, _ := c.Ports.Lookup(c.Context, name)
			line += fmt.Sprintf(" %s=%v", name, v)
		}
		log = append(log, strings.NewReplacer("=true", "=1", "=false", "=0").Replace(line))
	}
	result := func() bt.Status { return []bt.Status{bt.Success, bt.Failure, bt.Running}[random.IntN(3)] }
	o := sim.Options{
		Behavior: func(c sim.Call) bt.Status {
			if see(fmt.Sprint("call ", c.Starting), c); random == nil {
				return c.Scripted()
			}
			if v := random.IntN(6); v < 3 && slices.Contains(free, "p") {
				c.Ports.Set(c.Context, "p", v)
			}
			return result()
		},
		Halted: func(c sim.Call) {
			see("halt", c)
			c.ScriptedHalt()
		},
		Decide: func(turn sim.Turn) (status bt.Status) {
			defer func() { log = append(log, status.String()) }()
			if see("decide", turn.Call); random == nil {
				return turn.Scripted()
			}
			for status = result(); random.IntN(3) > 0; {
				status = turn.Children[0].Tick()
			}
			return status
		},
	}
	s, err := sim.New(tree.Project, sc, o)
	if err != nil {
		t.Fatal(err)
	}
	inside.SetTriggers(s.Instance(), func(node int32) bool {
		n := s.Header().Nodes[node]
		if log = append(log, "trigger "+n.Type); random == nil {
			return s.Trigger(node)
		}
		return random.IntN(2) == 0
	})
	inside.SetDealer(s.Instance(), func(node int32, lot spec.Lot) (int64, bool) {
		if !lot.IsCertain() {
			log = append(log, "draw "+lot.String())
		}
		return s.Deal(node, lot)
	})
	for number := 0; !s.Done(); number++ {
		for _, key := range free {
			if key != "p" && (number == 0 || random.IntN(3) == 0) {
				s.Instance().Set(key, random.IntN(4))
			}
		}
		tick, _, err := s.Step()
		if err != nil {
			return append(log, "fault")
		}
		entries := map[string]string{}
		for name, e := range inside.NamedEntries(s.Instance()) {
			if v := e.Value.Any(); e.Slot.Scope == 0 && e.Value.IsNumber() {
				entries[name] = fmt.Sprint(e.Value.Real())
			} else if e.Slot.Scope == 0 && v != nil {
				entries[name] = fmt.Sprintf("%q", v)
			}
		}
		log = append(log, fmt.Sprint(tick.Status, entries))
	}
	return log
}

func runs(short, long int) int {
	if testing.Short() {
		return short
	}
	return long
}

func compareEdited(t *rapid.T, edit func(file, *rapid.T)) (*diff.Result, diff.Match) {
	target := treegen.Target(t)
	before := file(drawTree(t, target))
	after := before.clone()
	for range rapid.IntRange(1, 2).Draw(t, "edits") {
		edit(after, t)
	}
	t.Logf("%s\n%s", before.xml(), after.xml())
	m := diff.Match{Trees: [2]diff.Tree{{Project: load(t, before.xml(), target)}, {Project: load(t, after.xml(), target)}}}
	r := m.Compare(context.Background(), &scenario.Scenario{Period: 10 * time.Millisecond}, verify.Options{MaxStates: 300, MaxMemory: 1 << 20})
	if _, isMistake := errors.AsType[*source.List](r.Err); isMistake {
		t.Skip("the edit does not compile")
	}
	if r.Err != nil || slices.ContainsFunc(r.Gaps, func(gap string) bool { return strings.Contains(gap, "seemed to differ") }) {
		t.Fatal(r.Err, r.Gaps)
	}
	return r, m
}

func TestAnswersAboutRandomEditsAreTrue(t *testing.T) {
	counts := map[string]int{}
	treegen.Check(t, runs(150, 500), func(t *rapid.T) {
		r, m := compareEdited(t, file.mutate)
		switch counts[string(r.Verdict)]++; r.Verdict {
		case diff.Same:
			counts["searched"] += min(r.States, 1)
			free := []string{"a", "b", "c", "x", "y", "p"}
			if slices.ContainsFunc(r.Assumptions, func(line string) bool { return strings.HasPrefix(line, "The tree computes") }) {
				free = []string{"p"}
			}
			for seed := range uint64(15) {
				sc := &scenario.Scenario{Ticks: 12, Period: 10 * time.Millisecond}
				before, after := watch(t, m.Trees[0], sc, rand.New(rand.NewPCG(seed, 1)), free), watch(t, m.Trees[1], sc, rand.New(rand.NewPCG(seed, 1)), free)
				if !slices.Equal(before, after) {
					t.Fatalf("%s\nbut a run refutes it:\n%q\n%q", r.Headline(), before, after)
				}
			}
		case diff.Differs:
			if r.Run.Scenarios[0] == r.Run.Scenarios[1] {
				counts["shared"]++
			}
			before, after := watch(t, m.Trees[0], reread(t, r.Run.Scenarios[0]), nil, nil), watch(t, m.Trees[1], reread(t, r.Run.Scenarios[1]), nil, nil)
			isOfGate := r.Run.Difference.Kind == "input" && !slices.Contains([]string{"Plan", "Follow"}, strings.Fields(r.Run.Difference.Node)[0])
			if slices.Equal(before, after) && !isOfGate { // the oracle does not see a gate's ports
				t.Fatalf("%s\nbut both do %q", r.Headline(), before)
			}
		}
	})
	t.Log(counts)
	if min(counts["searched"], counts["shared"]) < 2 || !testing.Short() && counts["same"] == counts["searched"] {
		t.Errorf("too few answers of some kind: %v", counts)
	}
}

func TestRefactoringIsNeverADifference(t *testing.T) {
	counts := map[diff.Verdict]int{}
	treegen.Check(t, runs(150, 300), func(t *rapid.T) {
		r, _ := compareEdited(t, file.refactor)
		if counts[r.Verdict]++; r.Verdict == diff.Differs {
			t.Fatal(r.Headline())
		}
	})
	t.Log(counts)
	if counts[diff.Same] < 4*counts[diff.Unknown] {
		t.Errorf("too few answers: %v", counts)
	}
}
