package bt

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A portBinder binds the ports of one node.
type portBinder struct {
	*compiler
	n  *node
	d  outline.Node
	ok bool
}

// bindPorts fills in the ports of bound, a pointer to the node's struct, and reports whether all was well.
func (c *compiler) bindPorts(n *node, d outline.Node, bound reflect.Value) bool {
	b, t := portBinder{c, n, d, true}, n.typ
	for i := range t.Ports {
		port := b.bindField(&t.Ports[i])
		if t.fields != nil { // a type that is only checked has none
			// Every kind of port is a struct of one *binding. Going by offset also reaches unexported fields.
			*(**binding)(unsafe.Add(bound.UnsafePointer(), t.fields[i])) = port
		}
	}
	for i := range d.Attrs {
		switch a := &d.Attrs[i]; {
		case !a.IsPort() || t.Port(a.Name) != nil || d.StandIn:
		case t.OtherPorts && (t.Origin != spec.Nav2 || !c.target.In(spec.WithNav2)):
			b.bindValue(b.newBinding(a.Name, value.AnyType), a, spec.Input)
		default:
			b.fail(unknownPort(a, d.Node, t, c.target))
		}
	}
	for _, offset := range t.catchAll {
		*(*Ports)(unsafe.Add(bound.UnsafePointer(), offset)) = Ports{all: n.ports[len(t.Ports):]}
	}
	return b.ok
}

// unknownPort does not suggest the ports that d sets, since it cannot have meant one twice.
func unknownPort(a *def.Attr, d *def.Node, t *nodeType, target spec.Target) error {
	names, otherwise := slices.Collect(t.PortNames()), ""
	names = slices.DeleteFunc(names, func(name string) bool { return t.Port(name).IsLackedBy(target) })
	if len(names) > 0 {
		otherwise = "; it has " + strings.Join(names, ", ")
	}
	unset := slices.DeleteFunc(names, func(name string) bool { return d.Attr(name) != nil })
	mistake := source.Errorf(a.Pos, "%s has no port %q", d.Type, a.Name).Suggest(a.Name, slices.Values(unset), otherwise)
	unknown := slices.DeleteFunc(slices.Collect(d.PortNames()), func(name string) bool { return t.Port(name) != nil })
	// A robot may have another type by any other name, with other ports. And sec is no slip for msec.
	if t.Origin == spec.BTCPP && t.For(target) != nil && len(unknown) == 1 && haveSameLetters(a.Name, source.Nearest(a.Name, slices.Values(unset))) {
		mistake.Fix.AsSafe()
	}
	return mistake
}

func haveSameLetters(a, b string) bool {
	letters := func(name string) []rune {
		return slices.Sorted(slices.Values([]rune(strings.ToLower(strings.ReplaceAll(name, "_", "")))))
	}
	return slices.Equal(letters(a), letters(b))
}

func (b *portBinder) fail(mistake error) {
	b.errors.Add(mistake)
	b.ok = false
}

func (b *portBinder) failf(pos source.Pos, format string, args ...any) {
	b.fail(source.Errorf(pos, format, args...))
}

func (b *portBinder) newBinding(name string, typ *value.Type) *binding {
	port := &binding{index: -1, ordinal: int32(len(b.n.ports)), typ: typ, name: name}
	b.n.ports = append(b.n.ports, port)
	return port
}

func (b *portBinder) bindField(model *spec.Port) *binding {
	port := b.newBinding(model.Name, model.Go)
	b.portTypes[model.Go.String()] = model.Go
	a := b.d.Attr(model.Name)
	blankIsText := model.Direction != spec.Output && !model.IsKey() && takesBlank(model.Go)
	if a != nil && a.IsBlank() && !blankIsText {
		a = nil
	}
	if a == nil && model.HasDefault {
		a = &def.Attr{Name: model.Name, Text: model.Default, Pos: b.d.Pos}
	}
	switch {
	case a == nil:
		if model.Required {
			b.failf(b.d.Pos, "%s needs its port %q", b.d.Type, model.Name)
		}
	case model.NeedsEntry && !isReference(a):
		b.failf(a.Pos, "%s keeps %q in an entry, so it needs one in braces, as in {%[2]s}", b.d.Type, model.Name)
	case model.IsKey():
		b.bindKey(port, a)
	default:
		b.bindValue(port, a, model.Direction)
		if model.IsScript() && port.isLiteral() {
			port.program = b.compileScript(a, b.d.Scope, model.Role == spec.Test)
		}
	}
	if model.Direction == spec.InOut && port.slot == nil {
		b.attach(port, b.privateSlot(b.n, port.name, port.literal.Value()))
		port.literal = value.Entry{}
	}
	return port
}

func isReference(a *def.Attr) bool {
	_, isKey := a.Key()
	return isKey
}

// takesBlank reports whether empty text is a value of the type, and not a port that an editor left empty.
func takesBlank(t *value.Type) bool {
	return t.Kind == value.Text || t.Kind == value.Unset || t.Go.Kind() == reflect.Slice
}

func (b *portBinder) bindKey(port *binding, a *def.Attr) {
	key, braced := a.Key()
	if !braced {
		key = strings.TrimSpace(a.Spelled())
	}
	b.attach(port, b.slot(b.d.Scope, key))
}

func (b *portBinder) bindValue(port *binding, a *def.Attr, direction spec.Direction) {
	if key, isKey := a.Key(); isKey {
		b.attach(port, b.slot(b.d.Scope, key))
		b.declare(port.slot, slotUse{port.typ, direction, b.d.Type, a})
		return
	}
	if direction == spec.Output {
		b.fail(source.Errorf(a.Pos, "%s: %q is an output, so it needs an entry in braces, as in {%.40s}", b.d.Type, a.Name, a.Spelled()).WithFix(a.Braced().AsSafe()))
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

func (b *portBinder) attach(port *binding, slot *value.Slot) {
	port.slot = slot
	if !b.n.typ.async {
		port.index = slot.Index
	}
}
