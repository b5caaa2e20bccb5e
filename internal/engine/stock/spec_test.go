package stock_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// This file runs every type on the engine, over children that return what they like, and holds it to its Spec.
// claims_test.go says what each field promises.

// A call is one tick of a child.
type call struct {
	position     int
	before, gave spec.Status
}

// A turn is one tick of the node under test, or its halt.
type turn struct {
	before, gave spec.Status // gave is Idle for a halt
	wasRunning   []int       // children
	calls        []call
	isRunning    []int
	endedBefore  bool // the node has ended or been halted since the instance was made
	succeededAt  int  // the last child that it ticked, if its last run ended in SUCCESS; else -1
	drew         spec.Draw
	isBlank      bool // it now holds no memory
}

// A trial is one instance of a node, under a parent that may leave it its result.
type trial struct {
	t        *rapid.T
	use      spec.Use
	children []spec.Outlook
	turns    []turn

	running []int
	now     turn
	inTurn  bool // and not in the part of a tick that is for cleanups
}

type probe struct {
	trial    *trial
	Position bt.In[int] `port:"position"`
}

func (p *probe) OnStart(c *bt.Context) bt.Status   { return p.OnRunning(c) }
func (p *probe) OnRunning(c *bt.Context) bt.Status { return p.trial.answer(c, p.Position.Get(c)) }
func (p *probe) OnHalted(c *bt.Context)            { p.trial.stop(p.Position.Get(c)) }

func (tr *trial) stop(position int) {
	tr.running = slices.DeleteFunc(tr.running, func(other int) bool { return other == position })
}

func (tr *trial) answer(c *bt.Context, position int) bt.Status {
	before, choices := spec.Status(c.Status()), tr.children[position].Ever
	if before != spec.Running {
		choices = tr.children[position].AtOnce
	}
	gave := rapid.SampledFrom(choices.All()).Draw(tr.t, "result")
	if tr.stop(position); gave == spec.Running {
		tr.running = append(tr.running, position)
	}
	if tr.inTurn {
		tr.now.calls = append(tr.now.calls, call{position, before, gave})
	}
	return bt.Status(gave)
}

// keeper never ends, and resets its child only at times.
type keeper struct{ trial *trial }

func (*keeper) OnHalted(*bt.Context) {}

func (k *keeper) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	tr, node := k.trial, children[0]
	tr.now = turn{before: spec.Status(node.Status()), wasRunning: slices.Clone(tr.running), endedBefore: tr.now.endedBefore, succeededAt: tr.now.succeededAt}
	tr.inTurn = true
	if tr.now.before != spec.Idle && rapid.IntRange(0, 3).Draw(tr.t, "reset") == 3 {
		node.Reset()
	} else {
		tr.now.gave = spec.Status(node.Tick())
	}
	tr.now.isRunning, tr.inTurn = slices.Clone(tr.running), false
	return bt.Running
}

func runTrial(t *rapid.T, typ *def.Type, target spec.Target) *trial {
	tr := &trial{t: t, now: turn{succeededAt: -1}}
	child := bt.Action("Probe", probe{trial: tr})
	node := treegen.Node(t, typ, target, func(position int) bt.Node {
		some := func() spec.Set {
			most := spec.Anything &^ spec.Skips.If(target.In(spec.Version3))
			return spec.Set(rapid.IntRange(1, int(most>>1)).Draw(t, "results") << 1)
		}
		atOnce := some()
		tr.children = append(tr.children, spec.Outlook{Ever: atOnce | some().If(atOnce.Has(spec.Runs)), AtOnce: atOnce})
		return child.With("position", position)
	})
	tr.use = inside.Def(node).Use()
	in := bt.MustCompile(bt.Control("Keeper", keeper{tr}).Children(node), bt.WithTarget(target.String())).New()
	inside.SetTriggers(in, func(int32) bool { return rapid.Bool().Draw(t, "trigger") })
	inside.SetDealer(in, func(_ int32, lot spec.Lot) (int64, bool) {
		tr.now.drew = lot.Draw
		return rapid.Int64Range(lot.Least, lot.Most).Draw(t, "outcome"), true
	})
	in.Set(treegen.Counter, 0)
	for tick := range 16 {
		for _, key := range treegen.Inputs {
			if tick == 0 || rapid.IntRange(0, 2).Draw(t, "write") == 2 {
				in.Set(key, rapid.IntRange(0, 1).Draw(t, key))
			}
		}
		if _, err := in.TickAt(time.Duration(tick) * 10 * time.Millisecond); err != nil {
			t.Fatal(err)
		}
		tr.now.isBlank = holdsNothing(t, in)
		tr.turns = append(tr.turns, tr.now)
		tr.now.endedBefore = tr.now.endedBefore || tr.now.gave != spec.Running
		if tr.now.succeededAt = -1; tr.now.gave == spec.Success && len(tr.now.calls) > 0 {
			tr.now.succeededAt = tr.now.calls[len(tr.now.calls)-1].position
		}
	}
	return tr
}

func (*keeper) MarshalBinary() ([]byte, error) { return nil, nil }
func (*keeper) UnmarshalBinary([]byte) error   { return nil }

func holdsNothing(t *rapid.T, in *bt.Instance) bool {
	data, err := in.Save()
	if err != nil {
		t.Fatal(err)
	}
	state, err := saved.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return !slices.ContainsFunc(state.Nodes, func(n saved.Node) bool {
		held := n.Struct
		if inside.Outline(in.Tree()).Nodes[n.ID].Impl.IsBuiltin() {
			held = n.Memory
		}
		return n.ID == 1 && slices.ContainsFunc(held, func(b byte) bool { return b != 0 })
	})
}

// breach describes the first turn that a Spec rules out, or returns "".
func (tr *trial) breach(s *spec.Spec) string {
	use := spec.Use{Spec: s, Given: tr.use.Given}
	for i, turn := range tr.turns {
		if claim := brokenClaim(use, tr.children, turn); claim != "" {
			return fmt.Sprintf("%s, in turn %d of %+v", claim, i+1, tr.turns[:i+1])
		}
	}
	return ""
}

// wrongSpecs returns Specs that differ from s in one field, by the name of that.
func wrongSpecs(s spec.Spec) map[string]*spec.Spec {
	wrong := map[string]*spec.Spec{}
	add := func(applies bool, field string, change func(*spec.Spec)) {
		if applies {
			wrong[field] = new(s)
			change(wrong[field])
		}
	}
	isDecorator := s.Category == spec.Decorator
	add(s.GoOn != 0, "GoOn", func(s *spec.Spec) { s.GoOn ^= spec.Finishes })
	add(s.GoOn.Has(spec.Runs), "GoOn RUNNING", func(s *spec.Spec) { s.GoOn &^= spec.Runs })
	add(s.Flow == spec.InOrder || s.Flow == spec.Repeating, "Yields", func(s *spec.Spec) { s.Yields = !s.Yields })
	add(s.Flow == spec.Branch, "Rechecks", func(s *spec.Spec) { s.Rechecks = !s.Rechecks })
	add(s.Flow == spec.SideBySide, "WaitsForAll", func(s *spec.Spec) { s.WaitsForAll = !s.WaitsForAll })
	add(s.Results != nil, "Results", func(s *spec.Spec) { s.Results = nil })
	add(s.Alone != 0 && s.Category != spec.Control, "Alone", func(s *spec.Spec) { s.Alone = 0 })
	add(isDecorator && s.Withholds.AtStart, "Withholds.AtStart", func(s *spec.Spec) { s.Withholds.AtStart = false })
	add(isDecorator && s.Withholds.Between, "Withholds.Between", func(s *spec.Spec) { s.Withholds.Between = false })
	add(isDecorator && s.Withholds.MidRun, "Withholds.MidRun", func(s *spec.Spec) { s.Withholds.MidRun = false })
	add(s.Draws != spec.NoDraw, "Draws", func(s *spec.Spec) { s.Draws = spec.NoDraw })
	add(s.Keeps.Kept, "Keeps.Kept", func(s *spec.Spec) { s.Keeps.Kept = false })
	add(s.Keeps.Holds != spec.NoMemory, "Keeps", func(s *spec.Spec) { s.Keeps = spec.Memory{} })
	for _, flow := range []spec.Flow{spec.InOrder, spec.Reactive, spec.Overlap, spec.SideBySide, spec.Switch, spec.Rotate} {
		add(s.Category == spec.Control && flow != s.Flow, "Flow "+string(flow), func(s *spec.Spec) { s.Flow = flow })
	}
	return wrong
}

// variants lists each form of each type, with the first target that has it.
func variants(yield func(*def.Type, spec.Target) bool) {
	seen := map[*def.Type]bool{nil: true}
	for _, typ := range stock.Types {
		for target := spec.NoTarget; target <= spec.BTCPP4; target++ {
			variant := typ.For(target)
			if !seen[variant] && !yield(variant, target) {
				return
			}
			seen[variant] = true
		}
	}
}

func TestEveryTypeKeepsToItsSpec(t *testing.T) {
	for typ, target := range variants {
		if typ.Category == spec.SubTree {
			continue // it has the code of the Inverter, and no way to be given a child
		}
		t.Run(typ.ID+"/"+target.String(), func(t *testing.T) {
			if !typ.Explains(typ.Children.Least) {
				t.Fatalf("the flow %q does not fit %v", typ.Flow, typ.Children)
			}
			// The same runs must refute each wrong Spec, or the field would be free to drift.
			unrefuted := wrongSpecs(typ.Spec)
			treegen.Check(t, 150, func(t *rapid.T) {
				tr := runTrial(t, typ, target)
				if breach := tr.breach(&typ.Spec); breach != "" {
					t.Fatal(breach)
				}
				for field, wrong := range unrefuted {
					if tr.breach(wrong) != "" {
						delete(unrefuted, field)
					}
				}
			})
			for field := range unrefuted {
				t.Errorf("no run tells it from a Spec with another %s", field)
			}
		})
	}
}
