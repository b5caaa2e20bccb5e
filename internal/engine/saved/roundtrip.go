package saved

import (
	"fmt"
	"maps"
	"math"
	"reflect"
)

// checkRoundTrip finds what marshaling drops without an error: a field that another hides in JSON, text that
// is not UTF-8, or the fields beside an embedded type whose methods marshal only that type.
func (record *Entry) checkRoundTrip(box reflect.Value) error {
	t := box.Type().Elem()
	if marshalsItself(t) {
		return nil
	}
	back := reflect.New(t)
	if err := record.unmarshal(back); err != nil {
		return fmt.Errorf("it would not be read back: %w", err)
	}
	if !sameData(box.Elem(), back.Elem()) {
		return fmt.Errorf("it would come back changed: give %v its own MarshalBinary and UnmarshalBinary", t)
	}
	return nil
}

// marshalsItself reports whether t has marshaling methods that cannot be those of an embedded field.
func marshalsItself(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous && (hasForm(field.Type) || field.Type.Kind() == reflect.Pointer && hasForm(field.Type.Elem())) {
				return false
			}
		}
	}
	return hasForm(t)
}

func hasForm(t reflect.Type) bool { return has[binaryForm](t) || has[textForm](t) || has[jsonForm](t) }

// sameData is reflect.DeepEqual, except that empty is as good as nil and a type's own methods are trusted.
func sameData(a, b reflect.Value) bool {
	if marshalsItself(a.Type()) {
		return true
	}
	switch a.Kind() {
	case reflect.Pointer:
		return a.IsNil() == b.IsNil() && (a.IsNil() || sameData(a.Elem(), b.Elem()))
	case reflect.Interface, reflect.Func, reflect.Chan:
		return a.IsNil() == b.IsNil()
	case reflect.Struct:
		return all(a.NumField(), func(i int) bool { return sameData(a.Field(i), b.Field(i)) })
	case reflect.Slice, reflect.Array:
		return a.Len() == b.Len() && all(a.Len(), func(i int) bool { return sameData(a.Index(i), b.Index(i)) })
	case reflect.Map:
		return a.Len() == b.Len() && maps.EqualFunc(byKey(a), byKey(b), sameData)
	case reflect.Float32, reflect.Float64:
		return a.Equal(b) || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
	}
	return a.Equal(b)
}

// byKey knows a key that marshals itself by its marshaled form, since it need not come back ==.
func byKey(m reflect.Value) map[any]reflect.Value {
	items := make(map[any]reflect.Value, m.Len())
	for key, item := range m.Seq2() {
		identity := key.Interface()
		if marshalsItself(key.Type()) {
			box := reflect.New(key.Type())
			box.Elem().Set(key)
			identity = keyText(box)
		}
		items[identity] = item
	}
	return items
}

func all(n int, holds func(int) bool) bool {
	for i := range n {
		if !holds(i) {
			return false
		}
	}
	return true
}

// keyText prefers the form that JSON gives a key. Errors have shown already, when the map was marshaled.
func keyText(box reflect.Value) string {
	if form, ok := box.Interface().(textForm); ok {
		text, _ := form.MarshalText()
		return string(text)
	}
	_, data, _ := marshal(box)
	return string(data)
}
