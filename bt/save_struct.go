package bt

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ticktree/ticktree/internal/engine/saved"
)

type marshalable interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshal encodes a copy of the prototype. It is an error if state would be lost.
func (t *nodeType) marshal(user any) (data []byte, form saved.Form, err error) {
	was, is := t.prototype.Elem(), reflect.ValueOf(user).Elem()
	marshaler, ok := user.(marshalable)
	if !ok {
		return t.marshalFields(user)
	}
	if data, err = marshaler.MarshalBinary(); err != nil {
		return nil, saved.Marshaled, err
	}
	if embedded, field := stateBesideEmbedded(was, is, data); field != "" {
		err = fmt.Errorf("%T marshals only its embedded %s, but has state in %s too: "+
			"give it a MarshalBinary and an UnmarshalBinary that cover both", user, embedded, field)
	}
	return data, saved.Marshaled, err
}

func (t *nodeType) marshalFields(user any) (data []byte, form saved.Form, err error) {
	was, is := t.prototype.Elem(), reflect.ValueOf(user).Elem()
	for _, field := range t.others {
		if !field.isState(was, is) {
			continue
		}
		if !saved.IsPlain(field.in(is).Type()) {
			return nil, saved.NoStruct, fmt.Errorf("%T has state in %s, which is not plain, so it needs MarshalBinary and UnmarshalBinary", user, field.name)
		}
		encoded, err := saved.EncodeField(field.path(was.Type()), field.in(is))
		if err != nil {
			return nil, saved.NoStruct, fmt.Errorf("field %s: %w", field.name, err)
		}
		// One that is as in the prototype is left out, so that a later program's prototype can change it.
		if fresh, _ := saved.EncodeField(field.path(was.Type()), field.in(was)); !bytes.Equal(encoded, fresh) {
			data, form = append(data, encoded...), saved.ByFields
		}
	}
	return data, form, nil
}

// unmarshal decodes over a copy of the prototype.
func (t *nodeType) unmarshal(user any, form saved.Form, data []byte) error {
	own := reflect.ValueOf(user).Elem()
	if form == saved.ByFields {
		return saved.ReadFields(data, func(path string) reflect.Value {
			if i := slices.IndexFunc(t.others, func(f otherField) bool { return !f.shared && f.path(own.Type()) == path }); i >= 0 {
				return t.others[i].in(own)
			}
			return reflect.Value{}
		})
	}
	if unmarshaler, ok := user.(marshalable); ok && form == saved.Marshaled {
		return unmarshaler.UnmarshalBinary(data)
	}
	return errStateUnread
}

var errStateUnread = errors.New("it was saved with state, which its type no longer reads")

// path names a field within the structs around it.
func (f otherField) path(in reflect.Type) (path string) {
	for _, i := range f.index {
		path, in = path+"."+in.Field(i).Name, in.Field(i).Type
	}
	return strings.TrimPrefix(path, ".")
}

// isState reports whether a field of a copy might not equal that of a fresh one.
func (f otherField) isState(prototype, user reflect.Value) bool {
	was := f.in(prototype)
	return !f.shared && (!isDependency(was) || !sameReference(was, f.in(user)))
}

// stateAmong names a field of a copy that a fresh copy might not equal, or is "".
func stateAmong(fields []otherField, prototype, user reflect.Value) string {
	for _, field := range fields {
		if field.isState(prototype, user) {
			return field.name
		}
	}
	return ""
}

// sameReference goes by a field's bytes, as reflection cannot tell two closures of one function apart.
func sameReference(a, b reflect.Value) bool {
	raw := func(v reflect.Value) []byte { return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()) }
	return bytes.Equal(raw(a), raw(b))
}

// stateBesideEmbedded finds state that data leaves out because it is an embedded field's alone.
// It goes by the bytes, as reflection cannot tell an inherited method from a declared one.
func stateBesideEmbedded(prototype, user reflect.Value, data []byte) (embedded, field string) {
	if user.Kind() != reflect.Struct {
		return "", ""
	}
	for f, v := range user.Fields() {
		if !f.Anonymous || !marshalsTo(v, data) {
			continue
		}
		var whole nodeType
		whole.survey(user.Type(), 0, nil)
		beside := slices.DeleteFunc(whole.others, func(other otherField) bool { return other.index[0] == f.Index[0] })
		if field := stateAmong(beside, prototype, user); field != "" {
			return f.Name, field
		}
		return stateBesideEmbedded(prototype.FieldByIndex(f.Index), v, data)
	}
	return "", ""
}

func marshalsTo(field reflect.Value, data []byte) bool {
	receiver := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()) // the field may be unexported
	if kind := field.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		if receiver = receiver.Elem(); receiver.IsNil() {
			return false
		}
	}
	marshaler, ok := reflect.TypeAssert[encoding.BinaryMarshaler](receiver)
	if !ok {
		return false
	}
	own, err := marshaler.MarshalBinary()
	return err == nil && bytes.Equal(own, data)
}
