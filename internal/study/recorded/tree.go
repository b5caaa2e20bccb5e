// Package recorded reads a trace as the story of the program's own nodes: the tree that they were in,
// where their ports led, and what each call of them returned and wrote. It runs nothing.
package recorded

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// MainID is the ID of the main tree among a Tree's Trees.
const MainID = "recorded"

// A Tree is the tree of a trace, built again from its header.
type Tree struct {
	*Wiring
	Trees    def.Trees       // each call has one of its own, whose ID is the call's UID
	Scripted map[string]bool // the keys that scripts and built-in nodes write, in any scope
	Assumed  []string        // the defaults of subtrees that the trace does not show, which are taken to be as they are now
}

// NewTree rebuilds a recorded tree. A header has neither the order of attributes nor the models of subtrees, so what
// follows from those is read from the first tick, which lists every entry that is set, or else taken from today's files.
func NewTree(h record.Header, first record.Tick, today *project.Project) (*Tree, error) {
	t := &Tree{Wiring: NewWiring(h, nil, today.Catalog), Trees: def.Trees{}, Scripted: ScriptedKeys(h)}
	b := builder{t, first, unwrittenKeys(first, t.Scripted), today.Trees}
	defs := make([]*def.Node, len(t.Nodes))
	for _, n := range slices.Backward(t.Nodes[1:]) {
		d := &def.Node{Type: n.Type, Pos: source.Place(n.File, n.Line, 0)}
		if d.Name = n.Name; n.Name == n.Type {
			d.Name = ""
		} else if n.Name == n.Subtree && strings.HasSuffix(n.Path.String(), "::"+strconv.Itoa(n.UID)) {
			d.Name += "::" + strconv.Itoa(n.UID) // the callee gets another ID, and the paths must stay
		}
		if n.Custom {
			d.Tag = spec.Category(n.Category)
		}
		for _, name := range slices.Sorted(maps.Keys(n.Attrs)) {
			d.Attrs = append(d.Attrs, def.Attr{Name: name, Text: n.Attrs[name]})
		}
		for _, child := range t.Children[n.UID] {
			d.Children = append(d.Children, defs[child])
		}
		if d.IsSubTree() && len(d.Children) == 1 {
			b.makeCall(d, n)
		}
		defs[n.UID] = d
	}
	t.Trees[MainID] = &def.Tree{ID: MainID, Root: defs[1]}
	var err error
	if t.scopes, err = outline.Expand(t.Trees[MainID], t.Trees); t.scopes == nil {
		return nil, fmt.Errorf("the trace's header describes no sound tree: %w", err)
	}
	slices.Sort(t.Assumed)
	t.Assumed = slices.Compact(t.Assumed)
	return t, nil
}

type builder struct {
	*Tree
	first     record.Tick
	unwritten map[string][]string
	today     def.Trees
}

// unwrittenKeys returns the keys that are set after the first tick although nothing wrote them, by their scope's path and a slash.
func unwrittenKeys(first record.Tick, scripted map[string]bool) map[string][]string {
	set := maps.Clone(first.Set)
	for name := range first.Given {
		delete(set, name)
	}
	for _, e := range first.Events {
		for name := range e.Wrote {
			delete(set, name)
		}
	}
	keys := map[string][]string{}
	for name, v := range set {
		if key := LocalKey(name); v != nil && !scripted[key] {
			scope := strings.TrimSuffix(name, key)
			keys[scope] = append(keys[scope], key)
		}
	}
	return keys
}

// LocalKey returns an entry's name in a trace without its scope.
func LocalKey(name string) string { return name[strings.LastIndex(name, "/")+1:] }

func (b builder) makeCall(d *def.Node, n *record.Node) {
	callee := &def.Tree{ID: strconv.Itoa(n.UID), Root: d.Children[0]}
	b.Trees[callee.ID], d.Callee, d.Children, d.OldCall = callee, callee.ID, nil, b.isVersion3
	d.Called = n.Subtree
	scope := n.Path.String() + "/"
	if d.OldCall {
		b.orderLiterals(d, scope)
		return
	}
	callee.Ports = b.shownDefaults(d, scope)
	if model := b.today[n.Subtree]; model != nil {
		b.assumeDefaults(d, callee, model, scope)
	}
}

// orderLiterals puts those of a version 3 call after its flag that did not stay in its scope, and so were shared with the caller.
func (b builder) orderLiterals(call *def.Node, scope string) {
	rank := func(a def.Attr) int {
		switch _, isLocal := b.first.Set[scope+a.Name]; {
		case isLocal:
			return 0
		case a.Name == def.AutoRemap:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(call.Attrs, func(x, y def.Attr) int { return rank(x) - rank(y) })
}

// shownDefaults returns the literal defaults that a call got from its subtree's model, and that nothing can have replaced.
func (b builder) shownDefaults(call *def.Node, scope string) (ports []spec.Port) {
	for _, key := range b.unwritten[scope] {
		if call.Attr(key) == nil {
			ports = append(ports, spec.Port{Name: key, Default: fmt.Sprint(b.first.Set[scope+key]), HasDefault: true})
		}
	}
	return ports
}

// assumeDefaults adds those of today's model that the trace neither shows nor rules out.
func (b builder) assumeDefaults(call *def.Node, callee, model *def.Tree, scope string) {
	isAuto, _ := call.Flag(def.AutoRemap)
	isShared, _ := call.Flag(def.SharedBlackboard)
	for _, port := range model.Ports {
		if isAuto || isShared || !port.HasDefault || call.Attr(port.Name) != nil || slices.Contains(b.unwritten[scope], port.Name) {
			continue
		}
		_, wasLocal := b.first.Set[scope+port.Name]
		if _, isKey := (&def.Attr{Name: port.Name, Text: port.Default}).Key(); wasLocal != isKey {
			callee.Ports = append(callee.Ports, port)
			b.Assumed = append(b.Assumed, fmt.Sprintf("%s=%q of %s", port.Name, port.Default, model.ID))
		}
	}
}

// ScriptedKeys returns the keys that a tree's scripts and built-in nodes write, in any scope.
func ScriptedKeys(h record.Header) map[string]bool {
	keys := map[string]bool{}
	for _, n := range slices.Backward(h.Nodes) { // so that a call comes after what it calls
		for name, text := range n.Attrs {
			key, isKey := (&def.Attr{Name: name, Text: text}).Key()
			switch port := cmp.Or(n.Rules().Port(name), &spec.Port{Direction: spec.Input}); {
			case isKey && (port.Direction != spec.Input || n.Type == def.SubTreeType && keys[name]):
				keys[strings.TrimPrefix(key, "@")] = true
			case port.Role == spec.Sets || port.Role == spec.Unsets:
				keys[strings.Trim(text, "{@}")] = true
			case port.IsScript() || (&def.Attr{Name: name}).IsScript():
				addAssigned(keys, text)
			}
		}
	}
	return keys
}

func addAssigned(keys map[string]bool, code string) {
	if parsed, err := script.Parse(code); err == nil {
		for _, use := range parsed.Uses() {
			if use.Writes {
				keys[strings.TrimPrefix(use.Name, "@")] = true
			}
		}
	}
}
