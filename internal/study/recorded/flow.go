package recorded

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Flow knows which entries each node of a recorded tree may read and write. Goroutines may share it.
type Flow struct {
	tree     *Tree
	uses     [][]Use           // by UID
	literals map[string]Author // by entry, the call that gives it its first value
}

// A Use is an entry that one of a node's attributes names.
type Use struct {
	Attr  string // "" for an entry that a program's node wrote without a port
	Key   string // as the node spells it
	Entry string // its name in the trace; "" for any, as when a script comes from an entry

	Reads  bool // it may
	writes bool // it may
	always bool // a script that runs to its end writes it
	role   spec.Role
}

// script returns the guard or post script that the use is in, or "" if it is the node's own.
func (u Use) script() string {
	if (&def.Attr{Name: u.Attr}).IsScript() {
		return u.Attr
	}
	return ""
}

// NewFlow reads a header. The entries that are set after any one tick show which keys stay in their subtree.
func NewFlow(h record.Header, entries map[string]any) (*Flow, error) {
	tree, err := NewTree(h, record.Tick{Set: entries}, new(project.Project))
	if err != nil {
		return nil, err
	}
	f := &Flow{tree, make([][]Use, len(tree.Nodes)), map[string]Author{}}
	for _, n := range tree.Nodes[1:] {
		texts := map[string]string{}
		for _, port := range n.Rules().Ports {
			texts[port.Name] = port.Default
		}
		maps.Copy(texts, n.Attrs)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			a := &def.Attr{Name: name, Text: texts[name]}
			for _, u := range usesOf(n, a) {
				if _, isEnum := h.Enums[u.Key]; isEnum && u.Reads && !u.writes && !strings.Contains(a.Text, "{") {
					continue
				}
				if u.Key != "" {
					u.Entry = tree.Name(tree.Resolve(n.UID, u.Key))
				}
				f.uses[n.UID] = append(f.uses[n.UID], u)
			}
			if _, isKey := a.Key(); !isKey && a.IsPort() && n.Type == def.SubTreeType && !tree.IsLeaf(n.UID) {
				f.literals[tree.Name(tree.Resolve(n.UID+1, name))] = Author{UID: n.UID, Attr: name}
			}
		}
	}
	return f, nil
}

// usesOf lists the keys in one attribute. What a program's own node writes is in its events, and is not foretold.
func usesOf(n *record.Node, a *def.Attr) []Use {
	key, isKey := a.Key()
	port := cmp.Or(n.Rules().Port(a.Name), &spec.Port{Direction: spec.Input})
	switch {
	case a.IsScript() || port.IsScript() && !isKey:
		return scriptUses(a)
	case !a.IsPort() || a.IsBlank():
	case port.IsScript():
		return []Use{{Attr: a.Name, Key: key, Reads: true}, {Attr: a.Name, writes: true}}
	case port.IsKey():
		watches := port.Role == spec.Watches
		return []Use{{Attr: a.Name, Key: cmp.Or(key, strings.TrimSpace(a.Text)), Reads: watches, writes: !watches, role: port.Role}}
	case isKey:
		return []Use{{Attr: a.Name, Key: key, Reads: port.Direction != spec.Output, writes: port.Direction != spec.Input}}
	}
	return nil
}

func scriptUses(a *def.Attr) (uses []Use) {
	code, err := script.Parse(a.Text)
	if err != nil {
		return nil
	}
	for _, named := range code.Uses() {
		at := slices.IndexFunc(uses, func(u Use) bool { return u.Key == named.Name })
		if at < 0 {
			at, uses = len(uses), append(uses, Use{Attr: a.Name, Key: named.Name})
		}
		u := &uses[at]
		u.Reads = u.Reads || named.Reads && !u.always // or else it reads only what it has just written
		u.writes = u.writes || named.Writes
		u.always = u.always || named.Writes && !strings.ContainsAny(a.Text[:named.Offset], "?&|")
	}
	return uses
}

// MayLeadElsewhere reports whether an entry that is never set may be another one in truth.
// A header lacks the models of subtrees, whose defaults can connect a key to the caller's.
func (f *Flow) MayLeadElsewhere(uid int, u Use) bool {
	return u.Key != "" && f.tree.Resolve(uid, u.Key).Scope != 0
}
