package sim

import (
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A Behavior gives a mock's result for one call. [Call.Scripted] is the usual one.
type Behavior func(Call) bt.Status

// A Call is one tick of a mock. It is valid only until the Behavior returns.
type Call struct {
	Context  *bt.Context
	Ports    *bt.Ports
	UID      int
	Starting bool

	state *mockState
}

// mock is the node type. It has no state, so one Tree serves the instances of a search.
type mock struct {
	Ports bt.Ports
	sim   *Simulation
}

func (m *mock) OnStart(c *bt.Context) bt.Status {
	status := m.call(c, true)
	if status == bt.Running {
		inside.WillRun(c)
	}
	return status
}

func (m *mock) OnRunning(c *bt.Context) bt.Status { return m.call(c, false) }

func (m *mock) OnHalted(*bt.Context) {}

func (m *mock) call(c *bt.Context, starting bool) bt.Status {
	i := inside.At(c)
	return m.sim.behavior(Call{c, &m.Ports, int(i) + 1, starting, m.sim.mocks[i]})
}

type mockState struct {
	results []scenario.Result // those to come; the last one stays
	started time.Duration
}

// IsMock reports whether the node with this UID is a mock.
func (s *Simulation) IsMock(uid int) bool { return s.mocks[uid-1] != nil }

// A Cue is how far a mock is in the results that a scenario gives it.
type Cue struct {
	Left    int           // results, counting the last, which stays
	Started time.Duration // when the mock last started
}

// Results returns those that a mock has yet to give. A mock that no key matches has none.
func (s *Simulation) Results(uid int) []scenario.Result { return s.mocks[uid-1].results }

// Cue returns how far a mock is.
func (s *Simulation) Cue(uid int) Cue {
	return Cue{len(s.mocks[uid-1].results), s.mocks[uid-1].started}
}

// SetCue puts a mock back at a place in results, which is what Results returned before.
func (s *Simulation) SetCue(uid int, results []scenario.Result, cue Cue) {
	*s.mocks[uid-1] = mockState{results[len(results)-cue.Left:], cue.Started}
}

// IsScripted reports whether some key of the scenario's leaves has matched the mock.
func (c Call) IsScripted() bool { return len(c.state.results) > 0 }

// Scripted does what the scenario says for this call. A mock that it does not name succeeds.
func (c Call) Scripted() bt.Status {
	state, now := c.state, c.Context.Now()
	if c.Starting {
		state.started = now
	}
	if !c.IsScripted() {
		return bt.Success
	}
	result := &state.results[0]
	if now-state.started < result.After {
		return bt.Running
	}
	if len(state.results) > 1 {
		state.results = state.results[1:]
	}
	if result.Status.IsFinished() {
		for _, output := range result.Outputs {
			c.Ports.Set(c.Context, output.Key.Text, output.Value)
		}
		if result.Script.Text != "" {
			inside.RunScript(c.Context, result.Script.Text)
		}
	}
	return bt.Status(result.Status)
}

// script gives each mock the leaf that matches it best, if any does, and starts its count again.
func (s *Simulation) script(leaves []scenario.Leaf) {
	best := map[int32]closeness{}
	for _, leaf := range leaves {
		for _, m := range s.names.find(leaf.Key.Text) {
			if state := s.mocks[m.node]; state != nil && m.closeness > best[m.node] {
				best[m.node], state.results = m.closeness, leaf.Results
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
