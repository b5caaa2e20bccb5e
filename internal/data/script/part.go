package script

// This file reads the fields and the elements of Go values. A chain such as a.b[0].c goes by reflection
// from the entry's own box, so nothing is copied before its end.

import (
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A partFunc gives a Go value with its pointers followed, or else a number or a text.
type partFunc = func(board) (reflect.Value, value.Value)

// parts parses the fields and the indexes that follow an operand.
func (p *parser) parts(e *expr) *expr {
	switch {
	case p.token.kind == fieldToken:
		e = p.take(fieldExpr, e)
	case p.at("["):
		e = p.take(indexExpr, e)
		e.operands = append(e.operands, p.nested(p.choice))
		p.expect("]")
	default:
		return e
	}
	return p.nested(func() *expr { return p.parts(e) })
}

func (c compiler) partValue(e *expr) valueFunc {
	part := c.part(e)
	return func(b board) value.Value {
		v, _ := part(b)
		return value.OfPart(v)
	}
}

func (c compiler) part(e *expr) partFunc {
	at := c.site(e)
	switch e.kind {
	case fieldExpr:
		whole, f := c.part(e.operands[0]), &field{site: at, name: strings.TrimPrefix(e.text, ".")}
		return func(b board) (reflect.Value, value.Value) { return at.followed(f.of(whole(b))), value.Value{} }
	case indexExpr:
		whole, index := c.part(e.operands[0]), c.value(e.operands[1])
		return func(b board) (reflect.Value, value.Value) {
			v, simple := whole(b)
			return at.followed(at.element(v, simple, index(b))), value.Value{}
		}
	}
	general := c.value(e)
	return func(b board) (reflect.Value, value.Value) {
		v := general(b)
		if v.Kind() == value.Boxed {
			return at.followed(v.Box()), value.Value{}
		}
		return reflect.Value{}, v
	}
}

func (s site) followed(v reflect.Value) reflect.Value {
	const mostPointers = 16 // one may point at itself
	for range mostPointers {
		if kind := v.Kind(); kind != reflect.Pointer && kind != reflect.Interface {
			return v
		}
		if v.IsNil() {
			break
		}
		v = v.Elem()
	}
	s.fail("this is nil")
	return v
}

func describe(v reflect.Value, simple value.Value) string {
	if v.IsValid() {
		return "a " + v.Type().String()
	}
	return simple.String()
}

func (s site) element(v reflect.Value, simple, index value.Value) reflect.Value {
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		i := s.whole(index, nil)
		if i < 0 || i >= int64(v.Len()) {
			s.fail("there is no element %d in a list of %d", i, v.Len())
		}
		return v.Index(int(i))
	case reflect.Map:
		key, err := value.TypeOf(v.Type().Key()).Convert(index, nil)
		if err == nil && reflect.TypeOf(key.Any()).ConvertibleTo(v.Type().Key()) && reflect.TypeOf(key.Any()).Comparable() {
			if item := v.MapIndex(reflect.ValueOf(key.Any()).Convert(v.Type().Key())); item.IsValid() {
				return item
			}
		}
		s.fail("the map has no key %v", index)
	}
	s.fail("%s has no elements", describe(v, simple))
	return v
}

// A field is one mention of a field's name. It remembers where it found that, since the type is mostly the same.
type field struct {
	site
	name string
	last atomic.Pointer[reflect.StructField] // with the struct's type in place of its own
}

func (f *field) of(v reflect.Value, simple value.Value) reflect.Value {
	switch {
	case v.Kind() == reflect.Struct:
		found := f.last.Load()
		if found == nil || found.Type != v.Type() {
			found = f.find(v.Type())
			f.last.Store(found)
		}
		item, err := v.FieldByIndexErr(found.Index)
		if err != nil {
			f.fail("this is nil")
		}
		return item
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return f.inMap(v)
	}
	f.fail("%s has no fields", describe(v, simple))
	return v
}

func (f *field) find(t reflect.Type) *reflect.StructField {
	var names []string
	var fields []reflect.StructField
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() {
			inJSON, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names, fields = append(names, field.Name, inJSON), append(fields, field, field)
		}
	}
	return &reflect.StructField{Type: t, Index: fields[f.choose(names, "a "+t.String())].Index}
}

func (f *field) inMap(v reflect.Value) reflect.Value {
	if item := v.MapIndex(reflect.ValueOf(f.name).Convert(v.Type().Key())); item.IsValid() {
		return item
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.String()
	}
	return v.MapIndex(keys[f.choose(names, "the map")])
}

// choose prefers the exact name, and otherwise lets frame_id stand for FrameID.
func (f *field) choose(names []string, owner string) int {
	at := slices.Index(names, f.name)
	if at < 0 {
		bare := strings.ReplaceAll(f.name, "_", "")
		at = slices.IndexFunc(names, func(name string) bool {
			return name != "" && strings.EqualFold(strings.ReplaceAll(name, "_", ""), bare)
		})
	}
	if at < 0 {
		f.fail("%s has no field %q%s", owner, f.name, source.Suggest(f.name, slices.Values(names)))
	}
	return at
}
