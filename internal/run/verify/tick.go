package verify

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A ticker runs one tick from a state, and lets its chooser make the world's choices.
type ticker struct {
	*world
	monitor *monitor
	choose  chooser

	truths  []truth // by fact
	decided []int32
	picks   []int // by entry in the scenario's values
	frames  []frame
	inHalt  int // frames that are ticked by a halt
	calls   int
	reached []bool // by node, in any tick

	// Histories are numbered, so that a frame's is one number however many children it has ticked.
	histories map[step]uint32
	inputs    map[string]uint32
	scratch   []byte

	onCall func(node int32, result spec.Status) // hears what the free mocks and triggers give
}

// A chooser picks one of so many options. The point is where the tick is, or noPoint.
type chooser func(options int, point int32) int

// noPoint is where the state does not tell all that will follow, so that no two runs may be merged.
const noPoint = -1

type truth uint8

const (
	undecided truth = iota
	isTrue
	isFalse
)

// A frame is a node whose tick is under way. What it does next follows from the engine's state and its
// history: the inputs that it began with, and what its children have returned since.
type frame struct {
	node    int32
	history uint32
	inHalt  bool
}

type step struct {
	history uint32
	child   int32
	result  uint32 // as wide as the others, since a key with no padding is hashed at once
}

// RUNNING comes first, since it is the quickest way to end a tick that has been dropped.
var mockResults = [...]bt.Status{bt.Running, bt.Success, bt.Failure}

func newTicker(w *world, m *monitor) *ticker {
	t := &ticker{
		world: w, monitor: m, truths: make([]truth, len(w.facts)), picks: make([]int, len(w.scenario.Values)),
		reached: make([]bool, len(w.nodes)), histories: map[step]uint32{}, inputs: map[string]uint32{},
	}
	w.answer = t.call
	inside.Intercept(w.instance, t)
	inside.SetTriggers(w.instance, t.trigger)
	return t
}

// An outcome is how a tick ended.
type outcome struct {
	finished bool  // the root did
	found    bool  // what the search is after
	fault    error // of the tree
}

// run's error is one in the property.
func (t *ticker) run(state []byte) (outcome, error) {
	t.setState(state)
	for i, choice := range t.scenario.Values {
		t.picks[i] = t.choose(len(choice.Values), int32(len(t.nodes)+i))
		t.instance.Set(choice.Key.Text, choice.Values[t.picks[i]])
	}
	status, fault := t.instance.TickAt(0)
	if f, ok := errors.AsType[*bt.Fault](fault); ok && errors.Is(f, errEndless) {
		f.Err = errEndless
	}
	found, err := t.monitor.afterTick(func(fact int32) bool { return t.truthOf(fact, noPoint) })
	if fault != nil && err != nil { // the entries that the property reads may be what the fault left unwritten
		found, err = false, nil
	}
	return outcome{status != bt.Running, found, fault}, err
}

func (t *ticker) call(c sim.Call) bt.Status {
	if c.IsScripted() {
		return c.Scripted()
	}
	node := int32(c.UID - 1)
	point := t.pointAt(node)
	if fact := t.factOf[node]; fact != none {
		if t.truthOf(fact, point) {
			return bt.Success
		}
		return bt.Failure
	}
	result := mockResults[t.choose(len(mockResults), point)]
	if t.onCall != nil {
		t.onCall(node, spec.Status(result))
	}
	return result
}

func (t *ticker) pointAt(node int32) int32 {
	if t.inHalt > 0 {
		return noPoint
	}
	return node
}

// trigger leaves a gate's trigger free, in the ticks in which the gate's Spec says that it can matter.
func (t *ticker) trigger(node int32) bool {
	if t.isPinned(node) {
		return t.sim.Trigger(node)
	}
	rules := t.rules[node]
	fires := rules.Trigger.Default
	if rules.Flow != spec.Gate || rules.Withholds.At(t.engine.Status(node), t.engine.Status(node+1)) {
		fires = fires == (t.choose(2, t.pointAt(node)) == 0)
	}
	if t.onCall != nil {
		t.onCall(node, scenario.Truth(fires).Status)
	}
	return fires
}

func (t *ticker) truthOf(fact, point int32) bool {
	if t.truths[fact] == undecided {
		t.truths[fact] = isTrue + truth(t.choose(2, point))
		t.decided = append(t.decided, fact)
	}
	return t.truths[fact] == isTrue
}

const maxCalls = 2_000_000

var errEndless = errors.New("the tick does not seem to end; look for retries with huge counts above this node")

// Before implements [inside.Interceptor].
func (t *ticker) Before(node int32) bt.Status {
	if len(t.monitor.byNode[node]) > 0 {
		t.monitor.note(node, ticked)
		if t.engine.Status(node) != spec.Running {
			t.monitor.note(node, started)
		}
	}
	t.reached[node] = true
	n := &t.outline.Nodes[node]
	// A fault leaves its frames behind, so the top one may be the parent even in a halt.
	f := frame{node: node, inHalt: n.Parent != t.top() || t.engine.HasFaulted()}
	if f.inHalt {
		t.inHalt++
	}
	if n.End > node+1 && (len(t.rules[node].Ports) > 0 || t.rules[node].Flow == spec.Unknown) {
		f.history = t.inputsOf(node)
	}
	t.frames = append(t.frames, f)
	return bt.Idle
}

// After implements [inside.Interceptor].
func (t *ticker) After(node int32, result bt.Status) bt.Status {
	if t.calls++; t.calls == maxCalls+len(t.nodes)+1 { // here, since a guard's result skips Before
		panic(errEndless)
	}
	switch result {
	case bt.Success:
		t.monitor.note(node, succeeded)
	case bt.Failure:
		t.monitor.note(node, failed)
	}
	if last := len(t.frames) - 1; t.top() == node {
		if t.frames[last].inHalt {
			t.inHalt--
		}
		t.frames = t.frames[:last]
	}
	if parent := t.top(); parent != none && parent == t.outline.Nodes[node].Parent && !t.rules[parent].SavesProgress {
		f := &t.frames[len(t.frames)-1]
		next := step{f.history, node, uint32(result)}
		if f.history = t.histories[next]; f.history == 0 {
			f.history = t.newHistory()
			t.histories[next] = f.history
		}
	}
	return bt.Idle
}

func (t *ticker) top() int32 {
	if len(t.frames) == 0 {
		return none
	}
	return t.frames[len(t.frames)-1].node
}

func (t *ticker) newHistory() uint32 { return uint32(len(t.histories) + len(t.inputs) + 1) }

func (t *ticker) inputsOf(node int32) uint32 {
	if t.scratch = t.engine.AppendInputs(t.scratch[:0], node); len(t.scratch) == 0 {
		return 0
	}
	history := t.inputs[string(t.scratch)]
	if history == 0 {
		history = t.newHistory()
		t.inputs[string(t.scratch)] = history
	}
	return history
}

// appendPoint appends all that decides the rest of the tick.
func (t *ticker) appendPoint(to []byte, point int32) []byte {
	to = append(t.appendState(binary.AppendUvarint(to, uint64(point))), t.monitor.did...)
	for _, f := range t.frames {
		to = binary.AppendUvarint(to, uint64(f.history))
	}
	for _, fact := range t.decided {
		if t.facts[fact].horizon > point {
			to = binary.AppendUvarint(to, uint64(fact)<<2|uint64(t.truths[fact]))
		}
	}
	return to
}

// nextState ends a tick, and appends the state in which the next one begins.
func (t *ticker) nextState(to []byte, period time.Duration) []byte {
	t.engine.Rewind(period)
	for _, choice := range t.scenario.Values {
		t.instance.Set(choice.Key.Text, nil) // it is written again before anything reads it
	}
	for _, pin := range t.pinned {
		cue := t.sim.Cue(pin.uid)
		if cue.Started = max(cue.Started-period, -pin.longest); t.engine.Status(int32(pin.uid-1)) != spec.Running {
			cue.Started = 0
		}
		t.sim.SetCue(pin.uid, pin.results, cue)
	}
	return t.appendState(to)
}

func (t *ticker) appendState(to []byte) []byte {
	to = t.monitor.appendState(t.engine.AppendState(to))
	for _, pin := range t.pinned {
		cue := t.sim.Cue(pin.uid)
		to = binary.AppendUvarint(binary.AppendUvarint(to, uint64(cue.Left)), uint64(-cue.Started))
	}
	return to
}

func (t *ticker) setState(state []byte) {
	rest := t.monitor.setState(t.engine.SetState(state))
	next := func() uint64 {
		n, width := binary.Uvarint(rest)
		rest = rest[width:]
		return n
	}
	for _, pin := range t.pinned {
		t.sim.SetCue(pin.uid, pin.results, sim.Cue{Left: int(next()), Started: -time.Duration(next())})
	}
	for _, fact := range t.decided {
		t.truths[fact] = undecided
	}
	t.decided, t.frames, t.inHalt, t.calls = t.decided[:0], t.frames[:0], 0, 0
}
