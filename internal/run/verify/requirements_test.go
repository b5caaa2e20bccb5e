package verify_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/text/source"
)

// What can still happen, what never comes and where runs are cut off all depend on the whole graph of states.
// So here the brute force builds that, for trees without a clock. It keeps whole views of the ticks before.

// A requirement is a claim under assumptions. An atom of either may be previous(X), where X is an atom or its negation.
type requirement struct {
	claim
	assumed []claim
}

func (r requirement) atoms() (atoms []string) {
	for _, c := range append([]claim{r.claim}, r.assumed...) {
		atoms = append(atoms, c.atoms[:]...)
	}
	return atoms
}

// look returns whether a literal is true in the first of some ticks, which are given latest first.
func look(literal string, ticks []view) bool {
	if inner, ok := strings.CutPrefix(literal, "previous("); ok {
		return len(ticks) > 1 && look(strings.TrimSuffix(inner, ")"), ticks[1:])
	}
	if inner, ok := strings.CutPrefix(literal, "!("); ok {
		return !look(strings.TrimSuffix(inner, ")"), ticks)
	}
	return ticks[0][literal]
}

type graphState struct {
	saved []byte
	past  []view // latest first
	left  int    // 1 + the ticks that remain for an answer, or 0
	depth int

	next             []*graphState
	faults, achieves bool // some tick from here does
}

// A graphAnswer has lengths of shortest runs, which are -1 where there is none.
type graphAnswer struct {
	decided, stuck, cutOff, owing int
	faults, impossible            bool
	came                          [2]bool // each literal has had the value that it needs to decide the claim
	ticked                        map[string]bool
}

func bruteGraph(t *rapid.T, tree *bt.Tree, r requirement) (answer graphAnswer, complete bool) {
	const budget = 2500
	w, current, spent := &bruteWorld{}, view{}, 0
	in := tree.New(bt.WithAgent(w))
	for key, v := range map[string]int{"b": 1, "c": 0, treegen.Counter: 0} {
		in.Set(key, v)
	}
	first, _ := in.Save()
	all, known, atoms := []*graphState{{saved: first}}, map[string]*graphState{}, r.atoms()
	answer = graphAnswer{decided: -1, ticked: map[string]bool{}}
	for i := 0; i < len(all); i++ {
		from := all[i]
		for bits := range 8 {
			w.facts = map[string]bool{"Ok": bits&1 != 0, "Safe": bits&2 != 0}
			for more := true; more; more = w.nextChoices() {
				if spent++; spent > budget {
					return answer, false
				}
				in = restored(t, tree, w, from.saved, &current)
				in.Set("a", bits>>2)
				if current, w.taken = (view{}), 0; len(from.past) > 0 {
					current = from.past[0].next()
				}
				_, fault := in.TickAt(0)
				a, _ := in.Get("a")
				current["holds(Ok)"], current["holds(Safe)"], current["a == 1"] = w.facts["Ok"], w.facts["Safe"], fmt.Sprint(a) == "1"
				past, seen, remembered := append([]view{current}, from.past...), view{}, ""
				for _, atom := range atoms {
					seen[atom] = look(atom, past)
					for inner := atom; strings.HasPrefix(inner, "previous("); {
						inner = strings.TrimSuffix(strings.TrimPrefix(inner, "previous("), ")")
						remembered += fmt.Sprint(look(inner, past))
					}
				}
				if slices.ContainsFunc(r.assumed, func(c claim) bool { broken, _ := c.after(seen, 1, 0); return broken }) {
					continue
				}
				for atom, is := range current {
					answer.ticked[atom] = answer.ticked[atom] || is
				}
				for i, atom := range r.claim.atoms {
					answer.came[i] = answer.came[i] || seen[atom] != r.negated[i] != (r.kind == scenario.Always)
				}
				decided, due := r.after(seen, 1, from.left)
				if decided && answer.decided < 0 {
					answer.decided = from.depth + 1
				}
				if from.achieves = from.achieves || decided; fault != nil {
					from.faults, answer.faults = true, true
					continue
				}
				saved, _ := in.Save()
				to := &graphState{saved: saved, past: past[:min(3, len(past))], left: max(due-1, 0), depth: from.depth + 1}
				b, _ := in.Get("b")
				c, _ := in.Get("c")
				identity := fmt.Sprint(to.left, remembered, b, c, withoutInputs(t, saved))
				if known[identity] == nil {
					known[identity], all = to, append(all, to)
				}
				if !slices.Contains(from.next, known[identity]) {
					from.next = append(from.next, known[identity])
				}
			}
		}
	}
	answer.analyse(all)
	return answer, true
}

// withoutInputs drops the counts of writes to the inputs, which would make every state new.
func withoutInputs(t *rapid.T, data []byte) string {
	state, err := saved.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	state.Entries = slices.DeleteFunc(state.Entries, func(e saved.Entry) bool { return e.Scope == 0 && slices.Contains(treegen.Inputs, e.Key) })
	return string(state.Encode())
}

func (a *graphAnswer) analyse(all []*graphState) {
	hopeful, doomed := map[*graphState]bool{}, map[*graphState]bool{}
	for size := -1; size != len(hopeful)+len(doomed); {
		size = len(hopeful) + len(doomed)
		for _, s := range all {
			if s.achieves || s.faults || slices.ContainsFunc(s.next, func(to *graphState) bool { return hopeful[to] }) {
				hopeful[s] = true
			}
			if !s.faults && !slices.ContainsFunc(s.next, func(to *graphState) bool { return !doomed[to] }) {
				doomed[s] = true
			}
		}
	}
	a.stuck, a.cutOff, a.owing, a.impossible = -1, -1, -1, doomed[all[0]]
	for _, s := range slices.Backward(all) {
		if !hopeful[s] {
			a.stuck = s.depth
		}
		if len(s.next) == 0 && !s.faults {
			if a.cutOff = s.depth; s.left > 0 {
				a.owing = s.depth
			}
		}
	}
}

func drawRequirement(t *rapid.T, tree *bt.Tree) (r requirement) {
	o, random := inside.Outline(tree), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "requirement"), 0))
	questions := []string{"running", "running", "started", "halted", "ticked", "succeeded", "failed"}
	draw := func(kind scenario.PropertyKind, worldly int) claim {
		c := claim{kind: kind, within: random.IntN(3)}
		for i := range c.atoms {
			c.atoms[i] = fmt.Sprintf("%s('%s')", questions[random.IntN(len(questions))], o.Path(5+random.Int32N(int32(len(o.Nodes)-5))))
			if random.IntN(10) < worldly {
				c.atoms[i] = []string{"holds(Ok)", "holds(Safe)", "a == 1"}[random.IntN(3)]
			}
			if random.IntN(6) == 0 {
				c.atoms[i] = "!(" + c.atoms[i] + ")"
			}
			for range []int{0, 0, 0, 1, 1, 2}[random.IntN(6)] {
				c.atoms[i] = "previous(" + c.atoms[i] + ")"
			}
			c.negated[i] = random.IntN(2) == 0
		}
		return c
	}
	kinds := []scenario.PropertyKind{scenario.Never, scenario.When, scenario.Always, scenario.Reachable, scenario.AlwaysReachable, scenario.AlwaysReachable}
	r.claim = draw(kinds[random.IntN(len(kinds))], 2)
	for range random.IntN(4) {
		r.assumed = append(r.assumed, draw(scenario.Always, 5))
	}
	if r.kind == scenario.When && random.IntN(3) == 0 { // cut off the runs in which the when has come
		came := "previous(" + r.claim.atoms[0] + ")"
		r.negated[0], r.assumed = false, append(r.assumed, claim{kind: scenario.Always, atoms: [2]string{came, came}, negated: [2]bool{true, true}})
	}
	return r
}

func lengthOf(run *verify.Run) int {
	if run == nil {
		return -1
	}
	return run.Scenario.Ticks
}

var usesTimeOrWrites = regexp.MustCompile(`msec|hz=|seconds|SpeedController|Updated`)

func TestRequirementsEqualBruteForce(t *testing.T) {
	seen := map[string]int{}
	treegen.Check(t, 500, func(t *rapid.T) {
		drawn := treegen.Draw(t, treegen.Options{MaxNodes: 8, Types: slices.Repeat(bruteTypes, 4), Guards: true, Subtrees: true, Nav2: true})
		// Any expression may name Ok, Safe and a, so the tree must have them.
		drawn.Root = bt.ReactiveSequence(bt.ForceSuccess(bruteTypes[0]).With("_skipIf", "a == 7"), bt.ForceSuccess(bruteTypes[1]), drawn.Root)
		tree, err := drawn.Compile()
		xml, xmlErr := drawn.XML()
		if err != nil || xmlErr != nil {
			t.Fatal(err, xmlErr)
		}
		if usesTimeOrWrites.MatchString(xml) {
			return
		}
		r := drawRequirement(t, tree)
		want, complete := bruteGraph(t, tree, r)
		if !complete {
			return
		}
		sc, property := parseYAML(t, "blackboard: {b: 1, c: 0, count: 0}\nvalues: {a: [0, 1]}"), r.property()
		for _, c := range r.assumed {
			sc.Assume = append(sc.Assume, c.property().Test)
		}
		t.Log(xml, property, sc.Assume)
		p, options := loadXML(t, xml), drawOptions(t, verify.Options{Workers: 2})
		got, err := verify.Check(t.Context(), p, sc, property, options)
		if (err != nil) != want.impossible || err != nil && !strings.Contains(err.Error(), "cannot all be true") {
			t.Fatalf("the error is %v, and the brute force says %+v", err, want)
		}
		if want.impossible {
			seen["impossible assumptions"]++
			return
		}
		want.check(t, got, r, seen)
		for _, run := range []*verify.Run{got.Run, got.Stuck, got.CutOff} {
			if lengthOf(run) > 0 {
				checkByFollower(t, run, run == got.Run, sc.Assume, property)
			}
		}

		if got, err = verify.Check(t.Context(), p, sc, nil, options); err != nil {
			t.Fatal(err)
		}
		isTicked := func(uid int) bool { return uid == 0 || want.ticked["ticked('"+got.Nodes[uid-1].Path.String()+"')"] }
		for _, n := range got.Nodes {
			if isDead := !isTicked(n.UID) && isTicked(n.Parent); !want.faults && isDead != slices.Contains(got.Dead, n.UID) {
				t.Fatalf("the brute force says that %s is dead: %v\n%s", n.Path, isDead, verify.Report(got))
			}
		}
	})
	if t.Log(seen); !testing.Short() && (len(seen) < 8 || slices.Min(slices.Collect(maps.Values(seen))) < 3) {
		t.Error("the random cases are too one-sided to show much")
	}
}

func (a graphAnswer) check(t *rapid.T, got *verify.Result, r requirement, seen map[string]int) {
	decided, stuck, cutOff, verdict := a.decided, -1, a.cutOff, verify.Holds
	if r.kind == scenario.AlwaysReachable {
		decided, stuck = -1, a.stuck
	}
	switch isWanted := r.kind == scenario.Reachable; {
	case decided > 0 && isWanted:
	case decided > 0, stuck >= 0, isWanted && !a.faults:
		verdict = verify.Violated
	case a.owing > 0:
		verdict, cutOff = verify.Unknown, a.owing
	case a.faults:
		verdict = verify.Faults
	}
	if decided > 0 { // the search ends there
		cutOff = -1
	}
	idle := 0
	if verdict == verify.Holds && r.kind != scenario.Reachable && r.kind != scenario.AlwaysReachable {
		for i, came := range a.came {
			if !came && (i == 0 || r.kind != scenario.When) {
				idle++
			}
		}
	}
	const form = "verdict %d, run %d, stuck %d, cut off %d, warnings %d"
	is := fmt.Sprintf(form, got.Verdict, lengthOf(got.Run), lengthOf(got.Stuck), lengthOf(got.CutOff), len(got.Warnings))
	if want := fmt.Sprintf(form, verdict, decided, stuck, cutOff, idle+min(cutOff+1, 1)); is != want {
		t.Fatalf("got  %s\nwant %s\n%s", is, want, verify.Report(got))
	}
	for what, is := range map[string]bool{
		"long runs": decided > 1, "late stuck states": stuck > 0, "cut off": cutOff > 0, "vacuous": idle > 0, "left owing": verdict == verify.Unknown,
		"proofs": verdict == verify.Holds && decided < 0 && idle == 0, "always reachable": verdict == verify.Holds && r.kind == scenario.AlwaysReachable,
	} {
		if is {
			seen[what]++
		}
	}
}

// checkByFollower replays a run, and evaluates the assumptions and the property over what was recorded.
func checkByFollower(t *rapid.T, run *verify.Run, decides bool, assume []scenario.Text, p *scenario.Property) {
	run.Scenario = throughYAML(t, run.Scenario)
	header, ticks, err := run.Replay()
	if err != nil || len(ticks) != len(run.Facts) {
		t.Fatalf("the replay has %d ticks of %d: %v", len(ticks), len(run.Facts), err)
	}
	var mistakes source.List
	var all []*query.Expression
	follower := query.Follow(header, treegen.Inputs)
	for _, text := range append([]scenario.Text{p.Test, cmp.Or(p.Then, p.Test)}, assume...) {
		all = append(all, follower.Compile(query.Text{Code: text.Text}, &mistakes))
	}
	if err := mistakes.Err(); err != nil {
		t.Fatal(err)
	}
	c, due := claim{kind: p.Kind, atoms: [2]string{"test", "then"}, within: p.Within.Ticks}, 0
	for i, tick := range ticks {
		follower.Step(tick, run.Facts[i])
		var values []bool
		for _, e := range all {
			is, err := e.Eval()
			if err != nil {
				t.Fatal(err)
			}
			values = append(values, is)
		}
		if slices.Contains(values[2:], false) {
			t.Fatalf("replayed, tick %d breaks an assumption", tick.Number)
		}
		var decided bool
		decided, due = c.after(view{"test": values[0], "then": values[1]}, tick.Number, due)
		if p.Kind != scenario.AlwaysReachable && decided != (decides && i == len(ticks)-1) {
			t.Fatalf("replayed, tick %d of %d decides the property: %v", tick.Number, len(ticks), decided)
		}
	}
}
