package scaffold

import (
	"maps"
	"regexp"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A survey is how a tree uses its entries.
type survey struct {
	run     *sim.Simulation
	outline *outline.Outline
	nodes   []outline.Node // the outline's, with the models that are likely to be theirs
	entries []*entry       // in the order of their first mentions
	byPlace map[outline.Entry]*entry

	enums    value.Enums // the project's, and newEnums
	newEnums []string
}

type entry struct {
	outline.Entry
	uses []use
	slot value.Slot // zero if the engine has none
	hints

	value   any
	isGiven bool // in the scenario's blackboard
}

// A use is a mention, and what it is taken for.
type use struct {
	wiring.Mention
	node                  int32
	reads, writes, isMock bool
}

func newSurvey(run *sim.Simulation) *survey {
	tree := run.Instance().Tree()
	s := &survey{run: run, outline: inside.Outline(tree), byPlace: map[outline.Entry]*entry{}, enums: value.Enums{}}
	maps.Copy(s.enums, inside.Enums(tree))
	s.nodes = withNav2Models(s.outline.Nodes)
	for i, n := range s.nodes {
		for _, m := range wiring.Mentions(n.Node, s.enums) {
			if !m.IsBare || !m.Unsure && inside.Target(tree).In(spec.Version3) {
				e := s.entry(n.Scope, m.Key)
				e.uses = append(e.uses, s.useOf(int32(i), m))
			}
		}
	}
	slots, _ := inside.Entries(run.Instance())
	for _, slot := range slots {
		if slot != nil {
			if e := s.byPlace[outline.Entry{Scope: slot.Scope, Key: slot.Key}]; e != nil {
				e.slot = *slot
			}
		}
	}
	s.findEnums()
	for i, n := range s.nodes {
		s.gatherHints(n, int(n.End)-i)
	}
	for _, e := range s.entries {
		e.value, e.isGiven = e.candidates(s.enums)[0], s.needsValue(e)
	}
	return s
}

// withNav2Models describes the leaves that have no model, but are used as Nav2's of the same name are.
// Without a target no run relies on that, but it is the best guess at which of their ports are outputs.
func withNav2Models(nodes []outline.Node) []outline.Node {
	nodes = slices.Clone(nodes)
	models := nav2leaves.Models(spec.Rolling)
	for i, n := range nodes {
		model := models[n.Type]
		if model != nil && !n.Impl.IsDescribed() && len(n.Children) == 0 &&
			!slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return a.IsPort() && model.Port(a.Name) == nil }) {
			described := *n.Node
			described.Impl, nodes[i].Node = model, &described
		}
	}
	return nodes
}

func (s *survey) entry(scope int32, key string) *entry {
	place := s.outline.Resolve(scope, key)
	if s.byPlace[place] == nil {
		s.byPlace[place] = &entry{Entry: place}
		s.entries = append(s.entries, s.byPlace[place])
	}
	return s.byPlace[place]
}

// outputName is all that tells the direction of a port that has no model.
var outputName = regexp.MustCompile(`(?i)(^|_)(out|output|result)(_|$)`)

func (s *survey) useOf(node int32, m wiring.Mention) use {
	u := use{Mention: m, node: node, isMock: !m.InScript && s.run.IsMock(int(node)+1)}
	switch port := s.nodes[node].Impl.Port(m.Port); {
	case m.InScript:
		u.reads, u.writes = !m.Writes, m.Writes
	case port == nil:
		u.writes = u.isMock && outputName.MatchString(m.Port)
		u.reads = !u.writes
	case port.IsKey():
		u.writes = m.Writes
	default:
		u.reads = port.Direction != spec.Output
		u.writes = !u.reads && (u.isMock || s.nodes[node].Impl.HasCode())
	}
	return u
}

// findEnums takes for an enum a name that is spelled like one, and that scripts only read, never as true or false.
func (s *survey) findEnums() {
	isEntry := map[string]bool{}
	for _, n := range s.nodes {
		for _, flow := range s.scripts(n.Node) {
			for _, r := range flow.reads {
				isEntry[r.Name] = isEntry[r.Name] || r.Purpose == script.Truth || r.Purpose == script.Compared
			}
		}
		for name := range n.PortNames() {
			isEntry[name] = isEntry[name] || n.IsSubTree()
		}
	}
	for _, e := range s.entries {
		for _, u := range e.uses {
			isEntry[u.Key] = isEntry[u.Key] || !u.InScript || u.Writes || u.Updates
		}
	}
	next := int64(1)
	for number := range maps.Values(s.enums) {
		next = max(next, number+1)
	}
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool {
		isEnum := wiring.MayBeEnum(e.Key) && !isEntry[e.Key] && !slices.ContainsFunc(e.uses, func(u use) bool { return u.Key != e.Key })
		if _, known := s.enums[e.Key]; isEnum && !known {
			s.enums[e.Key], s.newEnums, next = next, append(s.newEnums, e.Key), next+1
		}
		return isEnum
	})
}

// needsValue reports whether the entry may be read before the tree or a mock has written it.
func (s *survey) needsValue(e *entry) bool {
	const mostWriters = 16 // that are looked at for each reader
	if e.slot.Initial.Kind() != value.Unset {
		return false
	}
	var writers []use
	for _, u := range e.uses {
		needs := u.reads || u.Assigns && !e.slot.HasPort
		if needs && !slices.ContainsFunc(writers, func(w use) bool { return s.precedes(w, u) }) {
			return true
		}
		if u.writes {
			writers = append(writers[max(len(writers)+1-mostWriters, 0):], u)
		}
	}
	return false
}

// precedes reports whether a write, which is mentioned first, has been made whenever a read is.
func (s *survey) precedes(write, read use) bool {
	if write.node == read.node {
		return write.InScript && write.Port == read.Port
	}
	if write.Port == def.OnFailure || write.Port == def.OnHalted || read.node < s.nodes[write.node].End {
		return false
	}
	for i := write.node; ; {
		n := s.nodes[i]
		parent := s.nodes[n.Parent]
		if slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return slices.Contains(def.Guards, a.Name) && !a.IsBlank() }) ||
			!parent.IsSubTree() && !isSequence(parent.Impl) {
			return false
		}
		if read.node < parent.End {
			return true
		}
		i = n.Parent
	}
}

// isSequence reports whether a type goes on to a child only after those before it have succeeded.
func isSequence(t *def.Type) bool {
	return (t.Flow == spec.InOrder || t.Flow == spec.Reactive) && t.GoOn.Has(spec.Succeeds) && !t.GoOn.Has(spec.Fails)
}

// isRead reports whether anything but its writers has a use for the entry.
func (e *entry) isRead() bool {
	return slices.ContainsFunc(e.uses, func(u use) bool { return u.reads || u.Reads })
}

// A flow is what one of a node's scripts reads and writes.
type flow struct {
	attr   string
	reads  []script.Read
	writes []script.Write
}

func (s *survey) scripts(n *def.Node) (flows []flow) {
	for _, a := range n.Attrs {
		port := n.Impl.Port(a.Name)
		if !a.IsScript() && (port == nil || !port.IsScript()) {
			continue
		}
		if code, err := script.Parse(a.Text); err == nil {
			reads, writes := code.Flow(slices.Contains(def.Guards, a.Name) || port != nil && port.Role == spec.Test, s.enums)
			flows = append(flows, flow{a.Name, reads, writes})
		}
	}
	return flows
}
