package admit

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A reading is one thing that a given value may mean.
type reading func() (value.Value, error)

// readings lists them, the best first.
func (r *Rules) readings(e outline.Entry, given any, held value.Value) []reading {
	v := value.Of(given)
	asGiven := func() (value.Value, error) { return v, nil }
	as := func(t *value.Type) reading {
		return func() (value.Value, error) { return r.decode(t, given, held) }
	}
	var declared []reading
	if t := r.slot(e).Type; t != nil {
		declared = append(declared, as(t))
	}
	switch heldType := reflect.TypeOf(held.Any()); {
	case given == nil:
		return []reading{asGiven}
	case held.IsNumber():
		return append([]reading{func() (value.Value, error) { return value.Number(v, r.enums) }}, declared...)
	case held.Kind() == value.Boxed && !isPlainJSON(heldType):
		return append([]reading{as(value.TypeOf(heldType))}, declared...)
	case declared != nil:
		return declared
	}
	return []reading{asGiven}
}

func isPlainJSON(t reflect.Type) bool {
	return t == reflect.TypeFor[[]any]() || t == reflect.TypeFor[map[string]any]()
}

// decode reads a value as a port would, or else as the JSON in which a type is shown.
func (r *Rules) decode(t *value.Type, given any, held value.Value) (value.Value, error) {
	v, err := t.Convert(value.Of(given), r.enums)
	if err == nil || t.Kind != value.Boxed || !isPlainJSON(reflect.TypeOf(given)) && !readsJSON(t.Go) {
		return v, err
	}
	text, err := json.Marshal(given)
	if err != nil {
		return v, err
	}
	into, decoder := reflect.New(t.Go), json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into.Interface()); err != nil {
		return v, fmt.Errorf("that is not a %v: %w", t, err)
	}
	if old := reflect.ValueOf(held.Any()); old.IsValid() && old.Type() == t.Go {
		keepHidden(into.Elem(), old)
	}
	return value.Of(into.Elem().Interface()), nil
}

func readsJSON(t reflect.Type) bool {
	unmarshaler := reflect.TypeFor[json.Unmarshaler]()
	return t.Implements(unmarshaler) || reflect.PointerTo(t).Implements(unmarshaler)
}

// keepHidden gives a struct the fields of the old one that JSON does not show, and that nobody can have meant to clear.
func keepHidden(fresh, old reflect.Value) {
	switch t := fresh.Type(); {
	case readsJSON(t) || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
	case t.Kind() == reflect.Pointer && !fresh.IsNil() && !old.IsNil():
		keepHidden(fresh.Elem(), old.Elem())
	case t.Kind() == reflect.Struct:
		merged := reflect.New(t).Elem()
		merged.Set(old)
		for _, field := range reflect.VisibleFields(t) {
			to, err := merged.FieldByIndexErr(field.Index)
			if err != nil || !to.CanSet() || field.Tag.Get("json") == "-" || isBehindPointer(t, field.Index) {
				continue
			}
			shown := fresh.FieldByIndex(field.Index)
			keepHidden(shown, old.FieldByIndex(field.Index))
			to.Set(shown)
		}
		fresh.Set(merged)
	}
}

// isBehindPointer reports whether a field is that of an embedded pointer, which a copy of the struct would share.
func isBehindPointer(t reflect.Type, index []int) bool {
	for depth := 1; depth < len(index); depth++ {
		if t.FieldByIndex(index[:depth]).Type.Kind() == reflect.Pointer {
			return true
		}
	}
	return false
}
