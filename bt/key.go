package bt

import (
	"fmt"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Set writes an entry of the root scope. Nil unsets it. Other goroutines use [Inbox.Set].
func (in *Instance) Set(key string, v any) {
	slot := in.engine.board.slot(rootName(key))
	in.engine.board.entry(slot).Set(value.Of(v))
	in.wrote(slot)
}

func (in *Instance) wrote(slot *value.Slot) {
	in.stir()
	in.engine.noteWrites(slot.Index)
}

// Get returns an entry of the root scope, and whether it is set. An integer of any type comes back as
// an int, a real as a float64 and text as a string; a [Key] converts to the type that you want.
func (in *Instance) Get(key string) (any, bool) {
	v := in.engine.board.rootValue(key)
	return v.Any(), v.Kind() != value.Unset
}

// A Key is a root entry, found once, that is read and written without allocating.
// Goroutines may share it, each with an instance of its own.
type Key[T any] struct {
	tree *Tree
	slot *value.Slot
	typ  *value.Type
}

// NewKey finds a root entry. It is an error if the tree does not mention the entry, or if its ports
// have a type that T does not convert to or from.
func NewKey[T any](tree *Tree, name string) (Key[T], error) {
	slot, typ := tree.keys.find(rootName(name)), value.TypeOf(reflect.TypeFor[T]())
	if slot == nil {
		return Key[T]{}, fmt.Errorf("bt: the tree has no root entry %q%s", name, source.Suggest(name, tree.rootKeys))
	}
	if slot.Type != nil && !slot.Type.Accepts(typ) && !typ.Accepts(slot.Type) {
		return Key[T]{}, fmt.Errorf("bt: entry %q has type %v to its ports, not %v", name, slot.Type, typ)
	}
	return Key[T]{tree, slot, typ}, nil
}

func (t *Tree) rootKeys(yield func(string) bool) {
	for _, slot := range t.keys.slots {
		if slot.Scope == 0 && !yield(slot.Key) {
			return
		}
	}
}

// Get returns the entry's value, and false if it is unset or does not convert to T.
func (k Key[T]) Get(in *Instance) (v T, ok bool) {
	e := in.engine.board.entry(k.slotIn(in))
	if v, ok := value.LoadWord[T](e, k.typ); ok || e.Kind() == value.Unset {
		return v, ok
	}
	v, err := value.Load[T](e.Value(), k.typ, in.engine.program.enums)
	return v, err == nil
}

// Set writes the entry.
func (k Key[T]) Set(in *Instance, v T) {
	slot := k.slotIn(in)
	if e := in.engine.board.entry(slot); !value.StoreWord(e, k.typ, v) {
		value.Store(e, k.typ, v)
	}
	in.wrote(slot)
}

// slotIn goes by name for an instance of another tree, as after a Swap.
func (k Key[T]) slotIn(in *Instance) *value.Slot {
	if in.Tree() == k.tree {
		return k.slot
	}
	return in.engine.board.slot(rootName(k.slot.Key))
}
