package bt

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
)

const unlimited = math.MaxInt32

// A shape is what the engine must know of a node type, besides its ports.
type shape struct {
	wire          func(*node) // fills in the node's functions
	least, most   int         // children
	working, kept int         // bytes of memory; working bytes come first, and are cleared when the node ends
	starting      string      // the method that starts it, which must be able to change its state
	isFunc        bool
	async         bool
	preempts      bool // _haltFirst applies before it starts
}

// A nodeType is a type's model, with what reflection found in its prototype.
type nodeType struct {
	def.Type
	shape
	prototype reflect.Value // a pointer
	clone     func(bound any) any
	fields    []portField // in the order of Ports
	catchAll  []uintptr   // the offsets of Ports fields
	others    []otherField
	problems  []string
}

type portField struct {
	offset   uintptr
	role     portRole
	optional bool
}

// An otherField is one that is no port, and so makes each instance need a copy.
type otherField struct {
	name   string
	index  []int
	shared bool
}

func newType(id string, category def.Category, prototype reflect.Value, s shape) *nodeType {
	t := &nodeType{Type: def.Type{ID: id, Category: category}, shape: s, prototype: prototype}
	t.Engine = t
	switch goType := prototype.Type().Elem(); {
	case goType.Kind() == reflect.Struct:
		t.survey(goType, 0, nil)
	case !s.isFunc:
		t.others = []otherField{{name: goType.String()}}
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
			t.catchAll = append(t.catchAll, base+field.Offset)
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
		direction, goType, role := described.describe()
		model := def.Port{Name: name, Direction: direction, Type: cppType(goType), Go: value.TypeOf(goType), Doc: field.Tag.Get("doc")}
		model.Default, model.HasDefault = field.Tag.Lookup("default")
		model.IsScript, model.IsKey = role == scriptRole || role == testRole, role == keyRole
		t.Ports = append(t.Ports, model)
		t.fields = append(t.fields, portField{base + field.Offset, role, field.Tag.Get("bt") == "optional"})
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

var cppTypes = map[reflect.Kind]string{
	reflect.Bool: "bool", reflect.String: "std::string", reflect.Float32: "float", reflect.Float64: "double",
	reflect.Int: "int", reflect.Int8: "int8_t", reflect.Int16: "int16_t", reflect.Int32: "int", reflect.Int64: "int64_t",
	reflect.Uint: "unsigned int", reflect.Uint8: "uint8_t", reflect.Uint16: "uint16_t", reflect.Uint32: "unsigned int",
	reflect.Uint64: "uint64_t",
}

// cppType spells a port's type as editors expect it in a model.
func cppType(t reflect.Type) string {
	switch basic, isBasic := cppTypes[t.Kind()]; {
	case t == reflect.TypeFor[Status]():
		return "BT::NodeStatus"
	case t == reflect.TypeFor[any]():
		return ""
	case t.PkgPath() == "" && isBasic:
		return basic
	case t.PkgPath() == "" && t.Kind() == reflect.Slice && t.Elem() != reflect.TypeFor[any]():
		return "std::vector<" + cppType(t.Elem()) + ">"
	}
	return strings.ReplaceAll(strings.TrimLeft(t.String(), "*"), ".", "::")
}
