package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/calls"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An answer is what the world does for both editions at an event.
type answer struct {
	move
	fires   bool  // a trigger
	outcome int64 // of a draw
}

// A meeting is what two nodes, one of each edition, are to the world when they call it at the same moment.
type meeting struct {
	nodes   [2]int32
	alike   bool // in type, and in the ports that have no entry
	inputs  []sharedPort
	outputs []sharedPort
	results spec.Set
}

type sharedPort struct {
	calls.Port
	entries [2]int // or none
	samples        // that an output is tried with
}

func (p *pair) meetingOf(nodes [2]int32) *meeting {
	if m := p.meetings[nodes]; m != nil {
		return m
	}
	a, b := p.outlines[0].Nodes[nodes[0]], p.outlines[1].Nodes[nodes[1]]
	if p.names == nil {
		p.names = calls.LastingNames(p.outlines)
	}
	m := &meeting{nodes: nodes, alike: p.names.SameNode(a, b)}
	p.meetings[nodes], m.results = m, p.sides[0].results[nodes[0]]|p.sides[1].results[nodes[1]]
	for _, port := range calls.Ports(p.outlines, nodes) {
		shared := sharedPort{Port: port, entries: [2]int{none, none}}
		for i, wire := range port.Wires {
			if at, ok := p.sides[i].entryIndex[wire.Entry]; wire.OnEntry && ok {
				shared.entries[i] = at
			}
		}
		if shared.entries == [2]int{none, none} {
			m.alike = m.alike && port.Same(port.Wires[0].Literal, port.Wires[1].Literal)
		} else if port.IsInput {
			m.inputs = append(m.inputs, shared)
		}
		if m.alike && port.IsOutput && !a.Impl.HasCode() && p.sides[0].isFree(nodes[0]) {
			p.addOutput(m, shared)
		}
	}
	return m
}

func (p *pair) addOutput(m *meeting, port sharedPort) {
	place, wires := p.sides[1].place(m.nodes[1]), port.Wires
	for i, wire := range wires {
		if wire.Literal.Kind() != value.Unset && p.sides[i].project.Catalog.Target().In(spec.Version3) {
			p.noteGap(fmt.Sprintf("%s names the entry of its output %q without braces; put it in braces", place, port.Name))
		}
	}
	if port.entries == [2]int{none, none} || !port.Described && slices.ContainsFunc(m.outputs, func(other sharedPort) bool { return !other.Described && other.entries == port.entries }) {
		return
	}
	port.samples = p.samplesFor(port.entries, port.Type, place)
	switch byDefault := wires[0].OnEntry && wires[0].ByDefault || wires[1].OnEntry && wires[1].ByDefault; {
	case !byDefault:
		m.outputs = append(m.outputs, port)
	case !port.isToken || wires[0].Entry != wires[1].Entry || wires[0].Entry.Scope != 0: // a mock has no such port
		p.noteGap(fmt.Sprintf("%s writes %q by its model's default; give it that port in both trees", place, port.Name))
	}
}

func (p *pair) noteGap(gap string) {
	if gap != "" && !slices.Contains(p.gaps, gap) {
		p.gaps = append(p.gaps, gap)
	}
}

func (s *side) entry(i int) *value.Entry {
	_, entries := inside.Entries(s.instance)
	return &entries[i]
}

func (p *pair) valuesOn(port *sharedPort) (values [2]value.Value) {
	for i, at := range port.entries {
		if values[i] = port.Wires[i].Literal; at != none {
			values[i] = p.sides[i].entry(at).Value()
		}
	}
	return values
}

// meet waits until the other edition has come to its next event. If that is the same, the leader decides for both.
func (s *side) meet(e event, decide func(*meeting) answer) answer {
	p := s.pair
	switch {
	case s.dropped:
	case s.yield != nil:
		s.yield(e)
	default:
		if m := p.catchUp(e); m != nil {
			p.answer = decide(m)
		}
	}
	if s.dropped {
		return answer{move: move{result: spec.Running}}
	}
	return p.answer
}

// catchUp returns nil if the run ends here.
func (p *pair) catchUp(e event) *meeting {
	if p.behind, _ = p.resume(); p.sides[0].dropped {
		return nil
	}
	if p.behind.kind != e.kind || p.behind.status != e.status || p.behind.lot != e.lot {
		p.differ()
		return nil
	}
	m := p.meetingOf([2]int32{e.node, p.behind.node})
	if !m.alike || slices.ContainsFunc(m.inputs, func(port sharedPort) bool {
		values := p.valuesOn(&port)
		return !port.Same(values[0], values[1])
	}) {
		p.differ()
		return nil
	}
	if before, after := p.sides[0], p.sides[1]; before.isPinned(e.node) != after.isPinned(p.behind.node) {
		p.err = source.Errorf(p.outlines[1].Nodes[p.behind.node].Pos, "the scenario pins this %s in only one of the trees; name it by a key that fits both, such as its type", after.nodes[p.behind.node].Type)
		p.drop()
		return nil
	}
	if p.ofBranches && e.node == 0 {
		if p.leaveBranches(); p.sides[0].dropped {
			return nil
		}
	} else if e.kind != nodeHalts && p.sides[0].inHalt+p.sides[1].inHalt == 0 { // a halt does not show how far the tick is
		p.forgetRoots(m.nodes)
	}
	return m
}

var errLongBranch = errors.New("the branches come to ever new states within one tick")

// leaveBranches gives the rest of the tree its turn with the root entries.
func (p *pair) leaveBranches() {
	const mostTurns = 50 // each run repeats the turns before it
	switch p.turns++; {
	case !p.rootsAgree():
		p.differ()
	case p.turns > mostTurns:
		p.err = errLongBranch
		p.drop()
	default:
		p.forgetRoots([2]int32{wholeTick, wholeTick})
	}
}

func (s *side) call(c sim.Call) bt.Status {
	p, e := s.pair, event{kind: leafGoesOn, node: int32(c.UID - 1)}
	if c.Starting {
		e.kind = leafStarts
	}
	a := s.meet(e, func(m *meeting) (a answer) {
		if c.IsScripted() {
			return a
		}
		a.result = chooseResult(m.results, func(options int) int { return p.ask(choice{options: options, node: e.node}) })
		p.note(m, func(results []scenario.Result) []scenario.Result {
			return append(results, scenario.Result{Status: a.result})
		})
		p.write(m, e.node, a.move, func(r *scenario.Result, written scenario.Entry) {
			if a.result.IsFinished() {
				r.Outputs = append(r.Outputs, written)
			} else {
				r.Feedback = append(r.Feedback, written)
			}
		})
		return a
	})
	if c.IsScripted() && !s.dropped {
		return c.Scripted()
	}
	return bt.Status(a.result)
}

func (s *side) halted(c sim.Call) {
	p, node := s.pair, int32(c.UID-1)
	p.touch(s.touches[node].own)
	s.meet(event{kind: nodeHalts, node: node}, func(m *meeting) answer {
		p.write(m, anywhere, move{}, func(r *scenario.Result, written scenario.Entry) { r.IfHalted = append(r.IfHalted, written) })
		return answer{}
	})
	if c.IsScripted() {
		c.ScriptedHalt()
	}
}

// write lets two nodes write the same to their outputs.
func (p *pair) write(m *meeting, at int32, before move, noteIn func(*scenario.Result, scenario.Entry)) {
	for i := range m.outputs {
		port, leave := &m.outputs[i], 1
		held := p.valuesOn(port)
		isUnset := func(side int) bool { return port.entries[side] != none && held[side].Kind() == value.Unset }
		// Where both hold the same, a token tells apart all that leaving them would.
		if port.isToken && calls.Equal(held[0], held[1]) || !port.IsInput && before.result == spec.Success && (isUnset(0) || isUnset(1)) {
			leave = 0
		}
		p.noteGap(port.gap)
		option := p.ask(choice{options: leave + len(port.values), node: at, stage: stage{before, i + 1}}) - leave
		if option < 0 {
			continue
		}
		for side, entry := range port.entries {
			if entry != none {
				p.sides[side].entry(entry).Set(value.Of(port.values[option]))
			}
			if p.play != nil { // also where it goes nowhere, so that one scenario fits both
				p.noteWrite(side, m.nodes[side], func(r *scenario.Result) { noteIn(r, port.entryFor(port.Name, option)) })
			}
		}
	}
}

func (s *side) decide(turn sim.Turn) bt.Status {
	p, e := s.pair, event{kind: parentDecides, node: int32(turn.UID - 1)}
	if turn.IsScripted() {
		if s.meet(e, func(*meeting) answer { return answer{} }); s.dropped {
			return bt.Running
		}
		return turn.Scripted()
	}
	for isFirst := true; ; isFirst = false {
		e.childBegun = turn.Children[0].Status() != bt.Idle
		a := s.meet(e, func(m *meeting) answer {
			if isFirst {
				p.note(m, func(results []scenario.Result) []scenario.Result {
					return append(results, scenario.Result{Status: spec.Running})
				})
			}
			c := choice{node: e.node, stage: stage{move: move{result: e.status}}}
			if c.options, c.costly = s.listMoves(turn.Children, e.status, m.results); p.behind.childBegun && !e.childBegun {
				s.moves = slices.Insert(s.moves, c.options-c.costly, move{verb: scenario.Halt})
				c.options++
			}
			next := s.moves[p.ask(c)]
			p.write(m, e.node, next, func(r *scenario.Result, written scenario.Entry) {
				r.Steps = append(r.Steps, scenario.Step{Verb: scenario.Write, Outputs: []scenario.Entry{written}})
			})
			p.note(m, func(results []scenario.Result) []scenario.Result { return withMove(results, next, e.status) })
			return answer{move: next}
		})
		switch a.verb {
		case scenario.Tick:
			e.status = spec.Status(turn.Children[0].Tick())
		case scenario.Halt:
			turn.Children[0].Reset()
		default:
			return bt.Status(a.result)
		}
	}
}

// withMove adds a move to the last decision. One that is cut short passes on what its child gave.
func withMove(decisions []scenario.Result, m move, childGave spec.Status) []scenario.Result {
	d := &decisions[len(decisions)-1]
	if m.verb != "" {
		d.Steps = append(d.Steps, scenario.Step{Verb: m.verb})
	}
	switch {
	case m.verb == scenario.Tick:
		d.Status = spec.Idle
	case m.verb == "" && m.result != childGave:
		d.Status = m.result
	}
	return decisions
}

func (s *side) trigger(node int32) bool {
	p := s.pair
	a := s.meet(event{kind: gateMeasures, node: node}, func(m *meeting) answer {
		if s.isPinned(node) {
			return answer{}
		}
		fires := s.rules[node].Trigger.Default
		if s.triggerMatters(node) || p.sides[1].triggerMatters(m.nodes[1]) {
			fires = fires == (p.ask(choice{options: 2, node: node}) == 0)
		}
		p.note(m, func(results []scenario.Result) []scenario.Result { return append(results, scenario.Truth(fires)) })
		return answer{fires: fires}
	})
	if s.isPinned(node) {
		return s.sim.Trigger(node)
	}
	return a.fires
}

// note changes what the run that is being written down has for two nodes.
func (p *pair) note(m *meeting, change func([]scenario.Result) []scenario.Result) {
	if p.play == nil {
		return
	}
	for side, node := range m.nodes {
		results := p.play.Results[side]
		results[node] = change(results[node])
	}
}

// noteWrite changes a node's last result, which for a halt may be of an earlier tick.
func (p *pair) noteWrite(side int, node int32, change func(*scenario.Result)) {
	for _, play := range slices.Backward(p.plays) {
		if results := play.Results[side][node]; len(results) > 0 {
			change(&results[len(results)-1])
			return
		}
	}
}
