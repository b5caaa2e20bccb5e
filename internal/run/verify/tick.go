package verify

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A ticker runs one tick from a state, and lets its chooser make the world's choices. It belongs to one goroutine.
type ticker struct {
	*world
	monitor *monitor
	choose  func(choice) int
	pair    *pair // nil unless the tree is compared with another

	progress
	truths  []truth // by fact
	decided []int32 // the facts that may be read again
	dropped bool    // the rest of this run does not matter
	reached []bool  // by node, in any tick
	moves   []move  // scratch
	circles bool    // the run repeats its choices, in a loop that hangs

	defersReach bool    // a node is reached only if the tick turns out to keep the assumptions
	begun       []int32 // if so, those since the last point that are not known to be reached

	stack
	marks    marks
	recorder *recorder // nil during the search
}

// progress is how far a run has come.
type progress struct {
	calls  int    // of nodes
	taken  int    // choices
	at     vertex // the last state or point that it passed
	option int    // that it took there
	since  int    // the calls before that
}

func (task *task) newTicker() (*ticker, error) {
	t := new(ticker)
	w, err := newWorld(task, t)
	if err != nil {
		return nil, err
	}
	var mistakes source.List
	t.world, t.monitor = w, newMonitor(w, task.property, &mistakes)
	entries := w.surveyEntries(t.monitor)
	w.findFacts(t.monitor.factAtoms())
	w.checkValues(&mistakes)
	t.monitor.bindFacts(&mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	entries.findOutputs()
	w.trimState()
	w.hideStatuses(t.monitor)
	if task.property == nil {
		w.findLoops()
	}
	t.truths, t.reached = make([]truth, len(w.facts)), make([]bool, len(w.nodes))
	t.defersReach = task.property == nil && len(t.monitor.assumed) > 0
	t.stack, t.marks = newStack(w), marks{latest: map[int]int{}}
	return t, nil
}

// An outcome is how a tick ended.
type outcome struct {
	finished bool  // what must stay possible has happened, or a fault leaves that open; with no property, the root has finished or is in a loop in which it is meant to stay
	found    bool  // what the search is after
	fault    error // of the tree
}

// run's error is one in the property, or an [outsider].
func (t *ticker) run(from vertex, state []byte) (outcome, error) {
	t.setState(state)
	t.forgetFacts(wholeTick)
	t.clearStack()
	t.progress, t.dropped, t.circles, t.begun = progress{at: from}, false, false, t.begun[:0]
	for i, listed := range t.scenario.Values {
		v := listed.Values[t.ask(choice{options: len(listed.Values), node: int32(len(t.nodes) + i)})]
		if t.instance.Set(listed.Key.Text, v); t.recorder != nil {
			t.recorder.noteSet(&value.Slot{Key: strings.TrimPrefix(listed.Key.Text, "@")}, v)
		}
	}
	t.writeBetweenTicks()
	status, fault := t.engine.Tick()
	if node, why := t.engine.Outsider(); why != "" {
		return outcome{}, &outsider{t.nodes[node].Type, why}
	}
	if t.dropped {
		return outcome{}, nil
	}
	if f, ok := errors.AsType[*bt.Fault](fault); ok && errors.Is(f, errEndless) {
		f.Err = errEndless
	}
	return t.judge(status, fault)
}

// judge gives the outcome of a tick that has ended, or drops it if it breaks an assumption.
func (t *ticker) judge(status spec.Status, fault error) (outcome, error) {
	m, out := t.monitor, outcome{fault: fault}
	m.fillBoard(func(fact int32) bool { return t.truthOf(fact, noPoint) })
	allowed, err := m.allows()
	if !allowed && !t.circles { // one run stands for all that hang in a loop, so it must count
		t.dropped = true
		return outcome{}, nil
	}
	for _, node := range t.begun {
		t.reached[node] = true
	}
	if err == nil && allowed {
		out.found, err = m.judge()
	}
	if fault != nil && err != nil { // the entries that the property reads may be what the fault left unwritten
		out.found, err = false, nil
	}
	m.Advance()
	if t.asksAlwaysReachable() {
		out.finished, out.found = out.found || fault != nil, false
	} else {
		out.finished = status != spec.Running || slices.ContainsFunc(t.loops, func(loop int32) bool { return t.engine.Status(loop) == spec.Running })
	}
	return out, err
}

const maxCalls = 2_000_000

var errEndless = errors.New("the tick does not seem to end; look for retries with huge counts above this node")

// Enter implements [hook.Watcher].
func (t *ticker) Enter(node int32) bool {
	if !t.dropped {
		t.leaveMark(node)
	}
	if t.calls++; t.calls == maxCalls+len(t.nodes)+1 {
		panic(errEndless)
	}
	return !t.dropped
}

// Begin implements [hook.Watcher].
func (t *ticker) Begin(node int32) {
	if len(t.monitor.byNode[node]) > 0 {
		t.monitor.note(node, query.Ticked)
		if t.engine.Status(node) != spec.Running {
			t.monitor.note(node, query.Started)
		}
	}
	if !t.defersReach {
		t.reached[node] = true
	} else if !t.reached[node] {
		t.begun = append(t.begun, node)
	}
	if t.push(node); t.kinds[node].resumes {
		t.takeUpMark()
	}
}

// Result implements [hook.Watcher].
func (t *ticker) Result(node int32, result spec.Status) {
	switch result {
	case spec.Success:
		t.monitor.note(node, query.Succeeded)
	case spec.Failure:
		t.monitor.note(node, query.Failed)
	}
}

// Leave implements [hook.Watcher].
func (t *ticker) Leave(node int32, result spec.Status) {
	if !t.dropped {
		t.pop(node, result)
	}
}

// Halted implements [hook.Watcher].
func (t *ticker) Halted(node int32) { t.monitor.note(node, query.Halted) }

// nextState ends a tick, and appends the state in which the next one begins.
func (t *ticker) nextState(to []byte, period time.Duration) []byte {
	t.engine.Rewind(period)
	for _, choice := range t.scenario.Values {
		t.instance.Set(choice.Key.Text, nil) // it is written again before anything reads it
	}
	for _, pin := range t.pinned {
		cue := t.sim.Cue(pin.uid)
		if cue.Started = max(cue.Started-period, -pin.longest); t.engine.Status(int32(pin.uid-1)) != spec.Running {
			cue.Started, cue.Last = 0, nil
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
		to = binary.AppendUvarint(to, uint64(pin.numberOf(cue.Last)))
	}
	return to
}

func (t *ticker) setState(state []byte) (rest []byte) {
	rest = t.monitor.setState(t.engine.SetState(state))
	next := func() uint64 {
		n, width := binary.Uvarint(rest)
		rest = rest[width:]
		return n
	}
	for _, pin := range t.pinned {
		cue := sim.Cue{Left: int(next()), Started: -time.Duration(next())}
		if last := next(); last > 0 {
			cue.Last = &pin.results[last-1]
		}
		t.sim.SetCue(pin.uid, pin.results, cue)
	}
	return rest
}
