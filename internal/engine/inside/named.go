package inside

import (
	"iter"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A trace names a root entry by its key, and a subtree's own as "instance path/key".

// A NamedEntry is an entry that is not a node's private memory.
type NamedEntry struct {
	Slot  *value.Slot
	Value value.Value
}

// NamedEntries lists an instance's entries by their names in a trace.
func NamedEntries(in *bt.Instance) iter.Seq2[string, NamedEntry] {
	return func(yield func(string, NamedEntry) bool) {
		o := Outline(in.Tree())
		slots, entries := Entries(in)
		for i, slot := range slots {
			if slot != nil && !yield(o.Qualify(slot.Scope, slot.Key), NamedEntry{slot, entries[i].Value()}) {
				return
			}
		}
	}
}

// SetNamed is [EntryIndex.Set] for one write.
func SetNamed(in *bt.Instance, name string, v any) { NewEntryIndex(in).Set(name, v) }

// An EntryIndex finds an instance's entries by their names in a trace, without holding those, which are
// long in a deep tree. It belongs to the instance's goroutine, and lasts until a swap.
type EntryIndex struct {
	instance *bt.Instance
	outline  *outline.Outline
	hasher   outline.PathHasher
	slots    []*value.Slot    // those that have been indexed
	byHash   map[uint64][]int // places in slots
}

// NewEntryIndex does no work before the first look-up.
func NewEntryIndex(in *bt.Instance) *EntryIndex {
	return &EntryIndex{instance: in, outline: Outline(in.Tree())}
}

// Set is [bt.Instance.Set] for a name in a trace.
func (x *EntryIndex) Set(name string, v any) {
	if entry := x.subtreeEntry(name); entry != nil {
		entry.Set(value.Of(v))
	} else {
		x.instance.Set(strings.TrimPrefix(name, "@"), v)
	}
}

// Get returns the value of an entry, or nil if it is unset.
func (x *EntryIndex) Get(name string) any {
	if entry := x.subtreeEntry(name); entry != nil {
		return entry.Value().Any()
	}
	v, _ := x.instance.Get(strings.TrimPrefix(name, "@"))
	return v
}

// Has reports whether the tree uses an entry, or something has written it.
func (x *EntryIndex) Has(name string) bool { return x.find(name, 0) != nil }

// ShortNames lists the names that are worth suggesting for a typo.
func (x *EntryIndex) ShortNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		slots, _ := Entries(x.instance)
		for _, slot := range slots {
			if slot != nil && x.path(slot).IsShort() && !yield(x.path(slot).String()) {
				return
			}
		}
	}
}

func (x *EntryIndex) path(slot *value.Slot) outline.Path {
	return x.outline.PathIn(slot.Scope, slot.Key)
}

func (x *EntryIndex) subtreeEntry(name string) *value.Entry {
	if !strings.Contains(name, "/") {
		return nil
	}
	return x.find(name, 1)
}

// find passes over the scopes before firstScope.
func (x *EntryIndex) find(name string, firstScope int32) *value.Entry {
	slots, entries := Entries(x.instance)
	x.update(slots)
	for _, i := range x.byHash[x.hasher.Hash(outline.PathOf(name))] {
		if slots[i].Scope >= firstScope && x.path(slots[i]).Is(name) {
			return &entries[i]
		}
	}
	return nil
}

// update adds the new slots. A reset or a restore replaces those that are not the tree's own, which come last.
func (x *EntryIndex) update(slots []*value.Slot) {
	if known := len(x.slots); known == 0 || known > len(slots) || slots[known-1] != x.slots[known-1] {
		x.slots, x.byHash = nil, map[uint64][]int{}
	}
	for _, slot := range slots[len(x.slots):] {
		if slot != nil {
			hash := x.hasher.Hash(x.path(slot))
			x.byHash[hash] = append(x.byHash[hash], len(x.slots))
		}
		x.slots = append(x.slots, slot)
	}
}
