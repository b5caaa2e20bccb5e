// Package value holds what a blackboard stores, and the rules for converting it.
//
// Numbers and texts live in the Value itself, so that moving one never allocates. Anything else
// lives in a box, a *T that its Entry owns and overwrites in place.
package value

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"
)

// Kind says how a value is stored. Saved instances hold these numbers.
type Kind uint8

// The kinds of value.
const (
	Unset Kind = iota
	Int
	Real
	Bool
	Text
	Boxed
)

// A Value is a number, a text or a boxed Go value. A boxed Value borrows its box.
type Value struct {
	ref  any    // a text's first byte, or a box
	bits uint64 // a number, or a text's length
	kind Kind
}

// OfInt returns an integer.
func OfInt(n int64) Value { return Value{kind: Int, bits: uint64(n)} }

// OfReal returns a real.
func OfReal(x float64) Value { return Value{kind: Real, bits: math.Float64bits(x)} }

// OfBool returns a boolean, which scripts see as the integer 0 or 1.
func OfBool(b bool) Value {
	if b {
		return Value{kind: Bool, bits: 1}
	}
	return Value{kind: Bool}
}

// OfText returns a text.
func OfText(s string) Value {
	return Value{kind: Text, bits: uint64(len(s)), ref: unsafe.StringData(s)}
}

// Of returns any Go value. Nil is unset.
func Of(v any) Value {
	if v == nil {
		return Value{}
	}
	return ofReflected(reflect.ValueOf(v))
}

// OfPart returns a copy of a Go value that reflection has reached through exported fields.
func OfPart(v reflect.Value) Value { return ofReflected(v) }

func ofReflected(v reflect.Value) Value {
	switch TypeOf(v.Type()).Kind {
	case Unset:
		return Of(v.Interface())
	case Int:
		if v.CanInt() {
			return OfInt(v.Int())
		}
		if n := v.Uint(); n <= math.MaxInt64 {
			return OfInt(int64(n))
		}
		v = reflect.ValueOf(v.Uint())
	case Real:
		return OfReal(v.Float())
	case Bool:
		return OfBool(v.Bool())
	case Text:
		return OfText(v.String())
	}
	return box(v)
}

func box(v reflect.Value) Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return OfBox(p)
}

// Kind says how v is stored.
func (v Value) Kind() Kind { return v.kind }

// IsNumber reports whether v is an integer, a real or a boolean.
func (v Value) IsNumber() bool { return v.kind >= Int && v.kind <= Bool }

// Int returns an integer or a boolean.
func (v Value) Int() int64 { return int64(v.bits) }

// Real returns any number.
func (v Value) Real() float64 {
	if v.kind == Real {
		return math.Float64frombits(v.bits)
	}
	return float64(int64(v.bits))
}

// Whole returns a number as an integer, if that loses nothing.
func (v Value) Whole() (int64, bool) {
	if v.kind != Real {
		return v.Int(), v.IsNumber()
	}
	x := v.Real()
	return int64(x), x == math.Trunc(x) && x >= -(1<<63) && x < 1<<63
}

// Text returns a text.
func (v Value) Text() string {
	first, _ := v.ref.(*byte)
	return unsafe.String(first, v.bits)
}

// Any returns v as an int (an int64 if it must), float64, bool, string, its boxed type, or nil.
func (v Value) Any() any {
	switch v.kind {
	case Int:
		if n := v.Int(); n != int64(int(n)) {
			return n
		}
		return int(v.Int())
	case Real:
		return v.Real()
	case Bool:
		return v.bits != 0
	case Text:
		return v.Text()
	case Boxed:
		return v.content().Interface()
	}
	return nil
}

func (v Value) content() reflect.Value { return v.Box().Elem() }

// Clone returns v with a box of its own.
func (v Value) Clone() Value {
	if v.kind == Boxed {
		return box(v.content())
	}
	return v
}

// Spelled returns the text that parses back to v, if there is one.
func (v Value) Spelled() (string, bool) {
	switch v.kind {
	case Unset:
		return "", false
	case Int:
		return strconv.FormatInt(v.Int(), 10), true
	case Real:
		return strconv.FormatFloat(v.Real(), 'g', -1, 64), true
	case Bool:
		return strconv.FormatBool(v.bits != 0), true
	case Text:
		return v.Text(), true
	}
	content, pointer := v.content(), v.ref
	if content.Kind() == reflect.Pointer && !content.IsNil() {
		pointer = content.Interface()
	}
	if marshaler, ok := pointer.(encoding.TextMarshaler); ok {
		text, err := marshaler.MarshalText()
		return string(text), err == nil
	}
	switch {
	case content.Type() == durationType || content.CanUint():
		return fmt.Sprint(content.Interface()), true
	case content.Kind() == reflect.String:
		return content.String(), true
	case content.Kind() == reflect.Slice:
		return spellList(content)
	}
	return "", false
}

// String describes v in a message.
func (v Value) String() string {
	switch v.kind {
	case Unset:
		return "nothing"
	case Text:
		return fmt.Sprintf("%.60q", v.Text())
	case Boxed:
		return "a " + v.content().Type().String()
	}
	text, _ := v.Spelled()
	return text
}

// OfBox returns the value that a pointer points at, and takes the pointer as its box.
func OfBox(pointer reflect.Value) Value { return Value{kind: Boxed, ref: pointer.Interface()} }

// Box returns the pointer that holds a boxed value.
func (v Value) Box() reflect.Value { return reflect.ValueOf(v.ref) }
