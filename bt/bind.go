package bt

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// privateScope holds the entries that belong to one node, which no key can name.
const privateScope = -1

// A binder binds the ports of one node.
type binder struct {
	*compiler
	n  *node
	d  outline.Node
	ok bool
}

// bindPorts fills in the ports of bound, a pointer to the node's struct, and reports whether all was well.
func (c *compiler) bindPorts(n *node, d outline.Node, bound reflect.Value) bool {
	b, t := binder{c, n, d, true}, n.typ
	for i, field := range t.fields {
		// Every kind of port is a struct of one *binding. Going by offset also reaches unexported fields.
		*(**binding)(unsafe.Add(bound.UnsafePointer(), field.offset)) = b.bindField(&t.Ports[i], field)
	}
	for i := range d.Attrs {
		switch a := &d.Attrs[i]; {
		case !a.IsPort() || t.Port(a.Name) != nil:
		case len(t.catchAll) > 0:
			b.bindValue(b.newBinding(a.Name, value.AnyType), a, def.Input)
		default:
			b.failf(a.Pos, "%s has no port %q%s", d.Type, a.Name, suggestPort(a.Name, d.Node, t))
		}
	}
	for _, offset := range t.catchAll {
		*(*Ports)(unsafe.Add(bound.UnsafePointer(), offset)) = Ports{n.ports[len(t.fields):]}
	}
	return b.ok
}

// suggestPort passes over the ports that d sets, since it cannot have meant one twice.
func suggestPort(typo string, d *def.Node, t *nodeType) string {
	unset := slices.DeleteFunc(slices.Collect(t.PortNames()), func(name string) bool { return d.Attr(name) != nil })
	if hint := source.Suggest(typo, slices.Values(unset)); hint != "" || len(t.Ports) == 0 {
		return hint
	}
	return "; it has " + strings.Join(slices.Collect(t.PortNames()), ", ")
}

func (b *binder) failf(pos source.Pos, format string, args ...any) {
	b.errors.Addf(pos, format, args...)
	b.ok = false
}

func (b *binder) newBinding(name string, typ *value.Type) *binding {
	port := &binding{index: -1, ordinal: int32(len(b.n.ports)), typ: typ, name: name}
	b.n.ports = append(b.n.ports, port)
	return port
}

func (b *binder) bindField(model *def.Port, field portField) *binding {
	port := b.newBinding(model.Name, model.Go)
	b.portTypes[model.Go.String()] = model.Go
	a := b.d.Attr(model.Name)
	blankIsText := model.Direction != def.Output && field.role != keyRole && takesBlank(model.Go)
	if a != nil && a.IsBlank() && !blankIsText {
		a = nil
	}
	if a == nil && model.HasDefault {
		a = &def.Attr{Name: model.Name, Text: model.Default, Pos: b.d.Pos}
	}
	switch {
	case a == nil:
		if b.n.typ.Builtin && !field.optional {
			b.failf(b.d.Pos, "%s needs its port %q", b.d.Type, model.Name)
		}
	case field.role == keyRole:
		b.bindKey(port, a)
	default:
		b.bindValue(port, a, model.Direction)
		if model.IsScript && port.isLiteral() {
			port.program = b.compileScript(a, b.d.Scope, field.role == testRole)
		}
	}
	if model.Direction == def.InOut && port.slot == nil {
		b.attach(port, b.privateSlot(b.n, port.name, port.literal.Value()))
		port.literal = value.Entry{}
	}
	return port
}

// takesBlank reports whether empty text is a value of the type, and not a port that an editor left empty.
func takesBlank(t *value.Type) bool {
	return t.Kind == value.Text || t.Kind == value.Unset || t.Go.Kind() == reflect.Slice
}

func (b *binder) bindKey(port *binding, a *def.Attr) {
	key, braced := a.Key()
	if !braced {
		key = strings.TrimSpace(a.Spelled())
	}
	b.attach(port, b.slot(b.d.Scope, key))
}

func (b *binder) bindValue(port *binding, a *def.Attr, direction def.Direction) {
	if key, isKey := a.Key(); isKey {
		b.attach(port, b.slot(b.d.Scope, key))
		b.declare(port.slot, slotUse{port.typ, direction, b.d.Type, a})
		return
	}
	if direction == def.Output {
		b.failf(a.Pos, "%s: %q is an output, so it needs an entry in braces, as in {%.40s}", b.d.Type, a.Name, a.Spelled())
		return
	}
	literal := a.Go
	if literal.Kind() == value.Unset {
		literal = value.OfText(a.Text)
	}
	literal, err := port.typ.Convert(literal, b.enums)
	if err != nil {
		b.failf(a.Pos, "%s: port %q: %w", b.d.Type, a.Name, err)
		return
	}
	port.literal.Set(literal)
}

func (b *binder) attach(port *binding, slot *value.Slot) {
	port.slot = slot
	if !b.n.typ.async {
		port.index = slot.Index
	}
}

// slot returns the slot that a key names in a scope, and makes it if it is new.
func (c *compiler) slot(scope int32, key string) *value.Slot {
	return c.slotFor(c.outline.Resolve(scope, key))
}

func (c *compiler) slotFor(entry outline.Entry) *value.Slot {
	slot := c.slotOf[entry]
	if slot == nil {
		slot = &value.Slot{Index: int32(len(c.slots)), Scope: entry.Scope, Key: entry.Key}
		c.slots, c.slotOf[entry] = append(c.slots, slot), slot
		if entry.Scope == privateScope {
			c.named = append(c.named, nil)
		} else {
			c.named = append(c.named, slot)
		}
	}
	return slot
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
			if initial.Kind() == value.Unset {
				initial = value.Guess(a.Text)
			}
			c.slot(int32(scope), a.Name).Initial = initial
		}
	}
}

// A slotUse is a port on an entry.
type slotUse struct {
	typ       *value.Type
	direction def.Direction
	nodeType  string
	attr      *def.Attr
}

// feeds reports whether what u may write can be read by other.
func (u slotUse) feeds(other slotUse) bool {
	return u.direction == def.Input || other.direction == def.Output || other.typ.Accepts(u.typ)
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
			c.errors.Addf(use.attr.Pos, "entry %q is a %v for port %q of %s, but a %v for port %q of %s at %v",
				slot.Key, use.typ, use.attr.Name, use.nodeType, other.typ, other.attr.Name, other.nodeType, other.attr.Pos)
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

// compileScript returns nil, and reports why, if the script is wrong.
func (c *compiler) compileScript(a *def.Attr, scope int32, isTest bool) script.Program {
	code := a.Spelled()
	parsed, err := c.scripts[code], error(nil)
	if parsed == nil {
		parsed, err = script.Parse(code)
		c.scripts[code] = parsed
	}
	var program script.Program
	if err == nil {
		program, err = bindScript(parsed, isTest, script.Names{
			Enums: c.enums, Slot: func(key string) *value.Slot { return c.slot(scope, key) },
		})
	}
	if wrong, ok := errors.AsType[*script.Error](err); ok {
		c.errors.Addf(a.PosAt(wrong.Offset), "%s: %w", a.Name, err)
	}
	return program
}

func bindScript(parsed *script.Script, isTest bool, names script.Names) (script.Program, error) {
	if isTest {
		return parsed.CompileTest(names)
	}
	return parsed.Compile(names)
}
