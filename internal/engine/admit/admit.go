// Package admit decides what somebody outside a program may write to an entry: only what the tree's ports and
// scripts can use, since anything else would be a fault.
package admit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Rules are what one tree asks of its entries. Goroutines may share them.
type Rules struct {
	outline *outline.Outline
	enums   value.Enums
	slots   map[outline.Entry]*value.Slot
	readers map[outline.Entry][]reader
	scripts map[outline.Entry][]*use
	copies  map[outline.Entry][]outline.Entry // where scripts and nodes put its value as it is
	written map[outline.Entry]value.Kind      // by a script, where that is sure
}

// A reader is an input port on an entry.
type reader struct {
	node int32
	port spec.Port
}

// A use is a script in its scope.
type use struct {
	*script.Script
	node   int32
	isTest bool
}

// New reads the rules from a compiled tree. A nil slot is passed over.
func New(o *outline.Outline, enums value.Enums, slots []*value.Slot) *Rules {
	r := &Rules{
		outline: o, enums: enums, slots: map[outline.Entry]*value.Slot{}, readers: map[outline.Entry][]reader{},
		scripts: map[outline.Entry][]*use{}, copies: map[outline.Entry][]outline.Entry{}, written: map[outline.Entry]value.Kind{},
	}
	for _, slot := range slots {
		if slot != nil {
			r.slots[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = slot
		}
	}
	for i, n := range o.Nodes {
		for _, a := range n.Attrs {
			if a.IsScript() {
				r.addScript(int32(i), a.Spelled(), slices.Contains(def.Guards, a.Name))
			} else if a.IsPort() && !n.IsSubTree() && n.Impl.Port(a.Name) == nil {
				r.addPort(int32(i), spec.Port{Name: a.Name})
			}
		}
		for _, port := range n.Impl.Ports {
			r.addPort(int32(i), port)
		}
	}
	return r
}

func (r *Rules) resolve(node int32, key string) outline.Entry {
	return r.outline.Resolve(r.outline.Nodes[node].Scope, key)
}

func (r *Rules) attr(node int32, port spec.Port) *def.Attr {
	if a := r.outline.Nodes[node].Attr(port.Name); a != nil && !a.IsBlank() {
		return a
	}
	return &def.Attr{Name: port.Name, Text: port.Default}
}

func (r *Rules) addPort(node int32, port spec.Port) {
	a := r.attr(node, port)
	switch key, isKey := a.Key(); {
	case port.Direction == spec.Output || port.IsKey():
	case isKey && port.Role == spec.Copies:
		for _, to := range r.outline.Nodes[node].Impl.Ports {
			if to.Role == spec.Sets {
				r.addCopy(node, key, strings.Trim(r.attr(node, to).Spelled(), "{} "))
			}
		}
	case isKey:
		r.readers[r.resolve(node, key)] = append(r.readers[r.resolve(node, key)], reader{node, port})
	case port.IsScript():
		r.addScript(node, a.Spelled(), port.Role == spec.Test)
	}
}

func (r *Rules) addCopy(node int32, from, to string) {
	r.copies[r.resolve(node, from)] = append(r.copies[r.resolve(node, from)], r.resolve(node, to))
}

func (r *Rules) addScript(node int32, code string, isTest bool) {
	parsed, err := script.Parse(code)
	if err != nil {
		return // it is blank, or the tree would not have compiled
	}
	u := &use{parsed, node, isTest}
	for _, name := range parsed.Uses() {
		if e := r.resolve(node, name.Name); !slices.Contains(r.scripts[e], u) {
			r.scripts[e] = append(r.scripts[e], u)
		}
	}
	reads, writes := parsed.Flow(isTest, r.enums)
	for _, read := range reads {
		if read.Purpose == script.Copied {
			r.addCopy(node, read.Name, read.Into)
		}
	}
	for _, w := range writes {
		e := r.resolve(node, w.Name)
		r.written[e] = cmp.Or(r.written[e], w.Kind)
	}
}

// Name is the name of an entry in a trace.
func (r *Rules) Name(e outline.Entry) string { return r.outline.Qualify(e.Scope, e.Key) }

// Find returns the entry that a user means: by its name in a trace, in braces or not, or by a key in a subtree.
// A key that is new to the tree is a new root entry.
func (r *Rules) Find(name string) (outline.Entry, error) {
	if key, braced := (&def.Attr{Text: name}).Key(); braced {
		name = key
	}
	root := r.outline.Resolve(0, strings.TrimSpace(name))
	if root.Key == "" || strings.ContainsAny(root.Key, "{}") && r.slots[root] == nil {
		return root, fmt.Errorf("%q is not the name of an entry", name)
	}
	if r.slots[root] != nil || strings.HasPrefix(name, "@") {
		return root, nil
	}
	var found []outline.Entry
	var names []string
	inSubtree := false
	for scope := int32(1); int(scope) < len(r.outline.Scopes); scope++ {
		key, isHere := strings.CutPrefix(root.Key, r.outline.Qualify(scope, ""))
		e := r.outline.Resolve(scope, key)
		if inSubtree = inSubtree || isHere; r.slots[e] != nil && !slices.Contains(found, e) {
			found, names = append(found, e), append(names, r.Name(e))
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return root, fmt.Errorf("%q could mean several entries, such as %q and %q", name, names[0], names[1])
	case inSubtree:
		return root, fmt.Errorf("the subtree has no entry %q", name)
	}
	return root, nil
}
