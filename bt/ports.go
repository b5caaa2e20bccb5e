package bt

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// In is an input port: a field of a node's struct, tagged with its name and optionally a default and
// a description.
//
//	Speed bt.In[float64] `port:"speed" default:"0.5" doc:"metres per second"`
//
// A tree may leave a port out, and reading it is then a [Fault] unless it has a default. With the tag
// `bt:"required"`, such a tree does not compile.
//
// Text parses into Go's basic types, [time.Duration], slices (1;2;3) and any [encoding.TextUnmarshaler].
// Numbers convert when nothing is lost. A slice or a map that Get returns is shared: do not change it.
type In[T any] struct{ b *binding }

// Out is an output port, tagged as an [In] is. If a tree gives it no entry, what it is set to is dropped.
type Out[T any] struct{ b *binding }

// InOut is a port that is both read and written, tagged as an [In] is. If a tree gives it a literal or
// nothing, it has an entry of its own.
type InOut[T any] struct{ b *binding }

// Get returns the port's value. It is a [Fault] if there is none, or if it does not convert to T.
func (p In[T]) Get(c *Context) T {
	if b := p.b; b != nil {
		if entries := c.board.Entries; uint(b.index) < uint(len(entries)) {
			if v, ok := value.LoadWord[T](&entries[b.index], b.typ); ok {
				return v
			}
		} else if v, ok := value.LoadWord[T](&b.literal, b.typ); ok {
			return v
		}
	}
	return p.convert(c)
}

func (p In[T]) convert(c *Context) T {
	v, ok := p.Lookup(c)
	if !ok {
		c.raise(p.b.unset())
	}
	return v
}

// Lookup is [In.Get] for an input that may be unset.
func (p In[T]) Lookup(c *Context) (v T, ok bool) {
	held := p.b.read(c)
	return loadAs[T](c, p.b, held, p.b.typ)
}

func loadAs[T any](c *Context, b *binding, held value.Value, typ *value.Type) (v T, ok bool) {
	if held.Kind() == value.Unset {
		return v, false
	}
	v, err := value.Load[T](held, typ, c.program.enums)
	if err != nil {
		c.raise(fmt.Errorf("%s: %w", b, err))
	}
	return v, true
}

// inputOr is for the inputs that BehaviorTree.CPP lets be unset.
func inputOr[T any](c *Context, p In[T], otherwise T) T {
	if v, ok := p.Lookup(c); ok {
		return v
	}
	return otherwise
}

// Set writes v to the port's entry.
func (p Out[T]) Set(c *Context, v T) {
	if b, entries := p.b, c.board.Entries; b == nil || uint(b.index) >= uint(len(entries)) || !value.StoreWord(&entries[b.index], b.typ, v) {
		p.store(c, v)
	}
}

func (p Out[T]) store(c *Context, v T) {
	switch b := p.b; {
	case b == nil:
		c.raise(errUnbound)
	case b.index >= 0:
		value.Store(&c.board.Entries[b.index], b.typ, v)
	case b.slot != nil:
		var fresh value.Entry
		value.Store(&fresh, b.typ, v)
		c.asyncRun().write(b, fresh.Value())
	}
}

// Get is as [In.Get].
func (p InOut[T]) Get(c *Context) T { return In[T](p).Get(c) }

// Lookup is as [In.Lookup].
func (p InOut[T]) Lookup(c *Context) (T, bool) { return In[T](p).Lookup(c) }

// Set is as [Out.Set].
func (p InOut[T]) Set(c *Context, v T) { Out[T](p).Set(c, v) }

// Ports is a field, with no tag, that takes every attribute for which its struct has no other port.
// It is for nodes whose ports are known only when a tree is loaded.
type Ports struct {
	all      []*binding
	readOnly bool // they are a gate's, which its trigger only reads
}

// Names lists the ports that the tree gave, in its order.
func (p Ports) Names() []string {
	names := make([]string, len(p.all))
	for i, b := range p.all {
		names[i] = b.name
	}
	return names
}

// Lookup returns a port's literal, or what its entry holds, in the types of [Instance.Get].
func (p Ports) Lookup(c *Context, name string) (any, bool) {
	if b := p.find(name); b != nil {
		return loadAs[any](c, b, b.read(c), value.AnyType) // a gate's own ports have other types
	}
	return nil, false
}

// Set writes v to a port's entry. It returns false if the tree gave that port no entry.
func (p Ports) Set(c *Context, name string, v any) bool {
	b := p.find(name)
	if b == nil || b.slot == nil || p.readOnly {
		return false
	}
	Out[any]{b}.Set(c, v)
	return true
}

func (p Ports) find(name string) *binding {
	for _, b := range p.all {
		if b.name == name {
			return b
		}
	}
	return nil
}

type port interface {
	describe() (spec.Direction, reflect.Type)
}

func (In[T]) describe() (spec.Direction, reflect.Type)    { return spec.Input, reflect.TypeFor[T]() }
func (Out[T]) describe() (spec.Direction, reflect.Type)   { return spec.Output, reflect.TypeFor[T]() }
func (InOut[T]) describe() (spec.Direction, reflect.Type) { return spec.InOut, reflect.TypeFor[T]() }

// A binding is one port of one compiled node: a literal, a slot, or neither.
type binding struct {
	index   int32 // the slot's index if the instance's board is used directly; otherwise -1
	ordinal int32 // its place among the node's ports, where an Async run keeps its copy
	typ     *value.Type
	literal value.Entry
	slot    *value.Slot
	name    string
	program script.Program // a literal script, compiled
}

var errUnbound = errors.New("a port was used that is not a field of this node's own struct")

func (b *binding) read(c *Context) value.Value {
	switch {
	case b == nil:
		c.raise(errUnbound)
	case b.index >= 0:
		return c.board.Entries[b.index].Value()
	case b.slot != nil:
		return c.asyncRun().read(b)
	}
	return b.literal.Value()
}

func (b *binding) isLiteral() bool { return b.literal.Kind() != value.Unset }

// literalOf returns an input's value if it is known before the first tick.
func literalOf[T any](p In[T]) (v T, ok bool) {
	if !p.b.isLiteral() {
		return v, false
	}
	v, err := value.Load[T](p.b.literal.Value(), p.b.typ, nil)
	return v, err == nil
}

func (b *binding) unset() error {
	if b.slot == nil || b.slot.Scope == privateScope {
		return fmt.Errorf("port %q is not given and has no default", b.name)
	}
	return &value.UnsetError{Key: b.slot.Key, Port: b.name}
}

func (b *binding) String() string {
	if b.slot == nil || b.slot.Scope == privateScope {
		return fmt.Sprintf("port %q", b.name)
	}
	return fmt.Sprintf("port %q, entry %q", b.name, b.slot.Key)
}
