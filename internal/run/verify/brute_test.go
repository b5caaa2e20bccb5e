package verify_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The brute force shares nothing with the search but the engine's exported API. It decides every fact before
// every tick, tries every sequence of results, lets the clock run, and keeps states as Save gives them.

const (
	bruteDepth  = 5
	bruteBudget = 6000 // ticks
)

type bruteWorld struct {
	facts   map[string]bool
	choices []int // of each, how many options are still to be tried
	taken   int
}

type bruteAction struct{}

func (*bruteAction) OnStart(c *bt.Context) bt.Status { return c.Agent().(*bruteWorld).choose() }

func (w *bruteWorld) below(options int) int {
	if w.taken == len(w.choices) {
		w.choices = append(w.choices, options-1)
	}
	w.taken++
	return w.choices[w.taken-1]
}

func (w *bruteWorld) choose() bt.Status {
	return []bt.Status{bt.Running, bt.Failure, bt.Success}[w.below(3)]
}

// deal tries every millisecond of a wait.
func (w *bruteWorld) deal(_ int32, lot spec.Lot) (int64, bool) {
	if lot.Only != nil {
		return lot.Only[w.below(len(lot.Only))], true
	}
	return lot.Least + int64(w.below(int(lot.Most-lot.Least)+1)), true
}

func (a *bruteAction) OnRunning(c *bt.Context) bt.Status { return a.OnStart(c) }
func (*bruteAction) OnHalted(*bt.Context)                {}

func (w *bruteWorld) nextChoices() bool {
	for len(w.choices) > 0 && w.choices[len(w.choices)-1] == 0 {
		w.choices = w.choices[:len(w.choices)-1]
	}
	if len(w.choices) > 0 {
		w.choices[len(w.choices)-1]--
	}
	return len(w.choices) > 0
}

func bruteFact(id string) bt.Node {
	return bt.ConditionFunc(id, func(c *bt.Context) bool { return c.Agent().(*bruteWorld).facts[id] })
}

var bruteTypes = []bt.Node{bruteFact("Ok"), bruteFact("Safe"), bt.Action("Move", bruteAction{}), bt.Action("Work", bruteAction{})}

// A view is what a property can see after a tick: each true atom, by its text.
type view map[string]bool

func (v view) see(path, kind string, status bt.Status) {
	note := func(question string, is bool) {
		if is {
			v[question+"('"+path+"')"] = true
		}
	}
	note("started", kind == record.Start)
	note("ticked", kind == record.Start || kind == record.Running)
	note("halted", kind == record.Halt)
	note("succeeded", status == bt.Success)
	note("failed", status == bt.Failure)
	v["running('"+path+"')"] = status == bt.Running
	for atom := range v {
		if opens := strings.HasPrefix(atom, "between('"+path+"',"); status == bt.Success && (opens || strings.HasSuffix(atom, ", '"+path+"')")) {
			v[atom] = opens
		}
	}
}

// mayMiss reports whether an atom may be true, though no event of a tick that faulted says so.
// A call that a fault cuts short has no event, and only the halt of its node follows.
func (v view) mayMiss(atoms ...string) bool {
	return slices.ContainsFunc(atoms, func(atom string) bool {
		question, node, _ := strings.Cut(atom, "(")
		return (question == "started" || question == "ticked") && !v[atom] && v["halted("+node]
	})
}

// firstView lists the claim's questions that look back, so that see finds them.
func (c claim) firstView() view {
	v := view{}
	for _, atom := range c.atoms {
		if strings.HasPrefix(atom, "between") {
			v[atom] = false
		}
	}
	return v
}

// next begins a tick: only what is running, or between two successes, carries over.
func (v view) next() view {
	next := view{}
	for atom, is := range v {
		if is && strings.HasPrefix(atom, "running") || strings.HasPrefix(atom, "between") {
			next[atom] = is
		}
	}
	return next
}

// A claim is a property over two literals, which the test can evaluate by itself.
type claim struct {
	kind    scenario.PropertyKind
	atoms   [2]string
	negated [2]bool
	within  int
}

func (c claim) property() *scenario.Property {
	var texts [2]string
	for i, atom := range c.atoms {
		if texts[i] = "(" + atom + ")"; c.negated[i] {
			texts[i] = "!" + texts[i]
		}
	}
	p := &scenario.Property{Kind: c.kind, Test: scenario.Text{Text: texts[0] + " && " + texts[1]}}
	switch c.kind {
	case scenario.When:
		p.Test.Text, p.Then.Text, p.Within = texts[0], texts[1], scenario.Deadline{Ticks: c.within}
	case scenario.Always:
		p.Test.Text = texts[0] + " || " + texts[1]
	}
	return p
}

// after returns whether the tick decides the claim, and the tick by which an answer is due, or 0.
func (c claim) after(v view, tick, due int) (bool, int) {
	first, second := v[c.atoms[0]] != c.negated[0], v[c.atoms[1]] != c.negated[1]
	switch c.kind {
	case scenario.Always:
		return !first && !second, 0
	case scenario.When:
		if first && due == 0 {
			due = tick + c.within
		}
		if second {
			due = 0
		}
		return due == tick, due
	}
	return first && second, 0
}

type bruteState struct {
	saved []byte
	view  view
	due   int
}

// bruteForce returns the length of the shortest run that decides the claim, or 0, and how deep it looked.
func bruteForce(t *rapid.T, tree *bt.Tree, c claim, period time.Duration) (shortest, depth int) {
	w, current, spent := &bruteWorld{}, view{}, 0
	in := tree.New(bt.WithAgent(w))
	for key, v := range map[string]int{"b": 1, "c": 0, treegen.Counter: 0} {
		in.Set(key, v)
	}
	save := func() []byte {
		data, err := in.Save()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	level := []bruteState{{saved: save(), view: c.firstView()}}
	for tick := 1; tick <= bruteDepth; tick++ {
		var next []bruteState
		seen := map[string]bool{}
		for _, state := range level {
			for bits := range 8 {
				w.facts = map[string]bool{"Ok": bits&1 != 0, "Safe": bits&2 != 0}
				for more := true; more; more = w.nextChoices() {
					if spent++; spent > bruteBudget {
						return 0, tick - 1
					}
					in = restored(t, tree, w, state.saved, &current)
					in.Set("a", bits>>2)
					current, w.taken = state.view.next(), 0
					_, fault := in.TickAt(time.Duration(tick-1) * period)
					a, _ := in.Get("a")
					current["holds(Ok)"], current["a == 1"] = w.facts["Ok"], fmt.Sprint(a) == "1"
					decided, due := c.after(current, tick, state.due)
					if decided {
						return tick, tick
					}
					if fault != nil {
						continue
					}
					saved := save()
					if identity := fmt.Sprint(due, current.next(), string(saved)); !seen[identity] {
						seen[identity] = true
						next = append(next, bruteState{saved, current, due})
					}
				}
			}
		}
		level = next
	}
	return 0, bruteDepth
}

func restored(t *rapid.T, tree *bt.Tree, w *bruteWorld, saved []byte, current *view) *bt.Instance {
	in := tree.New(bt.WithAgent(w))
	if err := in.Restore(saved); err != nil {
		t.Fatal(err)
	}
	inside.SetTriggers(in, func(int32) bool { return w.choose() == bt.Success })
	inside.SetDealer(in, w.deal)
	in.Observe(func(e bt.Event) {
		if e.Node.UID() != 0 && e.Kind != bt.EventFault {
			current.see(e.Node.Path(), e.Kind.String(), e.Status)
		}
	})
	return in
}

func loadXML(t interface{ Fatal(...any) }, xml string) *project.Project {
	return loadFor(t, xml, spec.NoTarget)
}

func loadFor(t interface{ Fatal(...any) }, xml string, target spec.Target) *project.Project {
	p, err := project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.For(target), FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAnswersEqualBruteForce(t *testing.T) {
	var held, long int
	treegen.Check(t, 300, func(t *rapid.T) {
		drawn := treegen.Draw(t, treegen.Options{
			MaxNodes: 9, Types: slices.Repeat(bruteTypes, 3), Guards: true, Subtrees: true, Nav2: true,
			PostScripts: rapid.IntRange(0, 3).Draw(t, "post") == 0,
		})
		// Any property may name Ok and a, so the tree must have them.
		drawn.Root = bt.ReactiveSequence(bt.ForceSuccess(bruteTypes[0]).With("_skipIf", "a == 7"), drawn.Root)
		tree, err := drawn.Compile()
		xml, xmlErr := drawn.XML()
		if err != nil || xmlErr != nil {
			t.Fatal(err, xmlErr)
		}
		t.Log(xml)
		p := loadXML(t, xml)
		sc := &scenario.Scenario{
			Period:     rapid.SampledFrom([]time.Duration{7 * time.Millisecond, 10 * time.Millisecond}).Draw(t, "period"),
			Blackboard: []scenario.Entry{{Key: key("b"), Value: 1}, {Key: key("c"), Value: 0}, {Key: key(treegen.Counter), Value: 0}},
			Values:     []scenario.Choice{{Key: key("a"), Values: []any{0, 1}}},
		}
		c := drawClaim(t, p, sc)
		result, err := verify.Check(context.Background(), p, sc, c.property(), drawOptions(t, verify.Options{MaxStates: 2000}))
		if err != nil {
			t.Fatal(err)
		}
		want, depth := bruteForce(t, tree, c, sc.Period)
		got := 0
		if result.Run != nil {
			got = result.Run.Scenario.Ticks
			checkReplay(t, result.Run, c)
		} else if result.Verdict == verify.Unknown {
			depth = min(depth, result.Depth)
		}
		if got != want && (got > 0 && got <= depth || want > 0 && want <= depth) {
			t.Fatalf("%s\nbrute force finds %d ticks, looking at %d", result.Headline(), want, depth)
		}
		if result.Run == nil && result.Verdict != verify.Unknown && depth == bruteDepth {
			held++
		}
		if want > 1 {
			long++
		}
	})
	if t.Logf("%d complete searches, %d runs of several ticks", held, long); !testing.Short() && (held < 40 || long < 40) {
		t.Error("the random cases are too one-sided to show much")
	}
}

func drawOptions(t *rapid.T, o verify.Options) verify.Options {
	if rapid.Bool().Draw(t, "large") {
		return verify.AsIfLarge(o)
	}
	return o
}

func key(text string) scenario.Text { return scenario.Text{Text: text} }

func drawClaim(t *rapid.T, p *project.Project, sc *scenario.Scenario) claim {
	all, err := verify.Check(context.Background(), p, sc, nil, verify.Options{MaxStates: 1})
	if err != nil {
		t.Fatal(err)
	}
	atoms := []string{"holds(Ok)", "a == 1"}
	for _, n := range all.Nodes[3:] {
		for _, question := range []string{"running", "started", "halted", "ticked", "succeeded", "failed"} {
			atoms = append(atoms, question+"('"+n.Path.String()+"')")
		}
		if other := rapid.SampledFrom(all.Nodes).Draw(t, "until"); strings.Contains(n.Path.String(), "::") && strings.Contains(other.Path.String(), "::") && other.UID != n.UID {
			atoms = append(atoms, fmt.Sprintf("between('%s', '%s')", n.Path, other.Path))
		}
	}
	c := claim{
		kind:   rapid.SampledFrom([]scenario.PropertyKind{scenario.Never, scenario.When, scenario.Always, scenario.Reachable}).Draw(t, "kind"),
		within: rapid.IntRange(0, 3).Draw(t, "within"),
	}
	for i := range c.atoms {
		c.atoms[i] = atoms[rapid.Uint64().Draw(t, "atom")*0x9E3779B97F4A7C15>>32%uint64(len(atoms))]
		c.negated[i] = rapid.IntRange(0, 3).Draw(t, "negated") == 3 != (c.kind == scenario.Always)
	}
	return c
}

// checkReplay writes the run as YAML, reads it back, and runs it as bt run would.
func checkReplay(t *rapid.T, run *verify.Run, c claim) {
	run.Scenario = throughYAML(t, run.Scenario)
	header, ticks, err := run.Replay()
	if err != nil {
		t.Fatal(err)
	}
	current, a, due := c.firstView(), "", 0
	for i, tick := range ticks {
		current = current.next()
		for _, e := range tick.Events {
			path := header.Nodes[e.UID-1].Path.String()
			current.see(path, e.Kind, bt.Status(e.Status))
			current.see(fmt.Sprint(path, "::", e.UID), e.Kind, bt.Status(e.Status))
		}
		if v, written := tick.Set["a"]; written {
			a = fmt.Sprint(v)
		}
		current["holds(Ok)"], current["a == 1"] = run.Facts[i]["Ok"], a == "1"
		var decided bool
		if len(tick.Faults) > 0 && current.mayMiss(c.atoms[:]...) {
			continue
		}
		if decided, due = c.after(current, tick.Number, due); decided != (i == len(run.Facts)-1) {
			t.Fatalf("replayed, tick %d of %d decides the property: %v", tick.Number, len(run.Facts), decided)
		}
	}
	if len(ticks) != len(run.Facts) {
		t.Fatalf("the replay has %d ticks, not %d", len(ticks), len(run.Facts))
	}
}
