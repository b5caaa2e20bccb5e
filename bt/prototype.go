package bt

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A shape is what the engine must know of a node type, besides its Spec.
type shape struct {
	wire     func(*node) // fills in the node's functions
	memory   spec.Memory // the bytes that an instance holds for it; a program's struct is not among them
	starting string      // the method that starts it, which must be able to change its state
	isFunc   bool
	async    bool
	preempts bool // _haltFirst applies before it starts
}

// A nodeType is a type's Spec, with what reflection found in its prototype.
type nodeType struct {
	def.Type
	shape
	prototype reflect.Value // a pointer
	clone     func(bound any) any
	fields    []uintptr // the offsets of its Ports' fields
	catchAll  []uintptr // the offsets of fields of the type Ports
	others    []otherField
	resources []string
	problems  []string
}

// An otherField is one that is no port, and so makes each instance need a copy.
type otherField struct {
	name   string
	index  []int
	shared bool
}

func newType(described spec.Spec, prototype reflect.Value, s shape) *nodeType {
	declared := described.Ports
	described.Ports = nil
	t := &nodeType{Type: def.Type{Spec: described}, shape: s, prototype: prototype}
	t.Engine = t
	switch goType := prototype.Type().Elem(); {
	case goType.Kind() == reflect.Struct:
		t.survey(goType, 0, nil)
	case !s.isFunc:
		t.others = []otherField{{name: goType.String()}}
	}
	for _, more := range declared { // what no tag can say
		port := t.Port(more.Name)
		port.Targets, port.ReadOnce, port.NeedsEntry = more.Targets, more.ReadOnce, more.NeedsEntry
	}
	return t
}

func (t *nodeType) problemf(format string, args ...any) {
	t.problems = append(t.problems, fmt.Sprintf(format, args...))
}

// survey sorts the fields of a struct, and of those within it, into ports and others.
func (t *nodeType) survey(goType reflect.Type, base uintptr, path []int) {
	for field := range goType.Fields() {
		index := slices.Concat(path, field.Index)
		switch _, tagged := field.Tag.Lookup("port"); {
		case field.Type == reflect.TypeFor[Ports]():
			t.catchAll, t.OtherPorts = append(t.catchAll, base+field.Offset), true
		case isPort(field.Type):
			t.addPort(field, base)
		case tagged:
			t.problemf("field %s has a port tag, but is not a bt.In, bt.Out or bt.InOut", field.Name)
		case holdsPorts(field.Type):
			t.survey(field.Type, base+field.Offset, index)
		case field.Type.Size() > 0:
			t.others = append(t.others, otherField{field.Name, index, field.Tag.Get("bt") == "shared"})
		}
	}
}

func isPort(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == reflect.TypeFor[*binding]()
}

func holdsPorts(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		if isPort(field.Type) || field.Type == reflect.TypeFor[Ports]() || holdsPorts(field.Type) {
			return true
		}
	}
	return false
}

func (t *nodeType) addPort(field reflect.StructField, base uintptr) {
	described, ok := reflect.Zero(field.Type).Interface().(port)
	name := field.Tag.Get("port")
	switch {
	case !ok:
		t.problemf("field %s must be a bt.In, bt.Out or bt.InOut, and not a type derived from one", field.Name)
	case name == "":
		t.problemf("field %s needs a name, as in `port:%q`", field.Name, strings.ToLower(field.Name))
	case name == "name" || name == "ID" || strings.HasPrefix(name, "_"):
		t.problemf("a port cannot be called %q, which means something else in a tree", name)
	case t.Port(name) != nil:
		t.problemf("it has two ports called %q", name)
	default:
		direction, goType := described.describe()
		p := spec.Port{Name: name, Direction: direction, Type: value.TypeOf(goType).Cpp(), Go: value.TypeOf(goType), Doc: field.Tag.Get("doc")}
		p.Default, p.HasDefault = field.Tag.Lookup("default")
		use := field.Tag.Get("bt")
		p.Required = !p.HasDefault && (use == "required" || t.IsBuiltin() && use != "optional")
		if t.Flow != spec.Unknown {
			p.Role = spec.Role(field.Tag.Get("role"))
		}
		t.Ports, t.fields = append(t.Ports, p), append(t.fields, base+field.Offset)
	}
}

// vet finds what would silently go wrong when a program's prototype is copied.
func (t *nodeType) vet() {
	prototype := t.prototype.Elem()
	switch {
	case t.ID == "":
		t.problemf("its ID is empty")
	case t.isFunc && prototype.IsNil():
		t.problemf("its function is nil")
	}
	_, byValue := prototype.Type().MethodByName(t.starting)
	for _, field := range t.others {
		v := field.in(prototype)
		t.vetCopy(field.name, v, field.shared)
		if byValue && !field.shared && !isDependency(v) {
			t.problemf("%s has a value receiver, so changes to %s would be lost: use a pointer receiver, "+
				"or tag the field `bt:\"shared\"` if it never changes", t.starting, field.name)
		}
	}
}

func (f otherField) in(v reflect.Value) reflect.Value {
	if f.index == nil {
		return v
	}
	return v.FieldByIndex(f.index)
}

func (t *nodeType) vetCopy(name string, v reflect.Value, shared bool) {
	switch v.Kind() {
	case reflect.Struct:
		if reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[sync.Locker]()) && !v.Type().Implements(reflect.TypeFor[sync.Locker]()) {
			t.problemf("field %s holds a lock, and each copy would have its own: hold a pointer to it", name)
			return
		}
		for field, inner := range v.Fields() {
			t.vetCopy(name, inner, shared || field.Tag.Get("bt") == "shared")
		}
	case reflect.Array:
		for i := range v.Len() {
			t.vetCopy(name, v.Index(i), shared)
		}
	case reflect.Slice:
		if v.Cap() > 0 && !shared {
			t.problemf("field %s holds a slice whose items all agents would share: leave it nil, "+
				"or tag the field `bt:\"shared\"` if it never changes", name)
		}
	}
}

// isDependency reports whether a prototype's field points at something that all its copies use.
func isDependency(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Func, reflect.Map, reflect.Chan, reflect.Interface:
		return !v.IsNil()
	}
	return false
}
