package bt

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// Set writes an entry of the root scope. Nil unsets it. Other goroutines use [Inbox.Set].
func (in *Instance) Set(key string, v any) {
	in.c.entry(in.c.slot(0, key)).Set(value.Of(v))
}

// Get returns an entry of the root scope, and whether it is set. An integer of any type comes back as
// an int, a real as a float64 and text as a string; a [Key] converts to the type that you want.
func (in *Instance) Get(key string) (any, bool) {
	v := in.c.rootValue(key)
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
	slot, typ := tree.slotOf[tree.outline.Resolve(0, name)], value.TypeOf(reflect.TypeFor[T]())
	if slot == nil {
		return Key[T]{}, fmt.Errorf("bt: the tree has no root entry %q%s", name, source.Suggest(name, tree.rootKeys))
	}
	if slot.Type != nil && !slot.Type.Accepts(typ) && !typ.Accepts(slot.Type) {
		return Key[T]{}, fmt.Errorf("bt: entry %q has type %v to its ports, not %v", name, slot.Type, typ)
	}
	return Key[T]{tree, slot, typ}, nil
}

func (t *Tree) rootKeys(yield func(string) bool) {
	for _, slot := range t.slots {
		if slot.Scope == 0 && !yield(slot.Key) {
			return
		}
	}
}

// Get returns the entry's value, and false if it is unset or does not convert to T.
func (k Key[T]) Get(in *Instance) (v T, ok bool) {
	e := k.entry(&in.c)
	if v, ok := value.LoadWord[T](e, k.typ); ok || e.Kind() == value.Unset {
		return v, ok
	}
	v, err := value.Load[T](e.Value(), k.typ, in.c.program.enums)
	return v, err == nil
}

// Set writes the entry.
func (k Key[T]) Set(in *Instance, v T) {
	if e := k.entry(&in.c); !value.StoreWord(e, k.typ, v) {
		value.Store(e, k.typ, v)
	}
}

// entry goes by name for an instance of another tree, as after a Swap.
func (k Key[T]) entry(c *Context) *value.Entry {
	if c.program.Tree == k.tree {
		return c.entry(k.slot)
	}
	return c.entry(c.slot(0, k.slot.Key))
}

// dynamic holds what one instance has and its tree did not foresee: keys that the program set, and
// scripts that came from entries.
type dynamic struct {
	slots    []*value.Slot // the tree's, and then its own
	named    []*value.Slot // likewise
	slotOf   map[outline.Entry]*value.Slot
	programs map[dynamicScript]script.Program
}

type dynamicScript struct {
	code   string
	scope  int32
	isTest bool
}

func (c *Context) entry(slot *value.Slot) *value.Entry { return &c.board.Entries[slot.Index] }

func (c *Context) slots() []*value.Slot {
	if h := c.host(); h != nil && h.dynamic.slots != nil {
		return h.dynamic.slots
	}
	return c.program.slots
}

func (c *Context) findSlot(name outline.Entry) *value.Slot {
	if slot, h := c.program.slotOf[name], c.host(); slot != nil || h == nil {
		return slot
	}
	return c.extra.host.dynamic.slotOf[name]
}

func (c *Context) rootValue(key string) value.Value {
	if slot := c.findSlot(outline.Entry{Key: strings.TrimPrefix(key, "@")}); slot != nil {
		return c.entry(slot).Value()
	}
	return value.Value{}
}

// slot returns the slot that a key names in a scope, and makes one if the tree has none.
func (c *Context) slot(scope int32, key string) *value.Slot {
	return c.slotFor(c.program.outline.Resolve(scope, key))
}

func (c *Context) slotFor(name outline.Entry) *value.Slot {
	if slot := c.findSlot(name); slot != nil {
		return slot
	}
	d := &c.needHost().dynamic
	if d.slots == nil {
		d.slots, d.named, d.slotOf = slices.Clip(c.program.slots), slices.Clip(c.program.named), map[outline.Entry]*value.Slot{}
	}
	slot := &value.Slot{Index: int32(len(d.slots)), Scope: name.Scope, Key: name.Key}
	d.slots, d.named, d.slotOf[name] = append(d.slots, slot), append(d.named, slot), slot
	c.board.Entries = append(c.board.Entries, value.Entry{})
	return slot
}

// runCode runs a script that was not known when the tree was compiled, in the running node's scope.
func (c *Context) runCode(code string, isTest bool) bool {
	const maxPrograms = 256
	d, key := &c.needHost().dynamic, dynamicScript{code, c.program.outline.Nodes[c.node].Scope, isTest}
	program := d.programs[key]
	if program == nil {
		parsed, err := script.Parse(code)
		if err == nil {
			program, err = bindScript(parsed, isTest, script.Names{
				Enums: c.program.enums, Slot: func(name string) *value.Slot { return c.slot(key.scope, name) },
			})
		}
		if err != nil {
			c.raise(err)
		}
		if d.programs == nil || len(d.programs) == maxPrograms {
			d.programs = map[dynamicScript]script.Program{}
		}
		d.programs[key] = program
	}
	return program(&c.board)
}
