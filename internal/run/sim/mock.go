package sim

import (
	"cmp"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Behavior gives a mock's result for one call. [Call.Scripted] is the usual one.
type Behavior func(Call) bt.Status

// A Call is one tick of a mock. It is valid only until the Behavior returns.
type Call struct {
	Context  *bt.Context
	Ports    *bt.Ports
	UID      int
	Starting bool

	sim   *Simulation
	state *mockState
}

// mock is the node type. It has no state, so one Tree serves the instances of a search.
type mock struct {
	Ports bt.Ports
	sim   *Simulation
}

func (m *mock) OnStart(c *bt.Context) bt.Status {
	typ := m.sim.outline.Nodes[inside.At(c)].Impl
	if typ.TakesEvents() { // like any built-in, it halts nothing first
		return m.call(c, true)
	}
	if typ.Alone.Has(spec.Runs) { // it is known to be an action
		inside.WillRun(c)
	}
	status := m.call(c, true)
	if status == bt.Running {
		inside.WillRun(c)
	}
	return status
}

func (m *mock) OnRunning(c *bt.Context) bt.Status { return m.call(c, false) }

func (m *mock) OnHalted(c *bt.Context) { m.sim.halted(m.sim.callOf(c, &m.Ports)) }

func (m *mock) call(c *bt.Context, starting bool) bt.Status {
	call := m.sim.callOf(c, &m.Ports)
	call.Starting, call.state.wasCalled = starting, true
	return m.sim.behavior(call)
}

// callOf describes the call of the mock or unknown decorator that is running.
func (s *Simulation) callOf(c *bt.Context, ports *bt.Ports) Call {
	node := inside.At(c)
	state := s.mocks[node]
	if state == nil {
		state = s.unknown.scripts[node]
	}
	return Call{Context: c, Ports: ports, UID: int(node) + 1, sim: s, state: state}
}

type mockState struct {
	results []scenario.Result // those to come; the last one stays
	started time.Duration
	last    *scenario.Result // the one that it gave last, if that has IfHalted
	dice    dice

	wasCalled bool // only for the hint of a fault
}

// IsMock reports whether the node with this UID is a mock.
func (s *Simulation) IsMock(uid int) bool { return s.mocks[uid-1] != nil }

// A Cue is how far a mock is in the results that a scenario gives it.
type Cue struct {
	Left    int              // results, counting the last, which stays
	Started time.Duration    // when the mock last started
	Last    *scenario.Result // that it gave, if a halt would now write something
}

// scriptOf returns the state of a mock, a gate's trigger or an unknown decorator, or nil.
func (s *Simulation) scriptOf(uid int) *mockState {
	return cmp.Or(s.mocks[uid-1], s.triggers[int32(uid-1)], s.unknown.scripts[int32(uid-1)])
}

// Results returns those that a mock or a trigger has yet to give. One that no key matches has none, like any other node.
func (s *Simulation) Results(uid int) []scenario.Result {
	if state := s.scriptOf(uid); state != nil {
		return state.results
	}
	return nil
}

// Cue returns how far a mock or a trigger is.
func (s *Simulation) Cue(uid int) Cue {
	state := s.scriptOf(uid)
	return Cue{len(state.results), state.started, state.last}
}

// SetCue puts it back at a place in results, which is what Results returned before.
func (s *Simulation) SetCue(uid int, results []scenario.Result, cue Cue) {
	state := s.scriptOf(uid)
	state.results, state.started, state.last, state.wasCalled = results[len(results)-cue.Left:], cue.Started, cue.Last, false
}

func (state *mockState) take() *scenario.Result {
	result := &state.results[0]
	if state.last = nil; len(result.IfHalted) > 0 {
		state.last = result
	}
	if len(state.results) > 1 {
		state.results, state.dice.hasWait = state.results[1:], false
	}
	return result
}

// IsScripted reports whether some key of the scenario's leaves has matched the mock.
func (c Call) IsScripted() bool { return len(c.state.results) > 0 }

// Scripted does what the scenario says for this call, and draws what that leaves to chance. A mock that it does not name succeeds.
func (c Call) Scripted() bt.Status { return c.ScriptedBy(nil) }

// ScriptedBy is Scripted for a search, which chooses among so many ways that chance allows. With nil the mock draws.
func (c Call) ScriptedBy(choose func(ways int) int) bt.Status {
	state, now := c.state, c.Context.Now()
	if c.Starting {
		state.started, state.last, state.dice.hasWait = now, nil, false
	}
	if !c.IsScripted() {
		if typ := c.sim.outline.Nodes[c.UID-1].Impl; typ.TakesEvents() {
			return c.takeEvent(typ)
		}
		return bt.Success
	}
	next, elapsed := &state.results[0], now-state.started
	way := asWritten
	switch {
	case elapsed < next.After:
		way = waits
	case !next.HasChance():
	case choose != nil:
		way = chooseWay(next, elapsed, choose)
	default:
		way = c.draw(next, elapsed)
	}
	if c.sim.journal != nil {
		c.note(way, elapsed)
	}
	if way == waits {
		return bt.Running
	}
	result := state.take()
	if way == failsInstead {
		state.last = nil
		return bt.Failure
	}
	if !result.Status.IsFinished() {
		c.Write(result.Feedback)
		return bt.Status(result.Status)
	}
	if c.Write(result.Outputs); result.Script.Text != "" {
		inside.RunScript(c.Context, result.Script.Text)
	}
	return bt.Status(result.Status)
}

// ScriptedHalt does what the scenario says for a halt.
func (c Call) ScriptedHalt() {
	if last := c.state.last; last != nil {
		c.state.last = nil
		c.Write(last.IfHalted)
	}
}

// Write writes values through the node's ports.
func (c Call) Write(outputs []scenario.Entry) {
	for _, output := range outputs {
		c.write(output)
	}
}

func (c Call) write(output scenario.Entry) {
	if c.Ports.Set(c.Context, output.Key.Text, output.Value) {
		return
	}
	if a := c.sim.outline.Nodes[c.UID-1].Attr(output.Key.Text); a != nil && a.IsPort() {
		if key, ok := c.sim.outputKey(a); ok {
			inside.Write(c.Context, key, output.Value)
		}
	}
}

// script gives each mock and each gate the key that matches it best, if any does, and starts its count again.
func (s *Simulation) script(leaves, triggers []scenario.Leaf) {
	s.scriptEach(leaves, func(node int32) *mockState { return s.mocks[node] })
	s.scriptEach(triggers, func(node int32) *mockState { return s.triggers[node] })
}

func (s *Simulation) scriptEach(leaves []scenario.Leaf, stateOf func(node int32) *mockState) {
	best := map[int32]closeness{}
	for _, leaf := range leaves {
		for _, m := range s.names.find(leaf.Key.Text) {
			if state := stateOf(m.node); state != nil && m.closeness > best[m.node] {
				best[m.node], state.results, state.dice.hasWait = m.closeness, leaf.Results, false
			}
		}
	}
}

func newMocks(o *outline.Outline) []*mockState {
	mocks := make([]*mockState, len(o.Nodes))
	for i, n := range o.Nodes {
		if !n.Impl.HasCode() && len(n.Children) == 0 {
			mocks[i] = new(mockState)
		}
	}
	return mocks
}
