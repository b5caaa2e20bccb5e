package collect

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// reads are the entries that decide what one node does. A node that has none has nil.
type reads struct {
	ports  []read            // a built-in's inputs
	guards map[string][]read // by attribute
}

type read struct {
	name string // as the node spells it
	slot int32
}

type readFinder struct {
	outline *outline.Outline
	slots   map[outline.Entry]int32
	scripts map[string][]script.Use
}

// findReads goes by node.
func findReads(tree *bt.Tree) []*reads {
	f := readFinder{inside.Outline(tree), map[outline.Entry]int32{}, map[string][]script.Use{}}
	// A fresh instance has only the tree's own slots, which a Restore cannot move.
	slots, _ := inside.Entries(tree.New())
	for i, slot := range slots {
		if slot != nil {
			f.slots[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = int32(i)
		}
	}
	all := make([]*reads, len(f.outline.Nodes))
	for i, n := range f.outline.Nodes {
		r := f.ofNode(n)
		if n.Impl.Flow == spec.Ranked {
			r.ports = append(r.ports, f.ofScores(int32(i))...)
		}
		if r.ports != nil || r.guards != nil {
			all[i] = new(r)
		}
	}
	return all
}

func (f *readFinder) ofNode(n outline.Node) (r reads) {
	decides := n.Impl.Flow != spec.Unknown && !n.IsSubTree() && (len(n.Children) > 0 || n.Impl.Category == spec.Condition)
	for _, a := range n.Attrs {
		if slices.Contains(def.Guards, a.Name) {
			if r.guards == nil {
				r.guards = map[string][]read{}
			}
			r.guards[a.Name] = f.ofScript(n.Scope, a.Text)
		} else if port := n.Impl.Port(a.Name); decides && port != nil && port.Role != spec.Score {
			r.ports = append(r.ports, f.ofPort(n.Scope, a, port)...)
		}
	}
	return r
}

// ofScores lists what the scores of a node's children read. A key of a subtree's own is given with its path.
func (f *readFinder) ofScores(parent int32) (all []read) {
	for child := range f.outline.Children(parent) {
		if scorer := f.outline.Scorer(child); scorer >= 0 {
			n := f.outline.Nodes[scorer]
			for _, r := range f.ofScript(n.Scope, n.Use().Text(spec.Score)) {
				if scorer != child && f.outline.Resolve(n.Scope, r.name) != f.outline.Resolve(f.outline.Nodes[parent].Scope, r.name) {
					r.name = f.outline.Qualify(n.Scope, r.name)
				}
				all = append(all, r)
			}
		}
	}
	return all
}

func (f *readFinder) ofPort(scope int32, a def.Attr, port *spec.Port) []read {
	key, isKey := a.Key()
	if !isKey && port.IsKey() {
		key, isKey = strings.TrimSpace(a.Text), true
	}
	switch slot, found := f.slots[f.outline.Resolve(scope, key)]; {
	case isKey && found && port.Direction == spec.Input:
		return []read{{key, slot}}
	case !isKey && port.IsScript():
		return f.ofScript(scope, a.Text)
	}
	return nil
}

func (f *readFinder) ofScript(scope int32, code string) (all []read) {
	if _, done := f.scripts[code]; !done {
		f.scripts[code] = nil
		if parsed, err := script.Parse(code); err == nil {
			f.scripts[code] = parsed.Uses()
		}
	}
	for _, use := range f.scripts[code] {
		if slot, isEntry := f.slots[f.outline.Resolve(scope, use.Name)]; isEntry && !use.Writes {
			all = append(all, read{use.Name, slot})
		}
	}
	return all
}
