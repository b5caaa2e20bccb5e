package bt_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// Each random tree goes through the same trial plain, watched, timed, and with an observer that panics.
// The nodes in laws_nodes_test.go judge the calls that they get, and laws_events_test.go judges the events.
func TestLawsHoldInRandomTrees(t *testing.T) {
	seen := map[string]bool{}
	treegen.Check(t, 1500, func(rt *rapid.T) {
		faults, scripts := rapid.Bool().Draw(rt, "faults"), rapid.Bool().Draw(rt, "scripts")
		options := treegen.Options{
			Types: witnesses, Guards: scripts, PostScripts: scripts, Subtrees: true, Nav2: true, HaltFirst: true, Faults: faults,
			Events: true, Target: treegen.Target(rt),
		}
		if rapid.Bool().Draw(rt, "only the nodes that have shortcuts") {
			options.Builtins = []string{"Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "TryCatch", "Finally", "Script"}
			options.Nav2 = false
		}
		drawn := treegen.Draw(rt, options)
		tree, err := drawn.Compile()
		if err != nil {
			rt.Fatal(err)
		}
		seed := rapid.Uint64().Draw(rt, "seed")
		run := func(how watching) *trial {
			w := &trial{nodes: inside.Outline(tree).Nodes, dice: rand.New(rand.NewPCG(seed, 0)), faults: faults, seen: seen}
			if w.run(tree, how); w.broken != "" {
				text, _ := drawn.XML()
				rt.Fatalf("%s: %s\n%s%q", how, w.broken, text, w.log[max(len(w.log)-40, 0):])
			}
			return w
		}
		alone, watched, thorough := run(unwatched), run(watchedCalmly), run(timed)
		if diff := cmp.Diff(alone.log, watched.log) + cmp.Diff(alone.log, thorough.log) + cmp.Diff(watched.heard, thorough.heard); diff != "" {
			text, _ := drawn.XML()
			rt.Fatalf("an observer changed the run:\n%s%s", text, diff)
		}
		run(rapid.SampledFrom([]watching{watchedBadly, watchedOnlyBadly}).Draw(rt, "observers"))
	})
	want := slices.Concat(def.Guards, def.PostScripts, []string{
		def.HaltFirst, "fault in OnStart", "fault in OnRunning", "fault in OnHalted", "fault in Tick",
		"fault in a script", "fault in an observer", "recovered",
	})
	for _, typ := range stock.Types {
		want = append(want, typ.ID)
	}
	for _, name := range want {
		if !seen[name] && !t.Failed() {
			t.Errorf("no trial covered %s", name)
		}
	}
}

type heard struct {
	Kind   bt.EventKind
	UID    int
	Status bt.Status
	Now    time.Duration
	Guard  string
	HasErr bool
}

type watching string

const (
	unwatched        watching = "plain"
	watchedCalmly    watching = "watched"
	watchedBadly     watching = "with an observer that panics"
	watchedOnlyBadly watching = "with no other observer than one that panics"
	timed            watching = "timed, which takes no fast path"
)

// A trial is one instance's random life. It is that instance's agent.
type trial struct {
	heard  []heard
	nodes  []outline.Node
	dice   *rand.Rand
	faults bool
	seen   map[string]bool
	log    []string
	broken string // the first law that was broken

	active []bool      // by the witnesses' account
	kept   []bt.Status // what each child of an unruly parent should say that it is
	events *eventJudge // nil if nothing watches

	// These are about the current tick or halt.
	calls        []string
	injected     bool
	cutsCleanups bool
	resetting    int // how many unruly parents are resetting a child
}

func (w *trial) require(ok bool, id int32, law string) {
	if !ok && w.broken == "" {
		w.broken = fmt.Sprintf("node %d (%s), after %d log lines: %s", id+1, w.nodes[id].Type, len(w.log), law)
	}
}

func (w *trial) oneIn(n int) bool { return w.dice.IntN(n) == 0 }

func (w *trial) run(tree *bt.Tree, how watching) {
	w.active, w.kept = make([]bool, len(w.nodes)), make([]bt.Status, len(w.nodes))
	options := []bt.Option{bt.WithAgent(w), bt.WithSeed(w.dice.Uint64())}
	if how == timed {
		options = append(options, bt.WithTiming())
	}
	in := tree.New(options...)
	in.Set(treegen.Counter, 0)
	if how != unwatched && how != watchedOnlyBadly {
		w.events = &eventJudge{trial: w, running: make([]bool, len(w.nodes)), cut: make([]bool, len(w.nodes)), debts: map[int32]debt{}}
		in.Observe(func(e bt.Event) {
			h := heard{Kind: e.Kind, UID: e.Node.UID(), Status: e.Status, Guard: e.Guard, HasErr: e.Err != nil}
			if e.Status != bt.Idle { // between ticks, the time may be the wall clock's
				h.Now = e.Now
			}
			w.heard = append(w.heard, h)
			w.events.hear(e)
		})
	}
	for step := range 25 {
		for _, key := range treegen.Inputs {
			if _, set := in.Get(key); !set && (step == 0 || w.oneIn(2)) || w.oneIn(4) {
				in.Set(key, w.dice.IntN(2))
			} else if w.faults && w.oneIn(40) {
				in.Set(key, nil)
			}
		}
		if w.oneIn(4) {
			w.require(in.Send(treegen.Events[w.dice.IntN(len(treegen.Events))], 1) == nil, 0, "an event was refused")
		}
		if (how == watchedBadly || how == watchedOnlyBadly) && w.oneIn(3) {
			in.Observe(w.panicAfter(w.dice.IntN(20)))
		}
		if w.step(in, time.Duration(step)*10*time.Millisecond); w.broken != "" {
			return
		}
	}
}

func (w *trial) panicAfter(events int) func(bt.Event) {
	return func(bt.Event) {
		if events--; events < 0 {
			w.injected, w.seen["fault in an observer"] = true, true
			panic("observer")
		}
	}
}

func (w *trial) step(in *bt.Instance, now time.Duration) {
	w.calls, w.injected, w.resetting = nil, false, 0
	var s bt.Status
	var err error
	w.cutsCleanups = false
	switch w.dice.IntN(16) {
	case 0, 1:
		err = in.Halt()
	case 2:
		w.cutsCleanups = true
		err = faultsIn(in.Reset())
		w.require(!in.CleansUp(), 0, "a cleanup outlived Reset")
	default:
		s, err = in.TickAt(now)
		w.require(s != bt.Idle, 0, "law 2: a tick returned IDLE")
		w.require(err == nil || s == bt.Failure, 0, "a fault did not fail the tick")
	}
	count, _ := in.Get(treegen.Counter)
	w.log = append(w.log, fmt.Sprint("= ", s, err, in.Reason(), count))
	w.require(err != nil || !w.injected, 0, "a fault was hidden")
	w.require(err == nil || w.injected || w.faults, 0, "a fault came from nowhere")
	w.require(s == bt.Failure || s == bt.Idle || in.Reason() == nil, 0, "there is a reason without a failure")
	w.require(s == bt.Running || in.CleansUp() || !slices.Contains(w.active, true), 0, "law 3: a start outlived the root")
	if w.events != nil {
		w.events.closeCleanups(in, s, err)
		w.events.closeStep(s, err)
	}
}

// below returns the flags of a node's descendants, without the cleanups among them.
func (w *trial) below(flags []bool, id int32) []bool {
	return w.between(flags, id+1, w.nodes[id].End)
}

func (w *trial) between(flags []bool, from, to int32) (some []bool) {
	for id := from; id < to; id++ {
		if w.isCleanup(id) {
			id = w.nodes[id].End - 1
		} else {
			some = append(some, flags[id])
		}
	}
	return some
}
