package replay

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An input is where a port's value comes from, once remappings have been followed.
type input struct {
	literal string
	isEntry bool
	rootKey string // of an entry in the root scope
}

// outline rebuilds the tree's scopes. Each call gets a tree of its own, named by its UID.
func (t *tree) outline(target spec.Target) *outline.Outline {
	defs, callees := make([]*def.Node, len(t.nodes)), def.Trees{}
	leaf := &def.Node{} // one serves for all, as only the calls matter
	for _, n := range slices.Backward(t.nodes[1:]) {
		if t.isLeaf(n.UID) && n.Type != def.SubTreeType {
			defs[n.UID] = leaf
			continue
		}
		d := &def.Node{Type: n.Type}
		for _, child := range t.children[n.UID] {
			d.Children = append(d.Children, defs[child])
		}
		if d.IsSubTree() && len(d.Children) == 1 {
			d.Callee = strconv.Itoa(n.UID)
			callees[d.Callee], d.Children = &def.Tree{ID: d.Callee, Root: d.Children[0]}, nil
			d.OldCall = target.In(spec.Version3)
			for name, text := range n.Attrs {
				if name != def.AutoRemap {
					d.Attrs = append(d.Attrs, def.Attr{Name: name, Text: text})
				}
			}
			// A header keeps no order. With the flag last, each literal stays with its call, where input looks for it.
			d.Attrs = append(d.Attrs, def.Attr{Name: def.AutoRemap, Text: n.Attrs[def.AutoRemap]})
		}
		defs[n.UID] = d
	}
	if o, err := outline.Expand(&def.Tree{Root: defs[1]}, callees); err == nil {
		return o
	}
	return nil
}

func (t *tree) input(uid int, port string) input {
	key, isKey := keyOf(t.nodes[uid], port)
	if !isKey {
		return input{literal: t.nodes[uid].Attrs[port]}
	}
	if t.scopes == nil {
		return input{isEntry: true}
	}
	entry := t.scopes.Resolve(t.scopes.Nodes[uid-1].Scope, key)
	if entry.Scope == 0 {
		return input{isEntry: true, rootKey: entry.Key}
	}
	if given := t.nodes[t.scopes.Scopes[entry.Scope].Caller+1].Attrs[entry.Key]; given != "" {
		return input{literal: given}
	}
	return input{isEntry: true}
}

// changedInput describes a port that gets another value than it did in the recorded tree.
func (x *player) changedInput(uid int) string {
	twin := x.edited.twin[uid]
	if x.entries.guessed || len(x.recorded.nodes[twin].Attrs)+len(x.edited.nodes[uid].Attrs) == 0 {
		return ""
	}
	before, after := ports(x.recorded.nodes[twin]), ports(x.edited.nodes[uid])
	for _, name := range slices.Sorted(maps.Keys(after)) {
		was, is := x.recorded.input(twin, name), x.edited.input(uid, name)
		switch _, had := before[name]; {
		case !had && !is.isEntry:
			return fmt.Sprintf("%s=%q, which it did not have", name, is.literal)
		case !had || was == is:
		case !was.isEntry || !is.isEntry || x.holdDifferently(was.rootKey, is.rootKey):
			return fmt.Sprintf("%s=%q in place of %q", name, is.spelled(after[name]), was.spelled(before[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, has := after[name]; !has {
			return fmt.Sprintf("no %s in place of %q", name, before[name])
		}
	}
	return ""
}

// holdDifferently is false after a mere renaming, which leaves one of the two entries unset.
func (x *player) holdDifferently(oldKey, newKey string) bool {
	old, oldIsSet := x.sim.Instance().Get(oldKey)
	now, newIsSet := x.sim.Instance().Get(newKey)
	return oldIsSet && newIsSet && !x.entries.moved[oldKey] && !sameValue(old, now)
}

func (i input) spelled(written string) string {
	switch {
	case !i.isEntry:
		return i.literal
	case i.rootKey != "":
		return "{" + i.rootKey + "}"
	}
	return written
}

func keyOf(n *record.Node, port string) (string, bool) {
	return (&def.Attr{Name: port, Text: n.Attrs[port]}).Key()
}
