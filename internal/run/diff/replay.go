package diff

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/calls"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Difference is the first thing that two runs do not share.
type Difference struct {
	Tick   int
	Kind   string        // input, entry, or call for anything else that the trees do
	Node   string        // whose input it is
	Name   string        // of the port or the entry
	Sides  [2]string     // the values, or what each tree does
	Places [2]source.Pos // of the nodes, if there are any
}

// String returns a sentence without a full stop.
func (d *Difference) String() string {
	switch d.Kind {
	case "input":
		return fmt.Sprintf("in tick %d, port %s of %s is %s in the old tree and %s in the new", d.Tick, d.Name, d.Node, d.Sides[0], d.Sides[1])
	case "entry":
		return fmt.Sprintf("after tick %d, the root entry %s is %s in the old tree and %s in the new", d.Tick, d.Name, d.Sides[0], d.Sides[1])
	}
	return fmt.Sprintf("in tick %d, the old tree %s, where the new one %s", d.Tick, d.Sides[0], d.Sides[1])
}

// A Trace is what one edition did in a run.
type Trace struct {
	Header record.Header
	Ticks  []record.Tick
}

// A sighting is something that the world sees a tree do.
type sighting struct {
	format string // that tells it of the node's name; "" for the end of a tick
	node   int32
	status spec.Status
	fault  error
}

const halts = "halts %s"

// A player runs a scenario on one edition, and pauses at each sighting.
type player struct {
	Trace
	sim     *sim.Simulation
	outline *outline.Outline
	yield   func(sighting) bool
	indexes map[outline.Entry]int
	indexed int // of the slots
}

func newPlayer(e *edition, sc *scenario.Scenario) (p *player, err error) {
	p = &player{indexes: map[outline.Entry]int{}}
	p.sim, err = sim.New(e.Project, sc, sim.Options{
		Behavior: func(c sim.Call) bt.Status {
			if c.Starting {
				p.see("starts %s", c.UID, 0)
			} else {
				p.see("ticks %s again", c.UID, 0)
			}
			return c.Scripted()
		},
		Halted: func(c sim.Call) {
			p.see(halts, c.UID, 0)
			c.ScriptedHalt()
		},
		Decide: func(t sim.Turn) bt.Status {
			p.see("ticks %s", t.UID, 0)
			status := t.Scripted()
			p.see("gets "+status.String()+" from %s", t.UID, spec.Status(status))
			return status
		},
	})
	if err != nil {
		return nil, err
	}
	inside.SetTriggers(p.sim.Instance(), func(node int32) bool {
		p.see("asks the trigger of %s", int(node)+1, 0)
		return p.sim.Trigger(node)
	})
	inside.SetDealer(p.sim.Instance(), func(node int32, lot spec.Lot) (int64, bool) {
		if !lot.IsCertain() {
			p.see("lets %s draw "+lot.String(), int(node)+1, 0)
		}
		return p.sim.Deal(node, lot)
	})
	p.Header, p.outline = p.sim.Header(), inside.Outline(p.sim.Instance().Tree())
	return p, nil
}

func (p *player) see(format string, uid int, status spec.Status) {
	if p.yield != nil && !p.yield(sighting{format: format, node: int32(uid - 1), status: status}) {
		p.yield = nil
	}
}

// sightings always ends the tick that it is in.
func (p *player) sightings(yield func(sighting) bool) {
	for p.yield = yield; p.yield != nil && !p.sim.Done(); {
		tick, _, fault := p.sim.Step()
		p.Ticks = append(p.Ticks, tick)
		// A run that differs is given a number of ticks, and so would start the root again in place of its last cleanups.
		if p.yield == nil || !yield(sighting{status: tick.Status, fault: fault}) || fault != nil || p.sim.OnlyCleansUp() && !tick.CleanupsOnly {
			return
		}
	}
}

// valueOf returns what an entry holds now.
func (p *player) valueOf(entry outline.Entry) value.Value {
	_, entries := p.index()
	if i, ok := p.indexes[entry]; ok {
		return entries[i].Value()
	}
	return value.Value{}
}

// index takes up the entries that a run has added.
func (p *player) index() ([]*value.Slot, []value.Entry) {
	slots, entries := inside.Entries(p.sim.Instance())
	for ; p.indexed < len(slots); p.indexed++ {
		if slot := slots[p.indexed]; slot != nil {
			p.indexes[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = p.indexed
		}
	}
	return slots, entries
}

// replay plays a scenario on each edition, up to the end of the first tick that differs. The Difference is nil if none does.
func replay(both [2]*edition, scenarios [2]*scenario.Scenario) (d *Difference, traces [2]Trace, err error) {
	var players [2]*player
	var next [2]func() (sighting, bool)
	for i, e := range both {
		if players[i], err = newPlayer(e, scenarios[i]); err != nil {
			return nil, traces, err
		}
		var stop func()
		next[i], stop = iter.Pull(players[i].sightings)
		defer stop()
	}
	names := calls.LastingNames([2]*outline.Outline{players[0].outline, players[1].outline})
	for tick := 1; d == nil; {
		a, goesOn := next[0]()
		b, bothGoOn := next[1]()
		if !goesOn || !bothGoOn {
			return nil, traces, nil
		}
		seen := [2]sighting{a, b}
		if d = compare(players, names, seen); d == nil {
			if a.format == "" {
				tick++
			}
			continue
		}
		d.Tick = tick
		for i, s := range seen {
			onlyHalts := true
			for ; s.format != ""; s, _ = next[i]() {
				onlyHalts = onlyHalts && s.format == halts
			}
			if traces[i] = players[i].Trace; d.Kind == "call" && onlyHalts && s.fault != nil { // they come of the fault
				d.Sides[i], d.Places[i] = players[i].tell(s)
			}
		}
	}
	return d, traces, nil
}

func (p *player) tell(s sighting) (string, source.Pos) {
	if fault, ok := errors.AsType[*bt.Fault](s.fault); ok && fault.Node.UID() > 0 {
		n := p.outline.Nodes[fault.Node.UID()-1]
		return fmt.Sprintf("faults in %s (%v)", n.DisplayName(), fault.Err), n.Pos
	}
	switch {
	case s.fault != nil:
		return fmt.Sprintf("faults (%v)", s.fault), source.Pos{}
	case s.format == "":
		return "returns " + s.status.String(), source.Pos{}
	}
	return fmt.Sprintf(s.format, p.nameOf(s.node)), p.outline.Nodes[s.node].Pos
}

func (p *player) nameOf(node int32) string {
	n := p.outline.Nodes[node]
	if n.DisplayName() == n.Type {
		return n.Type
	}
	return fmt.Sprintf("%s %q", n.Type, n.Name)
}

func compare(players [2]*player, names calls.Names, seen [2]sighting) *Difference {
	a, b := seen[0], seen[1]
	var d *Difference
	switch {
	case a.fault != nil && b.fault != nil:
		return nil
	case a.format != b.format || a.status != b.status || a.fault != nil || b.fault != nil,
		a.format != "" && !names.SameNode(players[0].outline.Nodes[a.node], players[1].outline.Nodes[b.node]):
		d = &Difference{Kind: "call"}
	case a.format == "":
		return compareEntries(players)
	default:
		if d = compareInputs(players, [2]int32{a.node, b.node}); d == nil {
			return nil
		}
	}
	for i, p := range players {
		does, place := p.tell(seen[i])
		if d.Places[i] = place; d.Kind == "call" {
			d.Sides[i] = does
		}
	}
	return d
}

func compareInputs(players [2]*player, nodes [2]int32) *Difference {
	for _, port := range calls.Ports([2]*outline.Outline{players[0].outline, players[1].outline}, nodes) {
		var values [2]value.Value
		var shown [2]string
		for i, wire := range port.Wires {
			switch values[i], shown[i] = wire.Literal, "not given"; {
			case wire.OnEntry:
				values[i] = players[i].valueOf(wire.Entry)
				shown[i] = fmt.Sprintf("%s (from {%s})", show(values[i]), players[i].outline.Qualify(wire.Entry.Scope, wire.Entry.Key))
			case wire.Literal.Kind() != value.Unset:
				if _, isNumber := value.ParseNumber(wire.Literal.Text()); isNumber {
					shown[i] = wire.Literal.Text()
				} else {
					shown[i] = show(wire.Literal)
				}
			}
		}
		if (port.IsInput || !port.Wires[0].OnEntry && !port.Wires[1].OnEntry) && !port.Same(values[0], values[1]) {
			return &Difference{Kind: "input", Node: players[1].nameOf(nodes[1]), Name: port.Name, Sides: shown}
		}
	}
	return nil
}

func compareEntries(players [2]*player) *Difference {
	keys := map[string]bool{}
	for _, p := range players {
		slots, _ := p.index()
		for _, slot := range slots {
			if slot != nil && slot.Scope == 0 {
				keys[slot.Key] = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if a, b := players[0].valueOf(outline.Entry{Key: key}), players[1].valueOf(outline.Entry{Key: key}); !calls.Equal(a, b) {
			return &Difference{Kind: "entry", Name: key, Sides: [2]string{show(a), show(b)}}
		}
	}
	return nil
}

func show(v value.Value) string {
	switch v.Kind() {
	case value.Unset:
		return "unset"
	case value.Text:
		return fmt.Sprintf("%q", v.Text())
	}
	return fmt.Sprint(v.Any())
}
