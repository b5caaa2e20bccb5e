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

// uses are the entries that one node touches, as far as its attributes show.
type uses struct {
	custom bool                  // a program's own node, or a mock
	writes bool                  // a built-in that may write
	reads  []read                // a built-in's inputs
	guards map[string][]read     // by attribute
	after  map[bt.Status][]int32 // what its post scripts write; Idle stands for a halt
	bound  []int32               // the slots that its ports name
}

type read struct {
	name string // as the node spells it
	slot int32
}

var postScriptResults = map[string][]bt.Status{
	def.OnSuccess: {bt.Success}, def.OnFailure: {bt.Failure}, def.Post: {bt.Success, bt.Failure}, def.OnHalted: {bt.Idle},
}

type useFinder struct {
	outline *outline.Outline
	slots   map[outline.Entry]int32
	scripts map[string][]script.Use
	passing map[int32]bool
}

func findUses(instance *bt.Instance) (all []*uses, passing map[int32]bool) {
	f := useFinder{inside.Outline(instance.Tree()), map[outline.Entry]int32{}, map[string][]script.Use{}, map[int32]bool{}}
	// A fresh instance has only the tree's own slots, which a Restore cannot move.
	slots, _ := inside.Entries(instance.Tree().New())
	for i, slot := range slots {
		if slot != nil {
			f.slots[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = int32(i)
		}
	}
	all = make([]*uses, len(f.outline.Nodes))
	bare := map[bool]*uses{false: {}, true: {custom: true}} // for the nodes that have no attributes
	for i, n := range f.outline.Nodes {
		t := n.Impl
		if all[i] = bare[t.Flow == spec.Unknown]; len(n.Attrs) == 0 {
			continue
		}
		u := &uses{custom: t.Flow == spec.Unknown}
		all[i] = u
		for _, a := range n.Attrs {
			if a.IsScript() {
				f.addScript(u, n, a)
			} else if a.IsPort() && !n.IsSubTree() {
				f.addPort(u, n, a, t.Port(a.Name))
			}
		}
	}
	return all, f.passing
}

func (f *useFinder) addScript(u *uses, n outline.Node, a def.Attr) {
	reads, writes := f.script(n.Scope, a.Text)
	if u.guards == nil {
		u.guards, u.after = map[string][]read{}, map[bt.Status][]int32{}
	}
	for _, result := range postScriptResults[a.Name] {
		u.after[result] = append(u.after[result], writes...)
	}
	if slices.Contains(def.Guards, a.Name) {
		u.guards[a.Name] = reads
		f.pass(writes)
	}
}

func (f *useFinder) addPort(u *uses, n outline.Node, a def.Attr, port *spec.Port) {
	key, isKey := a.Key()
	if !isKey && port != nil && port.IsKey() {
		key, isKey = strings.TrimSpace(a.Text), true
	}
	var reads []read
	var writes []int32
	if slot, found := f.slots[f.outline.Resolve(n.Scope, key)]; isKey && found {
		u.bound = append(u.bound, slot)
		if port != nil && port.Direction == spec.Input {
			reads = []read{{key, slot}}
		} else {
			writes = []int32{slot}
		}
	} else if port != nil && port.IsScript() {
		reads, writes = f.script(n.Scope, a.Text)
		u.bound = append(u.bound, writes...)
	}
	if u.custom || port == nil {
		return
	}
	u.writes = u.writes || len(writes) > 0 || port.IsKey() || port.IsScript() && isKey
	if len(n.Children) > 0 {
		f.pass(writes)
	}
	if len(n.Children) > 0 || n.Impl.Category == spec.Condition {
		u.reads = append(u.reads, reads...)
	}
}

func (f *useFinder) pass(slots []int32) {
	for _, slot := range slots {
		f.passing[slot] = true
	}
}

func (f *useFinder) script(scope int32, code string) (reads []read, writes []int32) {
	if _, done := f.scripts[code]; !done {
		f.scripts[code] = nil
		if parsed, err := script.Parse(code); err == nil {
			f.scripts[code] = parsed.Uses()
		}
	}
	for _, use := range f.scripts[code] {
		slot, isEntry := f.slots[f.outline.Resolve(scope, use.Name)]
		if isEntry && use.Writes {
			writes = append(writes, slot)
		} else if isEntry {
			reads = append(reads, read{use.Name, slot})
		}
	}
	return reads, writes
}
