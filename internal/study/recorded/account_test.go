package recorded_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
)

// A diary is what the witnesses of one tick truly found and wrote, by path.
type diary struct {
	random *rand.Rand
	visits map[string][]visit
}

type visit struct{ found, wrote any }

// A witness reads an entry, sometimes writes it, and gives any result.
type witness struct {
	In  bt.In[int]  `port:"in" bt:"optional"`
	Out bt.Out[int] `port:"out" bt:"optional"`
}

func (w *witness) OnStart(c *bt.Context) bt.Status {
	d, v := c.Agent().(*diary), visit{}
	if found, isSet := w.In.Lookup(c); isSet {
		v.found = found
	}
	if n := d.random.IntN(2000); n < 1000 {
		v.wrote = n
		w.Out.Set(c, n)
	}
	d.visits[c.Path()] = append(d.visits[c.Path()], v)
	return []bt.Status{bt.Success, bt.Success, bt.Failure, bt.Running}[d.random.IntN(4)]
}

func (w *witness) OnRunning(c *bt.Context) bt.Status { return w.OnStart(c) }

func (*witness) OnHalted(*bt.Context) {}

func witnessOf(key string) bt.Node {
	return bt.Action("Witness", witness{}).With("in", "{"+key+"}").With("out", "{"+key+"}")
}

// follow calls check with the Account of each tick.
func follow(in *bt.Instance, check func(*recorded.Account, record.Tick)) {
	board := map[string]any{}
	collect.Ticks(in, func(t record.Tick) {
		before := maps.Clone(board)
		maps.Copy(board, t.Set)
		flow, err := recorded.NewFlow(collect.Header(in.Tree()), board)
		if err != nil {
			panic(err)
		}
		check(flow.Account(t, func(entry string) (_, _ recorded.Value) {
			return recorded.Value{Held: before[entry], Known: true}, recorded.Value{Held: board[entry], Known: true}
		}), t)
	})
}

func TestWhatIsSaidOfAPortIsWhatTheNodeSaw(t *testing.T) {
	told, untold := 0, 0
	treegen.Check(t, 600, func(rt *rapid.T) {
		tree, err := treegen.Draw(rt, treegen.Options{
			Types:  []bt.Node{witnessOf(treegen.Counter)},
			Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: rapid.Bool().Draw(rt, "faults"),
		}).Compile()
		if err != nil {
			rt.Fatal(err)
		}
		d := &diary{rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0)), map[string][]visit{}}
		in, nodes := tree.New(bt.WithAgent(d)), collect.Header(tree).Nodes
		var wrong []string
		follow(in, func(a *recorded.Account, tick record.Tick) {
			for _, n := range nodes {
				runs, _ := a.Runs(n.UID, 1000)
				visits := d.visits[n.Path.String()]
				for _, run := range runs {
					if kind := run.Event.Kind; n.Type != "Witness" || kind != record.Start && kind != record.Running {
						continue
					}
					for _, e := range run.Entries {
						if e.Attr != "in" {
							continue
						}
						if told++; !e.Found.Known {
							told, untold = told-1, untold+1
						}
						if v := visits[0]; e.Found.Known && !record.Same(e.Found.Held, v.found) || (e.Wrote != nil) != (v.wrote != nil) || e.Wrote != nil && e.Wrote.Held != v.wrote {
							wrong = append(wrong, fmt.Sprintf("node %d saw %v, but is said to have seen %+v in %+v", n.UID, v, e, tick))
						}
					}
					visits = visits[1:]
				}
			}
			clear(d.visits)
		})
		in.Set(treegen.Counter, 0)
		for n := range 12 {
			for _, key := range treegen.Inputs {
				in.Set(key, d.random.IntN(2))
			}
			if d.random.IntN(6) == 0 {
				_ = in.Halt() // a fault is one more case
			}
			if d.random.IntN(4) == 0 {
				in.Set(treegen.Counter, n)
			}
			_, _ = in.TickAt(time.Duration(n) * time.Second)
		}
		if len(wrong) > 0 {
			rt.Fatal(wrong[0])
		}
	})
	if t.Log(told, "reads are known, and", untold, "are not"); told < 100 || told < untold {
		t.Error("too little is known")
	}
}

func TestAuthorsAndReads(t *testing.T) {
	check := bt.ScriptCondition("x >= 0").Named("check")
	for _, c := range []struct {
		name           string
		root           bt.Node
		gives          bool
		authors, found string // of x in the second tick, and by check
	}{
		{"the program", check, true, "program", "7"},
		{"a script after the read", bt.Sequence(check, bt.Script("x += 1")), false, "3 code", "8"},
		{"a script after the program", bt.Sequence(check, bt.Script("x += 1")), true, "3 code", "7"},
		{"a script before the read", bt.Sequence(bt.Script("x += 1"), check), true, "2 code", "8"},
		{"a script on either side", bt.Sequence(bt.Script("x += 1"), check.With("_skipIf", "false"), bt.Script("x += 1")), true, "4 code", "8"},
		{"a read that is not taken down", bt.Sequence(bt.Script("x += 1"), bt.Script("y := x").Named("check"), bt.Script("x += 1")), true, "4 code", "?"},
		{"a post script", check.With("_onSuccess", "x := 1").With("_onFailure", "x := 2"), true, "1 _onSuccess", "7"},
		{"a guard", check.With("_skipIf", "x := 3; false"), true, "1 _skipIf", "3"},
		{"a loop's item", bt.Builtin("LoopInt").With("queue", "4;5;6").With("value", "{x}").Children(check), true, "1 value", "5"},
		{"a remapped port", bt.Sequence(check, bt.SubTree("Set").With("inner", "{x}")), true, "4 output_key", "7"},
		{"a write that may not be made", bt.Sequence(check, bt.Script("x += 1"), bt.Script("x > 99 ? (x := 0) : 0")), true, "3 code, 4 code", "7"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree, err := bt.Compile(c.root, bt.WithSubtree("Set", bt.Builtin("SetBlackboard").With("output_key", "inner").With("value", "9")))
			if err != nil {
				t.Fatal(err)
			}
			in, found := tree.New(), "?"
			var authors []string
			follow(in, func(a *recorded.Account, _ record.Tick) {
				authors, found = nil, "?"
				for _, by := range a.Authors("x") {
					if authors = append(authors, fmt.Sprint(by.UID, " ", by.Attr)); by.Program {
						authors[len(authors)-1] = "program"
					}
				}
				for _, n := range collect.Header(tree).Nodes {
					if runs, _ := a.Runs(n.UID, 1); n.Name == "check" {
						for _, e := range runs[0].Entries {
							if e.Attr == "code" && e.Entry == "x" && e.Found.Known {
								found = fmt.Sprint(e.Found.Held)
							}
						}
					}
				}
			})
			for n := range 2 {
				if n == 0 || c.gives {
					in.Set("x", 7)
				}
				if _, err := in.Tick(); err != nil {
					t.Fatal(err)
				}
			}
			if got := strings.Join(authors, ", "); got != c.authors || found != c.found {
				t.Errorf("written by %q and found as %s, want %q and %s", got, found, c.authors, c.found)
			}
		})
	}
}
