package verify_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Soundness itself: trees of real nodes run at random on the plain engine, and whatever such a run shows must
// not be proved impossible. The prover gets the nodes as bttest does, or only their models as bt verify does.

// A realWorld is the agent of the real nodes.
type realWorld struct {
	*rand.Rand
	facts       map[string]bool // in this tick
	skips       bool            // actions may be SKIPPED, which a proof covers only if it has their types
	parentsSkip bool            // and so may unknown decorators, unless the target has no such status
}

func worldOf(c *bt.Context) *realWorld { return c.Agent().(*realWorld) }

var allResults = []bt.Status{bt.Running, bt.Success, bt.Failure, bt.Skipped}

func oneOf[T any](w *realWorld, options ...T) T { return options[w.IntN(len(options))] }

func (w *realWorld) result() bt.Status {
	if w.skips {
		return oneOf(w, allResults...)
	}
	return oneOf(w, allResults[:3]...)
}

func (w *realWorld) lawful(s bt.Status) bt.Status {
	if s == bt.Skipped && !w.parentsSkip {
		return bt.Failure
	}
	return s
}

type realMove struct{}

func (*realMove) OnStart(c *bt.Context) bt.Status   { return worldOf(c).result() }
func (*realMove) OnRunning(c *bt.Context) bt.Status { return worldOf(c).result() }
func (*realMove) OnHalted(*bt.Context)              {}

type realMeasure struct {
	Level bt.Out[int]     `port:"level"`
	Ratio bt.Out[float64] `port:"ratio"`
	Mode  bt.Out[string]  `port:"mode"`
}

func (m *realMeasure) OnStart(c *bt.Context) bt.Status {
	m.OnHalted(c)
	return worldOf(c).result()
}

func (m *realMeasure) OnHalted(c *bt.Context) {
	w := worldOf(c)
	if w.IntN(2) == 0 {
		m.Level.Set(c, w.IntN(12)-2)
	}
	if w.IntN(2) == 0 {
		m.Ratio.Set(c, oneOf(w, 0, 0.5, 0.5+1e-8, 0.5-1e-8, 0.6, math.NaN(), math.Inf(1)))
	}
	if w.IntN(2) == 0 {
		m.Mode.Set(c, oneOf(w, "dock", "", "idle", "e", "zzz"))
	}
}
func (m *realMeasure) OnRunning(c *bt.Context) bt.Status { return m.OnStart(c) }

// A realDoor gives one answer in a tick for each name and each value of its port.
type realDoor struct {
	Side bt.In[any] `port:"side" default:"0"`
}

func (d *realDoor) Check(c *bt.Context) bool {
	w, question := worldOf(c), fmt.Sprint(d.Side.Get(c), strings.HasSuffix(c.Path(), "front"))
	if _, asked := w.facts[question]; !asked {
		w.facts[question] = w.IntN(2) == 0
	}
	return w.facts[question]
}

// wildControl does anything that the laws allow.
type wildControl struct{}

func (*wildControl) Tick(c *bt.Context, children []bt.Child) bt.Status {
	w := worldOf(c)
	for range w.IntN(4) {
		if child := oneOf(w, children...); w.IntN(4) == 0 {
			child.Reset()
		} else {
			child.Tick()
		}
	}
	return w.lawful(oneOf(w, allResults...))
}
func (*wildControl) OnHalted(*bt.Context) {}

type wildDecorator struct{ wildControl }

func (d *wildDecorator) Tick(c *bt.Context, child bt.Child) bt.Status {
	return d.wildControl.Tick(c, []bt.Child{child})
}

// A machine is a decorator that a random table drives. It keeps what it read in a local variable while its child runs.
type machine struct {
	Input   bt.In[any] `port:"input" default:"{a}"`
	table   [16]uint8  `bt:"shared"`
	results int        `bt:"shared"` // how many of allResults it has
	state   uint8
}

func (m *machine) Tick(c *bt.Context, child bt.Child) bt.Status {
	row, status := m.state, bt.Failure
	m.state = 0
	for step := range 2 {
		input, _ := m.Input.Lookup(c)
		if row = m.table[(int(row)+step+len(fmt.Sprint(input)))%16]; fmt.Sprint(input) == "1" {
			row++
		}
		switch row % 4 {
		case 0:
			child.Reset()
		case 1, 2:
			status = child.Tick()
		}
	}
	m.state = (row + uint8(status)) % 3
	return allResults[(int(row/4)+int(status))%m.results]
}
func (m *machine) OnHalted(*bt.Context) { m.state = m.table[m.state] % 3 }

// lateGate lets its child run only from the third tick of a run on, which a search at time 0 would never see.
type lateGate struct{}

func (*lateGate) Tick(c *bt.Context, child bt.Child) bt.Status {
	if c.Now() < 2*realPeriod {
		return bt.Failure
	}
	return child.Tick()
}
func (*lateGate) OnHalted(*bt.Context) {}

const (
	realPeriod = 20 * time.Millisecond
	realModels = `<TreeNodesModel><Condition ID="Door"><input_port name="side"/></Condition><Action ID="Measure">
		<output_port name="level" type="int"/><output_port name="ratio" type="double"/><output_port name="mode"/></Action></TreeNodesModel></root>`
)

var asVersion3 = strings.NewReplacer(` BTCPP_format="4"`, "", "_count=", "_threshold=", "SequenceWithMemory", "SequenceStar", "<SubTree ", "<SubTreePlus ", "_autoremap", "__autoremap")

var realEntries = map[string]any{"a": 0, "b": 1, "c": 0, treegen.Counter: 0, "laps": 0, "level": 0, "ratio": 0.0, "mode": "idle"}

// drawRealTypes returns the types, and the nodes that a tree may make of them.
func drawRealTypes(t *rapid.T, controls bool, results int) (types, nodes []bt.Node) {
	var table [16]uint8
	copy(table[:], rapid.SliceOfN(rapid.Uint8(), 16, 16).Draw(t, "table"))
	move, measure, door := bt.Action("Move", realMove{}), bt.Action("Measure", realMeasure{}), bt.Condition("Door", realDoor{})
	parents := []bt.Node{bt.Decorator("Wild", wildDecorator{}), bt.Decorator("Machine", machine{table: table, results: results}), bt.Decorator("Late", lateGate{})}
	if controls {
		parents = append(parents, bt.Control("WildControl", wildControl{}))
	}
	test := rapid.SampledFrom([]string{
		"@level > 3 && @level != 7", "2 < @level <= 4", "@ratio == 0.5 && @ratio > 0.5", "@ratio < 0.5 && @ratio > 0.5",
		"@mode == 'dock' || @mode > 'e'", "@level * 2 == 10", "@laps == 2",
	}).Draw(t, "test")
	output := regexp.MustCompile(`level|ratio|mode|$`).FindString(test)
	measuring := measure.With(cmp.Or(output, "level"), "{@"+cmp.Or(output, "level")+"}")
	return append(parents, move, measure, door), append(parents, parents[1],
		move, move.With("_post", "@laps += 1"), move.With("_failureIf", test), measuring, measuring.With("_successIf", test),
		door, door.Named("front"), door.With("side", "{@b}"))
}

// realRuns returns, for each pair of literals that some tick of a random run made true, the earliest such tick and how many there were.
func realRuns(t *rapid.T, tree *bt.Tree, atoms []string, skips, parentsSkip bool) (earliest, count map[claim]int) {
	w := &realWorld{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), skips: skips, parentsSkip: parentsSkip}
	earliest, count = map[claim]int{}, map[claim]int{}
	for range 60 {
		in, current := tree.New(bt.WithAgent(w), bt.WithSeed(w.Uint64())), view{}
		for name, v := range realEntries {
			in.Set(name, v)
		}
		inside.SetTriggers(in, func(int32) bool { return w.IntN(2) == 0 })
		in.Observe(func(e bt.Event) {
			if e.Node.UID() != 0 && e.Kind != bt.EventFault {
				current.see(fmt.Sprint(e.Node.Path(), "::", e.Node.UID()), e.Kind.String(), e.Status)
			}
		})
		for tick, fault := 1, error(nil); tick <= 6 && fault == nil; tick++ {
			current, w.facts = current.next(), map[string]bool{}
			_, fault = in.TickAt(time.Duration(tick-1) * realPeriod)
			for i, first := range atoms {
				for _, second := range atoms[:i] {
					if fault != nil && current.mayMiss(first, second) {
						continue
					}
					c := claim{kind: scenario.Never, atoms: [2]string{first, second}, negated: [2]bool{!current[first], !current[second]}}
					earliest[c], count[c] = min(cmp.Or(earliest[c], tick), tick), count[c]+1
				}
			}
		}
	}
	return earliest, count
}

func TestNoRealRunBreaksAProof(t *testing.T) {
	seen := map[string]int{}
	treegen.Check(t, 200, func(t *rapid.T) {
		hasTypes := rapid.Bool().Draw(t, "as in bttest")
		target := rapid.SampledFrom([]spec.Target{spec.NoTarget, spec.Jazzy, spec.Rolling, spec.Humble}).Draw(t, "target")
		parentsSkip, results := hasTypes || !target.In(spec.Version3), 3
		if parentsSkip {
			results++
		}
		types, nodes := drawRealTypes(t, hasTypes, results)
		if target.In(spec.Version3) { // it has no scripts, and no @
			nodes = slices.DeleteFunc(nodes, func(n bt.Node) bool {
				return slices.ContainsFunc(inside.Def(n).Attrs, func(a def.Attr) bool { return a.IsScript() || strings.Contains(a.Text, "@") })
			})
		}
		drawn := treegen.Draw(t, treegen.Options{
			Target: target, MaxNodes: 8, Types: nodes, Guards: true, Subtrees: true, Nav2: true, HaltFirst: hasTypes, Faults: rapid.Bool().Draw(t, "faults"),
		})
		tree, err := drawn.Compile()
		xml, xmlErr := drawn.XML()
		if err != nil || xmlErr != nil {
			t.Fatal(err, xmlErr)
		}
		xml = strings.Replace(regexp.MustCompile(`(?s)<TreeNodesModel.*</TreeNodesModel>`).ReplaceAllString(xml, ""), "</root>", realModels, 1)
		if target.In(spec.Version3) {
			xml = asVersion3.Replace(xml)
		}
		t.Log(xml)
		p, options := loadFor(t, xml, target), drawOptions(t, verify.Options{MaxStates: 1500, MaxMemory: 2 << 20})
		if hasTypes {
			options.Types, _ = stock.ByID(types)
		}
		sc := &scenario.Scenario{Period: realPeriod}
		for _, name := range slices.Sorted(maps.Keys(realEntries)) {
			sc.Blackboard = append(sc.Blackboard, scenario.Entry{Key: key(name), Value: realEntries[name]})
		}
		prove := func(c claim) *verify.Result {
			result, err := verify.Check(t.Context(), p, sc, c.property(), options)
			if err != nil {
				t.Fatal(err)
			}
			if result.Run != nil {
				checkReplay(t, result.Run, c)
			}
			return result
		}

		atoms := drawAtoms(t, tree)
		earliest, count := realRuns(t, tree, atoms, hasTypes, parentsSkip)
		broken := slices.SortedFunc(maps.Keys(count), func(a, b claim) int {
			return cmp.Or(count[a]-count[b], strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
		})
		for _, c := range broken[:min(4, len(broken))] { // the rarest are the likeliest to be missed
			r := prove(c)
			if r.Run == nil && (r.Verdict != verify.Unknown || len(r.Gaps) == 0 && r.Depth >= earliest[c]) ||
				r.Run != nil && len(r.Gaps) == 0 && r.Run.Scenario.Ticks > earliest[c] {
				t.Fatalf("a real run breaks it in tick %d, but the answer is\n%s", earliest[c], verify.Report(r))
			}
			if r.Run != nil {
				seen["counterexamples"]++
				seen["scripted decisions"] += min(len(r.Run.Scenario.Decisions), 1)
				seen["real decorators"] += strings.Count(verify.Report(r), "are run for real")
				seen["outputs"] += strings.Count(verify.Report(r), "declared outputs")
			}
		}
		// A prover that proved nothing would pass so far.
		if c := (claim{kind: scenario.Never, atoms: [2]string{atoms[1], atoms[0]}}); count[c] == 0 && prove(c).Verdict == verify.Holds {
			seen["proofs"]++
		}
	})
	if t.Log(seen); len(seen) < 5 || slices.Min(slices.Collect(maps.Values(seen))) < 20 {
		t.Error("the random cases are too one-sided to show much")
	}
}

func drawAtoms(t *rapid.T, tree *bt.Tree) (atoms []string) {
	o, questions := inside.Outline(tree), []string{"running", "started", "halted", "ticked", "succeeded", "failed"}
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "atoms"), 0))
	for range 12 {
		node := random.Int32N(int32(len(o.Nodes)))
		atoms = append(atoms, fmt.Sprintf("%s('%s::%d')", questions[random.IntN(len(questions))], o.Path(node), node+1))
	}
	return atoms
}
