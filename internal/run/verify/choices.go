package verify

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A choice is one that the world makes within a tick.
type choice struct {
	options int
	costly  int   // so many of the last options are tried only after every run that has fewer of their kind
	node    int32 // where the tick is, or noPoint
	stage   stage // how far that node is
}

// noPoint is for a choice after the tick, at which no two runs are merged.
const noPoint = -1

// A stage tells apart the choices of one call of a node. The first has the zero stage.
type stage struct {
	move   move
	output int // counted from 1
}

// A move is what a free node does next: a verb for one of its children, or else its result.
type move struct {
	verb   scenario.Verb
	child  int
	result spec.Status
}

func (t *ticker) ask(c choice) int {
	if t.dropped || c.options == 1 {
		return 0
	}
	if c.node != noPoint && t.inHalt == 0 {
		t.forgetFacts(c.node)
	}
	option := t.choose(c)
	t.option, t.since = option, t.calls
	t.taken++
	return option
}

type truth uint8

const (
	undecided truth = iota
	isTrue
	isFalse
)

func (t *ticker) truthOf(fact, node int32) bool {
	if t.truths[fact] == undecided {
		t.truths[fact] = isTrue + truth(t.ask(choice{options: 2, node: node}))
		t.decided = append(t.decided, fact)
		t.recorder.noteFact(fact)
	}
	return t.truths[fact] == isTrue
}

// forgetFacts drops those that a tick which is at a node cannot read again.
func (t *ticker) forgetFacts(node int32) {
	kept := t.decided[:0]
	for _, fact := range t.decided {
		if t.facts[fact].horizon > node {
			kept = append(kept, fact)
		} else {
			t.truths[fact] = undecided
		}
	}
	t.decided = kept
}

// resultOrder is the order in which results are tried, and so which of several shortest runs is shown.
var resultOrder = [...]spec.Status{spec.Running, spec.Success, spec.Failure, spec.Skipped}

func chooseResult(results spec.Set, ask func(options int) int) spec.Status {
	allowed := make([]spec.Status, 0, len(resultOrder))
	for _, s := range resultOrder {
		if results.Has(s.Set()) {
			allowed = append(allowed, s)
		}
	}
	return allowed[ask(len(allowed))]
}

// call is what the mocks do.
func (t *ticker) call(c sim.Call) bt.Status {
	node := int32(c.UID - 1)
	if c.IsScripted() {
		return c.ScriptedBy(func(ways int) int { return t.ask(choice{options: ways, node: node}) })
	}
	var result spec.Status
	if fact := t.factOf[node]; fact != none {
		result = scenario.Truth(t.truthOf(fact, node)).Status
	} else {
		result = chooseResult(t.results[node], func(options int) int { return t.ask(choice{options: options, node: node}) })
	}
	t.recorder.noteCall(node, result, t.write(c, move{result: result}))
	return bt.Status(result)
}

// write lets a free node write its outputs before a move. It succeeds only once they are all set.
// What it wrote is returned only to a recorder.
func (t *ticker) write(c sim.Call, before move) (written []scenario.Entry) {
	node := int32(c.UID - 1)
	for i, o := range t.outputs[node] {
		_, entries := inside.Entries(t.instance)
		leave := 1 // the first option leaves the entry as it is
		if o.isOwed && before.result == spec.Success && entries[o.entry].Kind() == value.Unset {
			leave = 0
		}
		option := t.ask(choice{options: leave + len(o.values), node: node, stage: stage{before, i + 1}}) - leave
		if option < 0 {
			continue
		}
		if c.Ports.Set(c.Context, o.port, o.values[option]); t.recorder != nil {
			written = append(written, scenario.Entry{Key: scenario.Text{Text: o.port}, Value: o.values[option]})
		}
	}
	return written
}

// halted is what mocks and unknown decorators do when they are halted.
func (t *ticker) halted(c sim.Call) {
	node := int32(c.UID - 1)
	if c.IsScripted() {
		c.ScriptedHalt()
	} else if len(t.outputs[node]) > 0 && !t.dropped {
		t.frames = append(t.frames, t.haltFrame(node))
		t.recorder.noteHalt(node, t.write(c, move{}))
		t.frames, t.inHalt = t.frames[:len(t.frames)-1], t.inHalt-1
	}
}

// writeBetweenTicks lets each Async node that is RUNNING write its outputs before the tick.
func (t *ticker) writeBetweenTicks() {
	for _, node := range t.async {
		if t.engine.Status(node) != spec.Running {
			continue
		}
		for i, o := range t.outputs[node] {
			c := choice{options: 1 + len(o.values), node: int32(len(t.nodes) + len(t.scenario.Values)), stage: stage{move{child: int(node)}, i + 1}}
			if option := t.ask(c); option > 0 {
				_, entries := inside.Entries(t.instance)
				entries[o.entry].Set(value.Of(o.values[option-1]))
				t.recorder.noteSet(t.entries[o.entry].slot, o.values[option-1])
			}
		}
	}
}

// decide is what an unknown decorator or control does: any series of ticks and halts of its children, and then
// any result. It remembers nothing, so the series ends for the search when it comes back to a known point.
func (t *ticker) decide(turn sim.Turn) bt.Status {
	if turn.IsScripted() {
		return turn.Scripted()
	}
	node, last := int32(turn.UID-1), spec.Idle
	t.recorder.beginDecision(node)
	for !t.dropped {
		c := choice{node: node, stage: stage{move: move{result: last}}}
		c.options, c.costly = t.listMoves(turn.Children, last, t.results[node])
		m := t.moves[t.ask(c)]
		t.recorder.noteMove(node, m, last, t.write(turn.Call, m))
		switch m.verb {
		case scenario.Tick:
			last = spec.Status(turn.Children[m.child].Tick())
		case scenario.Halt:
			turn.Children[m.child].Reset()
		default:
			return bt.Status(m.result)
		}
	}
	return bt.Running
}

// listMoves puts the most usual first: one tick of a child, and then the result that the child gave last.
func (t *ticker) listMoves(children []bt.Child, last spec.Status, results spec.Set) (options, costly int) {
	t.moves = t.moves[:0]
	addTicks := func() {
		for i := range children {
			t.moves = append(t.moves, move{verb: scenario.Tick, child: i})
		}
	}
	if last == spec.Idle {
		addTicks()
	} else {
		t.moves = append(t.moves, move{result: last})
	}
	for _, result := range resultOrder {
		if result != last && results.Has(result.Set()) {
			t.moves = append(t.moves, move{result: result})
		}
	}
	for i, child := range children {
		if child.Status() != bt.Idle {
			t.moves = append(t.moves, move{verb: scenario.Halt, child: i})
		}
	}
	if last != spec.Idle {
		addTicks()
		costly = len(children)
	}
	return len(t.moves), costly
}

// trigger leaves a gate's trigger free, in the ticks in which the gate's Spec says that it can matter.
func (t *ticker) trigger(node int32) bool {
	if t.isPinned(node) {
		return t.sim.Trigger(node)
	}
	fires := t.rules[node].Trigger.Default
	if t.triggerMatters(node) {
		fires = fires == (t.ask(choice{options: 2, node: node}) == 0)
	}
	t.recorder.noteCall(node, scenario.Truth(fires).Status, nil)
	return fires
}

func (w *world) triggerMatters(node int32) bool {
	rules := w.rules[node]
	return rules.Flow != spec.Gate || rules.Withholds.At(w.engine.Status(node), w.engine.Status(node+1))
}
