package verify

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
)

// A property sees few of the runs that a wrong merge would lose, whereas the number of states sees most.
// So the search with no property is held against an enumeration that merges nothing within a tick.

type findings struct {
	States, Stuck, TicksToStuck int
	Dead                        []int
	TicksToFault                map[int]int // by UID
}

type enumerated struct {
	state     string
	depth     int
	next      []*enumerated
	canFinish bool
}

// everyRun runs a tick once for each sequence of choices, and reports whether visit let it finish.
func everyRun(t *ticker, state string, visit func(outcome) bool) bool {
	var path []branch
	for more := true; more; {
		taken := 0
		t.choose = func(c choice) int {
			if taken++; taken > len(path) {
				path = append(path, branch{options: int32(c.options)})
			}
			return int(path[taken-1].option)
		}
		if out, _ := t.run(0, []byte(state)); !visit(out) {
			return false
		}
		for len(path) > 0 && path[len(path)-1].option+1 == path[len(path)-1].options {
			path = path[:len(path)-1]
		}
		if more = len(path) > 0; more {
			path[len(path)-1].option++
		}
	}
	return true
}

// enumerate gives up after so many runs.
func enumerate(t *ticker, runs int) (f findings, complete bool) {
	w := t.world
	all := []*enumerated{{state: string(t.nextState(nil, 0))}}
	known := map[string]*enumerated{all[0].state: all[0]}
	f.TicksToFault = map[int]int{}
	for i := 0; i < len(all); i++ {
		from := all[i]
		if !everyRun(t, from.state, func(out outcome) bool {
			from.canFinish = from.canFinish || out.finished
			if fault, ok := errors.AsType[*bt.Fault](out.fault); !ok {
				state := string(t.nextState(nil, w.sim.Period()))
				if known[state] == nil {
					known[state] = &enumerated{state: state, depth: from.depth + 1}
					all = append(all, known[state])
				}
				from.next = append(from.next, known[state])
			} else if f.TicksToFault[fault.Node.UID()] == 0 {
				f.TicksToFault[fault.Node.UID()] = from.depth + 1
			}
			runs--
			return runs > 0
		}) {
			return f, false
		}
	}
	for changed := true; changed; {
		changed = false
		for _, e := range slices.Backward(all) {
			if !e.canFinish && slices.ContainsFunc(e.next, func(to *enumerated) bool { return to.canFinish }) {
				e.canFinish, changed = true, true
			}
		}
	}
	for _, e := range slices.Backward(all) {
		if f.States++; !e.canFinish {
			f.Stuck, f.TicksToStuck = f.Stuck+1, e.depth
		}
	}
	for i, n := range w.outline.Nodes {
		if uid := i + 1; !t.reached[i] && (i == 0 || t.reached[n.Parent]) && f.TicksToFault[uid] == 0 {
			f.Dead = append(f.Dead, uid)
		}
	}
	return f, true
}

// findingsOf also checks that each run to a fault replays to it.
func findingsOf(t *rapid.T, r *Result) findings {
	f := findings{States: r.States, Stuck: r.StuckCount, Dead: r.Dead, TicksToFault: map[int]int{}}
	if r.Stuck != nil {
		f.TicksToStuck = r.Stuck.Scenario.Ticks
	}
	for _, found := range r.Faults {
		fault, _ := errors.AsType[*bt.Fault](found.Err)
		f.TicksToFault[fault.Node.UID()] = found.Run.Scenario.Ticks
		_, ticks, err := found.Run.Replay()
		if err != nil || len(ticks) != found.Run.Scenario.Ticks || len(ticks[len(ticks)-1].Faults) == 0 {
			t.Fatalf("the run to %v does not replay: %v\n%+v", fault, err, ticks)
		}
	}
	return f
}

// Where an entry may be unset, reading it is a fault.
var mergeWorlds = []string{
	"blackboard: {b: 1, c: 0, count: 0}\nvalues: {a: [0, 1]}\n",
	"blackboard: {b: 0, c: 1, count: 0}\nvalues: {a: [2, 1, 0]}\n",
	"blackboard: {b: 1, count: 0}\nvalues: {a: [1, 0]}\n",
}

const mergePin = `leaves: {Pinned: [{status: FAILURE, script: "@b := !@b"}, RUNNING, {status: SUCCESS, after: 30ms}]}`

func TestFindingsEqualEnumeration(t *testing.T) {
	// These only give the files their leaves, which are mocks once they are read back.
	fact := func(id string) bt.Node { return bt.ConditionFunc(id, func(*bt.Context) bool { return true }) }
	mock := func(id string) bt.Node { return bt.InstantFunc(id, func(*bt.Context) bt.Status { return bt.Success }) }
	types := []bt.Node{fact("Ok"), fact("Ok"), fact("Safe"), mock("Move"), mock("Move"), mock("Move"), mock("Pinned")}
	seen := map[string]int{}
	treegen.Check(t, 400, func(t *rapid.T) {
		drawn := treegen.Draw(t, treegen.Options{
			MaxNodes: 12, Types: types, Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: true,
		})
		drawn.Root = bt.ForceSuccess(drawn.Root).With("_skipIf", "a == 7") // the tree must have a
		xml, err := drawn.XML()
		if err != nil {
			t.Fatal(err)
		}
		xml = strings.ReplaceAll(xml, "0xFFFFF", "1") // so that the counter has few states
		t.Log(xml)
		yaml := "period: 20ms\n" + rapid.SampledFrom(mergeWorlds).Draw(t, "world")
		if strings.Contains(xml, "<Pinned") {
			yaml += mergePin
		}
		p, err := project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
		sc, scenarioErr := scenario.Parse("world.yaml", []byte(yaml))
		if err != nil || scenarioErr != nil {
			t.Fatal(err, scenarioErr)
		}
		w, err := (&task{project: p, scenario: sc, program: newProgram(nil)}).newTicker()
		if err != nil {
			t.Fatal(err)
		}
		want, complete := enumerate(w, 5000)
		if !complete {
			return
		}
		var reports []string
		for _, o := range []Options{{}, AsIfLarge(Options{Workers: 1}), AsIfLarge(Options{Workers: 3})} {
			result, err := Check(t.Context(), p, sc, nil, o)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, findingsOf(t, result)); diff != "" {
				t.Fatalf("with %+v (-enumerated +searched)\n%s", o, diff)
			}
			reports = append(reports, Report(result))
		}
		if reports[1] != reports[2] {
			t.Fatalf("one worker says\n%s\nand three say\n%s", reports[1], reports[2])
		}
		seen["dead nodes"] += min(len(want.Dead), 1)
		seen["faults"] += min(len(want.TicksToFault), 1)
		seen["stuck states"] += min(want.Stuck, 1)
		seen["ten states"] += min(want.States/10, 1)
	})
	if t.Log("trees with", seen); !testing.Short() && slices.Min(slices.Collect(maps.Values(seen))) < 15 {
		t.Error("the random cases are too one-sided to show much")
	}
}
