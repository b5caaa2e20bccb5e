package bt

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

type marshalable interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshal encodes a copy of the prototype, if it has the methods. It is an error if state would be lost.
func (t *nodeType) marshal(user any) (data []byte, ok bool, err error) {
	was, is := t.prototype.Elem(), reflect.ValueOf(user).Elem()
	marshaler, ok := user.(marshalable)
	if !ok {
		if field := stateAmong(t.others, was, is); field != "" {
			err = fmt.Errorf("%T has state in %s, so it needs MarshalBinary and UnmarshalBinary", user, field)
		}
		return nil, false, err
	}
	if data, err = marshaler.MarshalBinary(); err != nil {
		return nil, true, err
	}
	if embedded, field := stateBesideEmbedded(was, is, data); field != "" {
		err = fmt.Errorf("%T marshals only its embedded %s, but has state in %s too: "+
			"give it a MarshalBinary and an UnmarshalBinary that cover both", user, embedded, field)
	}
	return data, true, err
}

// stateAmong names a field of a copy that a fresh copy might not equal, or is "".
func stateAmong(fields []otherField, prototype, user reflect.Value) string {
	for _, field := range fields {
		was, is := field.in(prototype), field.in(user)
		if !field.shared && (!isDependency(was) || !sameReference(was, is)) {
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
