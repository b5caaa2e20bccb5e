package saved

import (
	"encoding"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
)

// An Entry is one blackboard entry.
type Entry struct {
	Scope int32
	Key   string

	writes   uint32
	kind     byte
	bits     int64  // a number, or how a Go value was marshaled
	typeName string // of a Go value
	data     string // a text, or a marshaled Go value
}

// How a Go value is marshaled.
const (
	asJSON = iota
	asBinary
	asText
	asNil
	asGob // only version 1 has it, since its bytes are not the same each time
	asPlain
)

// EncodeEntry captures an entry, or says why it could not be restored as it is.
func EncodeEntry(e *value.Entry, portTypes map[string]*value.Type) (_ Entry, err error) {
	defer blameMethod(&err)
	record, v := Entry{writes: e.Writes, kind: byte(e.Kind())}, e.Value()
	switch e.Kind() {
	case value.Int, value.Bool:
		record.bits = v.Int()
	case value.Real:
		record.bits = int64(math.Float64bits(v.Real()))
	case value.Text:
		record.data = v.Text()
	case value.Boxed:
		box := v.Box()
		record.typeName = box.Type().Elem().String()
		if t := findType(record.typeName, portTypes); t == nil || t.Go != box.Type().Elem() {
			return record, fmt.Errorf("it holds a %s, and no port has that type to restore it by", record.typeName)
		}
		how, data, err := marshal(box)
		if record.bits, record.data = how, string(data); err == nil {
			err = record.checkRoundTrip(box)
		}
		return record, err
	}
	return record, nil
}

// blameMethod turns a panic into an error. A method promoted from a nil pointer is the usual cause.
func blameMethod(err *error) {
	if thrown := recover(); thrown != nil {
		*err = fmt.Errorf("a marshaling method of its type panicked: %v", thrown)
	}
}

// receiver returns what has the marshaling methods of a boxed value.
func receiver(box reflect.Value) any {
	if box.Elem().Kind() == reflect.Pointer {
		return box.Elem().Interface()
	}
	return box.Interface()
}

type binaryForm interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

type textForm interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

type jsonForm interface {
	json.Marshaler
	json.Unmarshaler
}

func has[Form any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Form]())
}

func marshal(box reflect.Value) (how int64, data []byte, err error) {
	if content := box.Elem(); (content.Kind() == reflect.Pointer || content.Kind() == reflect.Interface) && content.IsNil() {
		return asNil, nil, nil
	}
	switch form := receiver(box).(type) {
	case binaryForm:
		data, err = form.MarshalBinary()
		return asBinary, data, err
	case textForm:
		data, err = form.MarshalText()
		return asText, data, err
	}
	t := box.Type().Elem()
	lost := lostInJSON(t, map[reflect.Type]bool{})
	if lost != "" && !IsPlain(t) {
		return 0, nil, fmt.Errorf("%s would be lost: give %v MarshalBinary and UnmarshalBinary", lost, t)
	}
	if lost == "" {
		if data, err = json.Marshal(box.Interface()); err == nil && json.Unmarshal(data, reflect.New(t).Interface()) == nil {
			return asJSON, data, nil
		}
	}
	// JSON has no NaN and no unexported fields, and wants text for a type that has UnmarshalText alone, as a port's type may.
	var w writer
	if err := w.value(box.Elem(), 0); err != nil {
		return 0, nil, fmt.Errorf("%w: give %v MarshalBinary and UnmarshalBinary", err, t)
	}
	return asPlain, w, nil
}

// lostInJSON names a part of t that would not come back from JSON, or is "".
func lostInJSON(t reflect.Type, seen map[reflect.Type]bool) string {
	if seen[t] || has[textForm](t) || has[jsonForm](t) {
		return ""
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface:
		return "the type behind " + t.String()
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return lostInJSON(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			promoted := field.Anonymous && field.Type.Kind() == reflect.Struct
			if field.Type.Size() > 0 && (!field.IsExported() && !promoted || field.Tag.Get("json") == "-") {
				return "field " + field.Name
			}
			if lost := lostInJSON(field.Type, seen); lost != "" {
				return lost
			}
		}
	}
	return ""
}

// Decode fills a fresh entry.
func (record *Entry) Decode(e *value.Entry, portTypes map[string]*value.Type) (err error) {
	defer blameMethod(&err)
	switch value.Kind(record.kind) {
	case value.Unset:
	case value.Int:
		e.Set(value.OfInt(record.bits))
	case value.Bool:
		e.Set(value.OfBool(record.bits != 0))
	case value.Real:
		e.Set(value.OfReal(math.Float64frombits(uint64(record.bits))))
	case value.Text:
		e.Set(value.OfText(record.data))
	case value.Boxed:
		t := findType(record.typeName, portTypes)
		if t == nil {
			return fmt.Errorf("it held a %s, and no port has that type", record.typeName)
		}
		box := reflect.New(t.Go)
		if err := record.unmarshal(box); err != nil {
			return err
		}
		e.Set(value.OfBox(box))
	default:
		return ErrDamaged
	}
	e.Writes = record.writes
	return nil
}

func (record *Entry) unmarshal(box reflect.Value) error {
	switch record.bits {
	case asNil:
		return nil
	case asJSON:
		return json.Unmarshal([]byte(record.data), box.Interface())
	case asPlain:
		return readValue(record.data, box.Elem(), 0)
	case asGob:
		return gob.NewDecoder(strings.NewReader(record.data)).DecodeValue(box)
	}
	if content := box.Elem(); content.Kind() == reflect.Pointer {
		content.Set(reflect.New(content.Type().Elem()))
	}
	if form, ok := receiver(box).(binaryForm); ok && record.bits == asBinary {
		return form.UnmarshalBinary([]byte(record.data))
	}
	if form, ok := receiver(box).(textForm); ok && record.bits == asText {
		return form.UnmarshalText([]byte(record.data))
	}
	return fmt.Errorf("%s no longer has the methods that it was saved with", record.typeName)
}
