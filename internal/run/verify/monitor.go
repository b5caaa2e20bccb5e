package verify

import (
	"encoding/binary"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A monitor follows one run, and says after each tick whether the search has found what it is after.
type monitor struct {
	world      *world
	property   *scenario.Property
	test, then *expression
	atoms      []*atom
	byNode     [][]int // the atoms that ask what a node did

	reads   []script.Read // of root entries
	board   value.Board
	sources []int // for each of the board's entries, the instance's that it copies, or none

	did     []byte // by atom, in this tick
	waiting int    // 1 + the ticks since an unanswered when, or 0
}

func newMonitor(w *world, p *scenario.Property, mistakes *source.List) *monitor {
	m := &monitor{world: w, property: p, byNode: make([][]int, len(w.nodes))}
	if p == nil {
		return m
	}
	m.test = m.compile(p.Test, mistakes)
	if p.Kind == scenario.When {
		m.then = m.compile(p.Then, mistakes)
	}
	m.did = make([]byte, len(m.atoms))
	for i, a := range m.atoms {
		for _, node := range a.nodes {
			m.byNode[node] = append(m.byNode[node], i)
		}
	}
	return m
}

func (m *monitor) addSlot(source int) int {
	m.sources, m.board.Entries = append(m.sources, source), append(m.board.Entries, value.Entry{})
	return len(m.sources) - 1
}

// factAtoms returns the atoms that ask holds.
func (m *monitor) factAtoms() []*atom {
	return slices.DeleteFunc(slices.Clone(m.atoms), func(a *atom) bool { return a.question != holds })
}

// asksStatus reports whether an answer depends on whether a node is, or was, RUNNING.
func (m *monitor) asksStatus(node int32) bool {
	return slices.ContainsFunc(m.byNode[node], func(i int) bool {
		q := m.atoms[i].question
		return q == running || q == started || q == halted
	})
}

// bindFacts gives each holds its one fact, which must then last to the end of a tick.
func (m *monitor) bindFacts(mistakes *source.List) {
	w := m.world
	for _, a := range m.atoms {
		if a.question != holds {
			continue
		}
		for i, node := range a.nodes {
			fact, truth := w.factOf[node], false
			if !w.isMock(node) {
				mistakes.Addf(a.pos, "holds(%s): %s is no mock, so it is no fact about the world; ask succeeded(%[1]s), or about the entries that it reads", a.key, w.nodes[node].Path)
				break
			}
			if w.isPinned(node) {
				results := w.sim.Results(int(node) + 1)
				if len(results) > 1 || results[0].After > 0 || results[0].Status == spec.Running {
					mistakes.Addf(a.pos, "holds(%s): the scenario gives it a result per call, so it has no truth value per tick; pin it to SUCCESS or FAILURE, or not at all", a.key)
					break
				}
				truth = results[0].Status == spec.Success
			}
			if i > 0 && (fact != a.fact || truth != a.truth) {
				mistakes.Addf(a.pos, "holds(%s) is ambiguous, since %s and %s are different facts; name one by its path", a.key, w.sim.Key(int(a.nodes[0])+1), w.sim.Key(int(node)+1))
				break
			}
			if a.fact, a.truth = fact, truth; fact != none {
				w.facts[fact].horizon = wholeTick
			}
		}
	}
}

func (m *monitor) note(node int32, did question) {
	for _, i := range m.byNode[node] {
		if m.atoms[i].question == did {
			m.did[i] = 1
		}
	}
}

func (m *monitor) appendState(to []byte) []byte { return binary.AppendUvarint(to, uint64(m.waiting)) }

func (m *monitor) setState(from []byte) (rest []byte) {
	waiting, width := binary.Uvarint(from)
	m.waiting = int(waiting)
	clear(m.did)
	return from[width:]
}

// afterTick reports whether the run so far violates the property, or reaches what should be reachable.
func (m *monitor) afterTick(truthOf func(fact int32) bool) (found bool, err error) {
	if m.property == nil {
		return false, nil
	}
	m.fillBoard(truthOf)
	test, err := m.evaluate(m.test)
	if err != nil || m.then == nil {
		return test != (m.property.Kind == scenario.Always), err
	}
	if m.waiting > 0 || test {
		m.waiting++
		answered, err := m.evaluate(m.then)
		if answered {
			m.waiting = 0
		}
		return m.waiting > m.property.Within, err
	}
	return false, nil
}

func (m *monitor) evaluate(e *expression) (bool, error) {
	result, err := e.program.Try(&m.board)
	return result, e.explain(err)
}

func (m *monitor) fillBoard(truthOf func(fact int32) bool) {
	for i, a := range m.atoms {
		answer := m.did[i] != 0
		switch a.question {
		case holds:
			answer = a.truth || a.fact != none && truthOf(a.fact)
		case running:
			for _, node := range a.nodes {
				answer = answer || m.world.engine.Status(node) == spec.Running
			}
		}
		m.board.Entries[a.slot].Set(value.OfBool(answer))
	}
	if len(m.sources) > len(m.atoms) {
		_, entries := inside.Entries(m.world.instance)
		for slot, source := range m.sources {
			if source != none {
				m.board.Entries[slot] = entries[source]
			}
		}
	}
}
