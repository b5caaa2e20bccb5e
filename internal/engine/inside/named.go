package inside

import (
	"iter"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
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

// SetNamed is [bt.Instance.Set] for a name in a trace.
func SetNamed(in *bt.Instance, name string, v any) {
	if entry := subtreeEntry(in, name); entry != nil {
		entry.Set(value.Of(v))
	} else {
		in.Set(strings.TrimPrefix(name, "@"), v)
	}
}

// GetNamed returns the entry with a name in a trace, or nil if it is unset.
func GetNamed(in *bt.Instance, name string) any {
	if entry := subtreeEntry(in, name); entry != nil {
		return entry.Value().Any()
	}
	v, _ := in.Get(strings.TrimPrefix(name, "@"))
	return v
}

func subtreeEntry(in *bt.Instance, name string) *value.Entry {
	if !strings.Contains(name, "/") {
		return nil
	}
	o := Outline(in.Tree())
	slots, entries := Entries(in)
	for i, slot := range slots {
		if slot != nil && slot.Scope != 0 && strings.HasSuffix(name, slot.Key) && o.Qualify(slot.Scope, slot.Key) == name {
			return &entries[i]
		}
	}
	return nil
}
