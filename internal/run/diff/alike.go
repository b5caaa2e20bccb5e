package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/calls"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A matcher pairs the nodes and the entries of two editions.
type matcher struct {
	outlines [2]*outline.Outline
	slots    [2]map[outline.Entry]*value.Slot
	partners [2]map[outline.Entry]outline.Entry
	enums    value.Enums
	names    calls.Names

	isVersion3   bool
	movesEntries bool          // a root entry may be paired with any other
	prover       *branchProver // for the branches that are not alike; may be nil
}

func newMatcher(both [2]*edition) *matcher {
	tree := both[0].sim.Instance().Tree()
	m := &matcher{enums: inside.Enums(tree), isVersion3: inside.Target(tree).In(spec.Version3)}
	for i, e := range both {
		m.outlines[i], m.slots[i], m.partners[i] = e.outline, e.slots(), map[outline.Entry]outline.Entry{}
	}
	m.names = calls.LastingNames(m.outlines)
	return m
}

// constant is the partner of an entry that only stands for a literal of the other edition.
var constant = outline.Entry{Scope: -1}

// alike reports whether two editions are one program: node for node of the same types, with the same literals and
// scripts, on entries that pair off. New names, layout and the borders of subtrees do not count. If so, every run is the same.
// The prover, if there is one, may vouch for branches that are not.
func alike(both [2]*edition, prover *branchProver) bool {
	m, after := newMatcher(both), both[1].sim.Instance().Tree()
	if m.prover = prover; both[0].Project.Catalog.Target() != inside.Target(after) || !maps.Equal(m.enums, inside.Enums(after)) {
		return false
	}
	for _, slots := range m.slots {
		for entry, slot := range slots {
			if entry.Scope == 0 && slot.Initial.Kind() != value.Unset && !m.entries([2]outline.Entry{entry, entry}) {
				return false
			}
		}
	}
	return m.branches([2]int32{0, 0})
}

func (m *matcher) branches(tops [2]int32) bool {
	if m.nodeForNode(tops) {
		return true
	}
	if m.outlines[0].Scorer(tops[0]) >= 0 || m.outlines[1].Scorer(tops[1]) >= 0 {
		return false // by themselves, the branches would not show their scores
	}
	if m.prover == nil || !maps.Equal(m.names.Within(m.outlines[0], tops[0]), m.names.Within(m.outlines[1], tops[1])) {
		return false // by themselves, the branches would take a name that has moved away for one that was changed
	}
	pairs, same := m.prover.prove(tops)
	return same && !slices.ContainsFunc(pairs, func(pair [2]outline.Entry) bool { return !m.entries(pair) })
}

func (m *matcher) nodeForNode(tops [2]int32) bool {
	var nodes, scripted [2]int32
	for i, top := range tops {
		nodes[i], scripted[i] = unwrap(m.outlines[i], top)
	}
	a, b := m.outlines[0].Nodes[nodes[0]], m.outlines[1].Nodes[nodes[1]]
	sameType := m.names.SameNode(a, b) && (a.Impl == b.Impl || !a.Impl.HasCode() && !b.Impl.HasCode() && a.Impl.Alone == b.Impl.Alone)
	if !sameType || !m.guards(scripted) || !a.IsSubTree() && !m.ports(nodes) {
		return false
	}
	if a.Impl.Flow == spec.ByName && !slices.Equal(m.outlines[0].ChildNames(nodes[0]), m.outlines[1].ChildNames(nodes[1])) {
		return false
	}
	return slices.EqualFunc(slices.Collect(m.outlines[0].Children(nodes[0])), slices.Collect(m.outlines[1].Children(nodes[1])),
		func(x, y int32) bool { return m.branches([2]int32{x, y}) })
}

// unwrap goes down through the calls of subtrees that change nothing. It also returns the node on the way that has scripts.
func unwrap(o *outline.Outline, top int32) (node, scripted int32) {
	node, scripted = top, top
	for o.Nodes[node].IsSubTree() && len(o.Nodes[node].Impl.Results) == 0 {
		if hasScripts(o.Nodes[node+1]) && hasScripts(o.Nodes[scripted]) || hasPostScripts(o.Nodes[scripted]) {
			break
		}
		if node++; !hasScripts(o.Nodes[scripted]) {
			scripted = node
		}
	}
	if seesKeptResult(o, top, node) { // which a call would take from it
		return top, top
	}
	return node, scripted
}

// seesKeptResult reports whether a node, if it stood at a place, might look at its own last result. Some controls leave
// that to a child that has finished, where any other parent resets it.
func seesKeptResult(o *outline.Outline, place, node int32) bool {
	parent, typ := o.Nodes[place].Parent, o.Nodes[node].Impl
	return (parent < 0 || mayLeaveFinished(o.Nodes[parent])) && typ.HasCode() && (typ.Origin != spec.BTCPP || typ.Flow == spec.Gate)
}

func mayLeaveFinished(parent outline.Node) bool {
	isUnknownControl := !parent.Impl.HasCode() && len(parent.Children) > 1
	return isUnknownControl || parent.Impl.LeavesFinished() != 0
}

func hasScripts(n outline.Node) bool {
	return slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return a.IsScript() && !a.IsBlank() })
}

func hasPostScripts(n outline.Node) bool {
	return slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return slices.Contains(def.PostScripts, a.Name) && !a.IsBlank() })
}

func (m *matcher) guards(nodes [2]int32) bool {
	for _, name := range slices.Concat(def.Guards, def.PostScripts) {
		var code [2]string
		for i, node := range nodes {
			if a := m.outlines[i].Nodes[node].Attr(name); a != nil {
				code[i] = a.Spelled()
			}
		}
		if code != [2]string{} && !m.scripts(nodes, code) {
			return false
		}
	}
	return true
}

func (m *matcher) scripts(nodes [2]int32, code [2]string) bool {
	a, errA := script.Parse(code[0])
	b, errB := script.Parse(code[1])
	if errA != nil || errB != nil {
		return strings.TrimSpace(code[0]+code[1]) == ""
	}
	return script.Alike(a, b, func(x, y string) bool {
		_, isEnum := m.enums[x]
		if _, otherIs := m.enums[y]; isEnum || otherIs {
			return x == y
		}
		return m.entries([2]outline.Entry{m.resolve(0, nodes[0], x), m.resolve(1, nodes[1], y)})
	})
}

func (m *matcher) resolve(side int, node int32, key string) outline.Entry {
	return m.outlines[side].Resolve(m.outlines[side].Nodes[node].Scope, key)
}

func (m *matcher) ports(nodes [2]int32) bool {
	a, b := m.outlines[0].Nodes[nodes[0]], m.outlines[1].Nodes[nodes[1]]
	haltsFirst, _ := a.Flag(def.HaltFirst) // a wrong one would not have compiled
	otherDoes, _ := b.Flag(def.HaltFirst)
	return haltsFirst == otherDoes && !slices.ContainsFunc(calls.Ports(m.outlines, nodes), func(p calls.Port) bool {
		if model := a.Impl.Port(p.Name); model != nil && a.Impl.HasCode() {
			return !m.ownPort(nodes, &p, model)
		}
		return !m.worldPort(nodes, &p)
	})
}

// ownPort is for a port that the engine reads.
func (m *matcher) ownPort(nodes [2]int32, p *calls.Port, model *spec.Port) bool {
	wires, texts := p.Wires, [2]string{p.Wires[0].Literal.Text(), p.Wires[1].Literal.Text()}
	for i := range wires {
		if model.IsKey() && wires[i].Literal.Kind() == value.Text {
			wires[i].Entry, wires[i].OnEntry = m.resolve(i, nodes[i], strings.TrimSpace(texts[i])), true
		}
	}
	switch {
	case wires[0].OnEntry != wires[1].OnEntry:
		return false
	case wires[0].OnEntry:
		return m.entries([2]outline.Entry{wires[0].Entry, wires[1].Entry}) && (!model.IsScript() || m.sameScopes(nodes))
	case model.IsScript():
		return m.scripts(nodes, texts)
	case p.Type.IsNumber():
		return p.Same(wires[0].Literal, wires[1].Literal)
	}
	return calls.Equal(wires[0].Literal, wires[1].Literal)
}

// sameScopes is for a script that comes from an entry, and so may name any key.
func (m *matcher) sameScopes(nodes [2]int32) bool {
	a, b := m.outlines[0], m.outlines[1]
	return a.Nodes[nodes[0]].Scope == 0 && b.Nodes[nodes[1]].Scope == 0 ||
		slices.EqualFunc(a.Nodes, b.Nodes, func(x, y outline.Node) bool {
			return x.Scope == y.Scope && slices.EqualFunc(x.Attrs, y.Attrs, func(p, q def.Attr) bool { return p.Name == q.Name && p.Text == q.Text })
		})
}

// worldPort is for a port that only the program's code would read or write.
func (m *matcher) worldPort(nodes [2]int32, p *calls.Port) bool {
	wires := p.Wires
	if wires[0].OnEntry && wires[1].OnEntry {
		return m.entries([2]outline.Entry{wires[0].Entry, wires[1].Entry})
	}
	for i, wire := range wires {
		switch {
		case !wire.OnEntry && wire.Literal.Kind() != value.Unset && p.IsOutput && m.isVersion3:
			// There a bare name is an entry.
			if !m.entries([2]outline.Entry{m.resolve(0, nodes[0], wires[0].Literal.Text()), m.resolve(1, nodes[1], wires[1].Literal.Text())}) {
				return false
			}
		case !wire.OnEntry:
		case p.IsOutput || wire.Entry.Scope == 0 || !m.pair(i, wire.Entry, constant):
			return false
		default:
			wires[i].Literal = m.initial(i, wire.Entry)
		}
	}
	return p.Same(wires[0].Literal, wires[1].Literal)
}

// entries pairs two entries, unless either has another partner. A root entry's partner is its namesake.
func (m *matcher) entries(pair [2]outline.Entry) bool {
	a, b := m.initial(0, pair[0]), m.initial(1, pair[1])
	if x, y := m.slots[0][pair[0]], m.slots[1][pair[1]]; x != nil && y != nil && (x.Type != y.Type || x.HasPort != y.HasPort && !m.movesEntries) {
		return false // a script's assignment goes by these
	}
	return (pair[0] == pair[1] || pair[0].Scope != 0 && pair[1].Scope != 0 || m.movesEntries) && a.Kind() == b.Kind() && calls.Equal(a, b) &&
		m.pair(0, pair[0], pair[1]) && m.pair(1, pair[1], pair[0])
}

func (m *matcher) pair(side int, entry, partner outline.Entry) bool {
	if known, has := m.partners[side][entry]; has {
		return known == partner
	}
	m.partners[side][entry] = partner
	return true
}

func (m *matcher) initial(side int, entry outline.Entry) value.Value {
	if slot := m.slots[side][entry]; slot != nil {
		return slot.Initial
	}
	return value.Value{}
}
