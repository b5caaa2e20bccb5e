package bt

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// slot returns the slot that a key names in a scope, and makes it if it is new.
func (c *compiler) slot(scope int32, key string) *value.Slot {
	slot := c.slotFor(c.outline.Resolve(scope, key))
	c.mentions.slots = append(c.mentions.slots, slot.Index)
	return slot
}

func (c *compiler) slotFor(entry outline.Entry) *value.Slot {
	if slot := c.keys.find(entry); slot != nil {
		return slot
	}
	return c.keys.add(entry)
}

func (c *compiler) privateSlot(n *node, name string, initial value.Value) *value.Slot {
	slot := c.slotFor(outline.Entry{Scope: privateScope, Key: fmt.Sprintf("%d.%s", n.id, name)})
	slot.Initial = initial
	return slot
}

func (c *compiler) addSubtreeLiterals() {
	for scope, s := range c.outline.Scopes {
		for _, a := range s.Literals {
			initial := a.Go
			switch {
			case initial.Kind() != value.Unset:
			case c.target.In(spec.Version3):
				initial = value.OfText(a.Text)
			default:
				initial = value.Guess(a.Text)
			}
			c.slotFor(c.outline.Resolve(int32(scope), a.Name)).Initial = initial
		}
	}
}

// A slotUse is a port on an entry.
type slotUse struct {
	typ       *value.Type
	direction spec.Direction
	nodeType  string
	attr      *def.Attr
}

// feeds reports whether what u may write can be read by other.
func (u slotUse) feeds(other slotUse) bool {
	return u.direction == spec.Input || other.direction == spec.Output || other.typ.Accepts(u.typ)
}

// declare checks a port against the others on its entry, and lets it settle the entry's type.
func (c *compiler) declare(slot *value.Slot, use slotUse) {
	slot.HasPort = true
	if use.typ.Kind == value.Unset {
		return
	}
	for _, other := range c.uses[slot] {
		if other.typ == use.typ && other.direction == use.direction {
			return
		}
		related := use.typ.Accepts(other.typ) || other.typ.Accepts(use.typ)
		if !related || !use.feeds(other) || !other.feeds(use) {
			c.errors.Add(source.Errorf(use.attr.Pos, "entry %q is a %v for port %q of %s, but a %v for port %q of %s at %v",
				slot.Key, use.typ, use.attr.Name, use.nodeType, other.typ, other.attr.Name, other.nodeType, other.attr.Pos).
				Relate(other.attr.Pos, "here it is a %v", other.typ))
			return
		}
	}
	c.uses[slot] = append(c.uses[slot], use)
	if strictness(use.typ) > strictness(slot.Type) {
		slot.Type = use.typ
	}
}

// strictness ranks the types that one entry's ports may have. Scripts must satisfy the highest.
func strictness(t *value.Type) int {
	if t == nil {
		return 0
	}
	return slices.Index([]value.Kind{value.Text, value.Bool, value.Real, value.Int, value.Boxed}, t.Kind)
}
