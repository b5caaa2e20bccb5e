package verify

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A monitor follows one run, and says after each tick whether that keeps the assumptions, and what it means for the property.
type monitor struct {
	*query.Set
	world      *world
	property   *scenario.Property
	test, then *query.Expression
	within     int64 // ticks
	assumed    []assumed
	triggers   []trigger

	atoms   []*atom
	byNode  [][]int // the atoms that ask what a node did
	sources []int   // for each of the Set's entries, the instance's that it copies

	did     []byte // by atom, in this tick
	lasting []int  // the atoms for which that lasts from tick to tick
	waiting int64  // 1 + the ticks since an unanswered when, or 0
}

// An atom is one question about the nodes that a key matches.
type atom struct {
	query.Ask
	nodes []int32

	fact  int32 // for holds, or none if the scenario pins the condition
	truth bool  // of a pinned condition
}

// An assumed expression is true after every tick that counts.
type assumed struct {
	*query.Expression
	pos    source.Pos
	broken bool // by some tick
}

// names is a world as expressions see it.
type names struct{ *world }

func (n names) Find(key string) []int      { return n.sim.Find(key) }
func (n names) Suggest(key string) string  { return n.sim.Suggest(key) }
func (n names) Descendants(uid int) int    { return int(n.outline.Nodes[uid-1].End) - uid }
func (n names) RootKeys() iter.Seq[string] { return n.rootKeys }
func (n names) Enums() value.Enums         { return inside.Enums(n.instance.Tree()) }

func newMonitor(w *world, p *scenario.Property, mistakes *source.List) *monitor {
	m := &monitor{Set: query.NewSet(names{w}), world: w, property: p, byNode: make([][]int, len(w.nodes))}
	compile := func(text scenario.Text, role string) *query.Expression {
		return m.Compile(query.Text{Code: text.Text, Pos: text.Pos, Role: role}, mistakes)
	}
	if p != nil {
		m.test = compile(p.Test, "a property")
		if p.Kind == scenario.When {
			m.then, m.within = compile(p.Then, "a property"), p.Within.InTicks(w.sim.Period())
		}
		m.triggers = triggersOf(p.Kind, m.test)
	}
	for _, text := range w.assumes() {
		m.assumed = append(m.assumed, assumed{Expression: compile(text, "an assumption"), pos: text.Pos})
	}
	for i, ask := range m.Asks {
		a := &atom{Ask: ask}
		for _, uid := range ask.UIDs {
			a.nodes, m.byNode[uid-1] = append(a.nodes, int32(uid-1)), append(m.byNode[uid-1], i)
		}
		for _, uid := range ask.Until {
			m.byNode[uid-1] = append(m.byNode[uid-1], i)
		}
		if m.atoms = append(m.atoms, a); ask.Question == query.Between {
			m.lasting = append(m.lasting, i)
		}
	}
	for _, e := range m.Entries {
		index, _ := w.rootEntry(e.Key)
		m.sources = append(m.sources, index)
	}
	m.did = make([]byte, len(m.atoms))
	return m
}

// factAtoms returns the atoms that ask holds.
func (m *monitor) factAtoms() []*atom {
	return slices.DeleteFunc(slices.Clone(m.atoms), func(a *atom) bool { return a.Question != query.Holds })
}

// asksStatus reports whether an answer depends on whether a node is, or was, RUNNING.
func (m *monitor) asksStatus(node int32) bool {
	return slices.ContainsFunc(m.byNode[node], func(i int) bool {
		q := m.atoms[i].Question
		return q == query.Running || q == query.Started || q == query.Halted
	})
}

// bindFacts gives each holds its one fact, which must then last to the end of a tick.
func (m *monitor) bindFacts(mistakes *source.List) {
	w := m.world
	for _, a := range m.atoms {
		if a.Question != query.Holds {
			continue
		}
		for i, node := range a.nodes {
			fact, truth := w.factOf[node], false
			if !w.isMock(node) {
				mistakes.Addf(a.Pos, "holds(%s): %s is no mock, so it is no fact about the world; ask succeeded(%[1]s), or about the entries that it reads", a.Key, w.nodes[node].Path)
				break
			}
			if w.isPinned(node) {
				results := w.sim.Results(int(node) + 1)
				if len(results) > 1 || results[0].After > 0 || results[0].HasChance() || results[0].Status == spec.Running {
					mistakes.Addf(a.Pos, "holds(%s): the scenario gives it a result per call, so it has no truth value per tick; pin it to SUCCESS or FAILURE, or not at all", a.Key)
					break
				}
				truth = results[0].Status == spec.Success
			}
			if i > 0 && (fact != a.fact || truth != a.truth) {
				mistakes.Addf(a.Pos, "holds(%s) is ambiguous, since %s and %s are different facts; name one by its path", a.Key, w.sim.Key(int(a.nodes[0])+1), w.sim.Key(int(node)+1))
				break
			}
			if a.fact, a.truth = fact, truth; fact != none {
				w.facts[fact].horizon = wholeTick
			}
		}
	}
}

func (m *monitor) note(node int32, did query.Question) {
	for _, i := range m.byNode[node] {
		switch a := m.atoms[i]; {
		case a.Question == did, a.Question == query.Between && did == query.Succeeded && slices.Contains(a.nodes, node):
			m.did[i] = 1
		case a.Question == query.Between && did == query.Succeeded:
			m.did[i] = 0
		}
	}
}

func (m *monitor) appendState(to []byte) []byte {
	to = binary.AppendUvarint(to, uint64(m.waiting))
	for _, i := range m.lasting {
		to = append(to, m.did[i])
	}
	return m.AppendMemory(to)
}

func (m *monitor) setState(from []byte) (rest []byte) {
	waiting, width := binary.Uvarint(from)
	m.waiting = int64(waiting)
	clear(m.did)
	for k, i := range m.lasting {
		m.did[i] = from[width+k]
	}
	return m.SetMemory(from[width+len(m.lasting):])
}

// allows reports whether the tick on the board keeps the assumptions. One that is false outweighs one that has no value.
func (m *monitor) allows() (ok bool, err error) {
	for i := range m.assumed {
		a := &m.assumed[i]
		is, failure := a.Eval()
		if !is && failure == nil {
			a.broken = true
			return false, nil
		}
		err = cmp.Or(err, failure)
	}
	return true, err
}

// judge reports whether the run so far violates the property, or reaches what should be reachable.
func (m *monitor) judge() (found bool, err error) {
	if m.property == nil {
		return false, nil
	}
	m.noteTriggers()
	test, err := m.test.Eval()
	if err != nil || m.then == nil {
		return test != (m.property.Kind == scenario.Always), err
	}
	if m.waiting > 0 || test {
		m.waiting++
		answered, err := m.then.Eval()
		if answered {
			m.waiting = 0
		}
		return m.waiting > m.within, err
	}
	return false, nil
}

func (m *monitor) fillBoard(truthOf func(fact int32) bool) {
	for i, a := range m.atoms {
		answer := m.did[i] != 0
		switch a.Question {
		case query.Holds:
			answer = a.truth || a.fact != none && truthOf(a.fact)
		case query.Running:
			for _, node := range a.nodes {
				answer = answer || m.world.engine.Status(node) == spec.Running
			}
		}
		m.Board.Entries[a.Slot].Set(value.OfBool(answer))
	}
	if len(m.sources) > 0 {
		_, entries := inside.Entries(m.world.instance)
		for i, source := range m.sources {
			m.Board.Entries[m.Entries[i].Slot] = entries[source]
		}
	}
}
