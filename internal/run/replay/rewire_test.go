package replay_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A wired is a node of a random tree. A SubTree's one child is the root of the tree that it calls.
type wired struct {
	tag      string
	attrs    map[string]string
	children []*wired
}

func (n *wired) all() []*wired {
	nodes := []*wired{n}
	for _, child := range n.children {
		nodes = append(nodes, child.all()...)
	}
	return nodes
}

func (n *wired) xml(trees *[]string) string {
	var attrs, inner string
	for _, name := range slices.Sorted(maps.Keys(n.attrs)) {
		attrs += fmt.Sprintf(" %s=%q", name, n.attrs[name])
	}
	for _, child := range n.children {
		inner += child.xml(trees)
	}
	if n.tag == "SubTree" {
		*trees, inner = append(*trees, fmt.Sprintf("<BehaviorTree ID=%q>%s</BehaviorTree>", n.attrs["ID"], inner)), ""
	}
	return "<" + n.tag + attrs + ">" + inner + "</" + n.tag + ">"
}

func (n *wired) file(models string) string {
	var trees []string
	main := n.xml(&trees)
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + "</BehaviorTree>\n" + strings.Join(trees, "\n") + models + "</root>"
}

type wirer struct {
	*rand.Rand
	count   int
	results []string // the scenario's, for each leaf
}

func (w *wirer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *wirer) key() string { return "{" + w.pick("a", "a", "b", "b", "c", "_p", "@a", "@b") + "}" }

func (w *wirer) input() string { return w.pick(w.key(), w.key(), w.key(), w.key(), "fixed") }

func (w *wirer) call(callee *wired) *wired {
	w.count++
	return &wired{"SubTree", map[string]string{"ID": fmt.Sprint("S", w.count)}, []*wired{callee}}
}

func (w *wirer) node(depth int) *wired {
	switch kind := w.IntN(3); {
	case depth == 0 || kind == 0 && depth < 3:
		w.count++
		name := fmt.Sprint("leaf", w.count)
		w.results = append(w.results, fmt.Sprintf("%s: [%s{status: %s, outputs: {out: %[1]s_first}}, {status: SUCCESS, outputs: {out: %[1]s_later}}]",
			name, w.pick("", "", "RUNNING, "), w.pick("SUCCESS", "SUCCESS", "SUCCESS", "FAILURE")))
		return &wired{tag: "Leaf", attrs: map[string]string{"name": name, "in": w.input(), "out": w.key()}}
	case kind == 1:
		n := w.call(w.node(depth - 1))
		for range w.IntN(3) {
			n.attrs[w.pick("a", "b", "c")] = w.input()
		}
		n.attrs["_autoremap"] = w.pick("true", "false")
		return n
	}
	n := &wired{tag: w.pick("Sequence", "Sequence", "ReactiveSequence", "Parallel")}
	for range 2 + w.IntN(2) {
		n.children = append(n.children, w.node(depth-1))
	}
	return n
}

func (w *wirer) rewire(root *wired) {
	nodes := root.all()
	switch n, kind := nodes[w.IntN(len(nodes))], w.IntN(4); {
	case kind == 0: // a rename throughout a part of the tree
		old := w.key()
		for _, below := range n.all() {
			for name, text := range below.attrs {
				if text == old {
					below.attrs[name] = "{renamed}"
				}
			}
		}
	case kind == 1 || n.attrs == nil: // an extraction, which may forget a key
		moved := *n
		*n = *w.call(&moved)
		n.attrs["_autoremap"] = w.pick("true", "false", "false")
		for _, key := range []string{"a", "b", "c"} {
			if w.IntN(4) > 0 {
				n.attrs[key] = "{" + key + "}"
			}
		}
	case n.tag == "Leaf" && kind == 2:
		n.attrs["in"] = w.input()
	case n.tag == "Leaf":
		n.attrs["out"] = w.key()
	case kind == 2:
		n.attrs[w.pick("a", "b", "c")] = w.input()
	default:
		delete(n.attrs, w.pick("a", "b", "c", "_autoremap"))
	}
}

// An observed run is what the engine gives the leaves, with no replay in between.
type observed struct {
	inputs      [][]string // by tick, each leaf's name and input
	roots       []map[string]any
	readsItsOut bool // some leaf has both its ports on one entry
}

func observe(t *testing.T, xml, yaml string) (o observed) {
	t.Helper()
	sc, err := scenario.Parse("s.yaml", []byte(yaml))
	must(t, err)
	var s *sim.Simulation
	var inputs []string
	s, err = sim.New(load(t, xml, spec.NoTarget), sc, sim.Options{Behavior: func(c sim.Call) bt.Status {
		before, _ := c.Ports.Lookup(c.Context, "in")
		inputs = append(inputs, fmt.Sprint(s.Header().Nodes[c.UID-1].Name, " ", before))
		status := c.Scripted()
		after, _ := c.Ports.Lookup(c.Context, "in")
		o.readsItsOut = o.readsItsOut || after != before
		return status
	}})
	must(t, err)
	for !s.Done() {
		_, _, err := s.Step()
		must(t, err)
		root := map[string]any{}
		for _, key := range []string{"a", "b", "c", "_p"} {
			root[key], _ = s.Instance().Get(key)
		}
		o.inputs, o.roots, inputs = append(o.inputs, inputs), append(o.roots, root), nil
	}
	return o
}

var (
	entryFinding = regexp.MustCompile(`^The entry (\w+) is `)
	unfedFinding = regexp.MustCompile(`(leaf\d+) \(t.xml:\d+\) is given in=.*\nIts port in (was fed by|led to)`)
)

const leafModel = `<TreeNodesModel><Action ID="Leaf"><input_port name="in"/><output_port name="out"/></Action></TreeNodesModel>`

func TestRewiringIsADifferenceExactlyWhenALeafGetsAnotherInput(t *testing.T) {
	runs, verdicts := 2000, map[bool]int{}
	if testing.Short() {
		runs = 250
	}
	for seed := range runs {
		w := wirer{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		root, models := w.node(3), w.pick("", leafModel)
		yaml := "{ticks: 6, blackboard: {a: given}, at: {3: {set: {b: later}}}, leaves: {" + strings.Join(w.results, ", ") + "}}"
		old := root.file(models)
		for range 1 + w.IntN(2) {
			w.rewire(root)
		}
		edited := root.file(models)
		was, is := observe(t, old, yaml), observe(t, edited, yaml)
		if models == "" && was.readsItsOut { // then no trace can tell which port wrote
			continue
		}
		tick, leaf := firstOtherInput(was, is)
		o := replayed(t, old, yaml, edited)
		isRight := o.Difference == nil && tick == 0
		if d := o.Difference; d != nil {
			if entry := entryFinding.FindStringSubmatch(d.Findings[0]); entry != nil {
				isRight = (tick == 0 || d.Tick < tick) && was.roots[d.Tick-1][entry[1]] != is.roots[d.Tick-1][entry[1]]
			} else if unfed := unfedFinding.FindStringSubmatch(o.Text()); unfed != nil { // neither entry was set
				isRight = (tick == 0 || d.Tick <= tick) && slices.Contains(was.inputs[d.Tick-1], unfed[1]+" <nil>")
			} else {
				isRight = d.Tick == tick && strings.Contains(o.Text(), leaf+" (t.xml") && strings.Contains(o.Text(), "is given in=")
			}
		}
		if verdicts[tick == 0]++; !isRight {
			t.Fatalf("seed %d: %q gets another input in tick %d\n%s\n\n%s\n%s\n%s%v", seed, leaf, tick, old, edited, yaml, o.Text(), o.Notices)
		}
	}
	if min(verdicts[true], verdicts[false]) < runs/10 {
		t.Errorf("too few edits of one kind: %v", verdicts)
	}
}

func TestMocksThatWriteNothingGiveTheVerdictOfThoseThatWrite(t *testing.T) {
	outputs, differences := regexp.MustCompile(`, outputs: \{.*?\}`), 0
	const runs = 250
	for seed := range runs {
		w := wirer{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		root := w.node(3)
		yaml := "{ticks: 3, blackboard: {a: a0, b: b0, c: c0, _p: p0}, leaves: {" + strings.ReplaceAll(strings.Join(w.results, ", "), "RUNNING, ", "") + "}}"
		old := root.file(leafModel)
		w.rewire(root)
		edited := root.file(leafModel)
		silent := outputs.ReplaceAllString(yaml, "")
		tick, leaf := firstOtherInput(observe(t, old, yaml), observe(t, edited, yaml))
		o := replayed(t, old, silent, edited)
		if strings.Contains(o.Text(), "where it was") { // a first value differs, which no write has replaced
			tick, leaf = firstOtherInput(observe(t, old, silent), observe(t, edited, silent))
		}
		if d := o.Difference; d == nil && tick != 0 || d != nil && (d.Tick != tick || !strings.Contains(d.Findings[0], leaf+" (t.xml")) {
			t.Fatalf("seed %d: %q gets another input in tick %d\n%s\n\n%s\n%s\n%s", seed, leaf, tick, old, edited, yaml, o.Text())
		} else if d != nil {
			differences++
		}
	}
	if differences < runs/10 || differences > runs*9/10 {
		t.Errorf("%d of %d edits are differences", differences, runs)
	}
}

// firstOtherInput returns 0 if there is none.
func firstOtherInput(was, is observed) (tick int, leaf string) {
	for i, calls := range was.inputs {
		for j, call := range calls {
			if is.inputs[i][j] != call {
				return i + 1, strings.Fields(call)[0]
			}
		}
	}
	return 0, ""
}
