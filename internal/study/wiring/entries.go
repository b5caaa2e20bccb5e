package wiring

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Entry is a key of the root, or one that a subtree has for itself in each of its calls.
type Entry struct {
	Key     string `json:"key"`
	Subtree string `json:"subtree,omitempty"`
	Uses    []Use  `json:"uses"` // by access, and then in the order of the tree
}

// A Use is what one attribute does to an entry, however often its subtree is called.
type Use struct {
	Access Access `json:"access"`
	Node   string `json:"node"`
	Port   string `json:"port"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// An Access says what is done to an entry.
type Access string

// The accesses.
const (
	Writes  Access = "writes"
	Updates Access = "updates" // reads and writes
	Unknown Access = "unknown" // no model says
	Reads   Access = "reads"
)

var accessOrder = []Access{Writes, Updates, Unknown, Reads}

// Entries lists who writes and reads each entry of a bound tree, the root's first.
func Entries(o *outline.Outline, enums value.Enums) []Entry {
	s := survey{o, map[name]*Entry{}, map[namedUse]bool{}}
	for i, scope := range o.Scopes {
		for _, a := range scope.Literals {
			s.add(int32(i), o.Nodes[scope.Caller].Node, Mention{Key: a.Name, Port: a.Name, Pos: a.Pos, Writes: true})
		}
	}
	mentions := map[*def.Node][]Mention{}
	for _, n := range o.Nodes {
		if _, known := mentions[n.Node]; !known {
			mentions[n.Node] = Mentions(n.Node, enums)
		}
		for _, m := range mentions[n.Node] {
			if !m.IsBare {
				s.add(n.Scope, n.Node, m)
			}
		}
	}
	var entries []Entry
	for e := range maps.Values(s.entries) {
		slices.SortStableFunc(e.Uses, func(a, b Use) int { return slices.Index(accessOrder, a.Access) - slices.Index(accessOrder, b.Access) })
		entries = append(entries, *e)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Subtree, b.Subtree), cmp.Compare(a.Key, b.Key)) })
	return entries
}

type (
	name     struct{ subtree, key string }
	namedUse struct {
		name
		Use
	}
)

type survey struct {
	*outline.Outline
	entries map[name]*Entry
	seen    map[namedUse]bool
}

func (s survey) add(scope int32, n *def.Node, m Mention) {
	entry := s.Resolve(scope, m.Key)
	id := name{key: entry.Key}
	if entry.Scope != 0 {
		id.subtree = s.Nodes[s.Scopes[entry.Scope].Caller].Callee
	}
	use := Use{accessOf(n, m), n.DisplayName(), m.Port, m.Pos.File(), m.Pos.Line()}
	if s.seen[namedUse{id, use}] {
		return
	}
	s.seen[namedUse{id, use}] = true
	if s.entries[id] == nil {
		s.entries[id] = &Entry{Key: id.key, Subtree: id.subtree}
	}
	s.entries[id].Uses = append(s.entries[id].Uses, use)
}

func accessOf(n *def.Node, m Mention) Access {
	switch port := n.Impl.Port(m.Port); {
	case m.Unsure:
		return Unknown
	case m.Updates, m.Writes && port != nil && port.Direction == spec.InOut:
		return Updates
	case m.Writes:
		return Writes
	}
	return Reads
}
