package value

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A Type is a Go type as a port or a key sees it. There is one per Go type.
type Type struct {
	Go   reflect.Type
	Kind Kind // how its values are stored; Unset for the empty interface, which takes every kind

	word        Kind // Int or Real if a value's bits are a Go value of this type as they stand
	unsigned    bool
	unmarshals  bool
	least, most int64
	foreign     *foreign // nil for a type of this program
}

const noWord Kind = math.MaxUint8

var (
	types        sync.Map // reflect.Type → *Type
	durationType = reflect.TypeFor[time.Duration]()
	realType     = TypeOf(reflect.TypeFor[float64]())
)

// AnyType is that of a port that takes every value.
var AnyType = TypeOf(reflect.TypeFor[any]())

// TypeOf returns the Type of a Go type.
func TypeOf(goType reflect.Type) *Type {
	if known, ok := types.Load(goType); ok {
		return known.(*Type)
	}
	t := &Type{Go: goType, Kind: Boxed, word: noWord}
	t.unmarshals = receiver(goType).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch kind := goType.Kind(); {
	case goType == durationType: // boxed, so that it is never mistaken for a count in another unit
	case kind == reflect.Bool:
		t.Kind = Bool
	case kind >= reflect.Int && kind <= reflect.Int64:
		t.Kind, t.most = Int, math.MaxInt64>>(64-goType.Bits())
		t.least = -t.most - 1
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		t.Kind, t.unsigned, t.most = Int, true, math.MaxInt64>>max(63-goType.Bits(), 0)
	case kind == reflect.Float32 || kind == reflect.Float64:
		t.Kind = Real
	case kind == reflect.String && !t.unmarshals:
		t.Kind = Text
	case kind == reflect.Interface && goType.NumMethod() == 0:
		t.Kind = Unset
	}
	if (t.Kind == Int || t.Kind == Real) && goType.Size() == 8 && !t.unsigned {
		t.word = t.Kind
	}
	known, _ := types.LoadOrStore(goType, t)
	return known.(*Type)
}

// receiver returns the pointer type that has all of a type's methods.
func receiver(goType reflect.Type) reflect.Type {
	if goType.Kind() == reflect.Pointer {
		return goType
	}
	return reflect.PointerTo(goType)
}

func (t *Type) String() string {
	if t.foreign != nil {
		return t.foreign.name
	}
	return t.Go.String()
}

// elem returns nil unless t is a slice.
func (t *Type) elem() *Type {
	switch {
	case t.foreign != nil:
		return t.foreign.elem
	case t.Go.Kind() == reflect.Slice:
		return TypeOf(t.Go.Elem())
	}
	return nil
}

func (t *Type) assignableTo(other *Type) bool {
	if t.foreign == nil && other.foreign == nil {
		return t.Go.AssignableTo(other.Go)
	}
	return t.String() == other.String() || t.foreign != nil && slices.Contains(t.foreign.fits, other.String())
}

func (t *Type) marshals() bool {
	if t.foreign != nil {
		return t.foreign.spells
	}
	return receiver(t.Go).Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// IsNumber reports whether t is an integer, a real or a boolean type.
func (t *Type) IsNumber() bool { return t.Kind >= Int && t.Kind <= Bool }

// Accepts reports whether some values of the other type convert to t.
func (t *Type) Accepts(other *Type) bool {
	switch {
	case t == other, t.foreign != nil && t.String() == other.String(), t.Kind == Unset, other.Kind == Unset:
		return true
	case other.assignableTo(t):
		return other.Kind == Boxed // an entry forgets the Go type of a number or a text, and so its methods
	case other.Go.Kind() == reflect.Interface:
		return t.assignableTo(other)
	case other.Kind == Text:
		return t.parses()
	case t.Kind == Text:
		_, spelled := ofReflected(reflect.Zero(other.Go)).Spelled()
		return spelled || other.marshals()
	case t.Go.Kind() == reflect.Slice && other.Go.Kind() == reflect.Slice:
		return t.elem().elem() == nil && t.elem().Accepts(other.elem())
	}
	return t.IsNumber() && other.IsNumber()
}

// Convert returns v as a value of type t, if that loses nothing. Text is parsed.
func (t *Type) Convert(v Value, enums Enums) (Value, error) {
	switch {
	case t.Kind == Unset:
		return v, nil
	case v.kind == Text:
		return t.Parse(v.Text(), enums)
	case v.IsNumber() && t.IsNumber():
		return t.convertNumber(v)
	case t.Kind == Text:
		if text, ok := v.Spelled(); ok {
			return OfText(text), nil
		}
	case v.kind == Boxed:
		return t.convertBox(v, enums)
	case t.Go == durationType:
		return v, fmt.Errorf("%v is not a duration: give it a unit, as in 1.5s", v)
	}
	return v, t.mismatch(v)
}

func (t *Type) mismatch(v Value) error {
	return fmt.Errorf("%v is not %s", v, t.noun())
}

// outOfRange is the mismatch of a whole number with an integer type.
func (t *Type) outOfRange(v Value) error {
	return fmt.Errorf("%v is not %s", v, t.integers())
}

func (t *Type) integers() string {
	if t.unsigned {
		return fmt.Sprintf("a whole number from 0 to %d", uint64(math.MaxUint64)>>(64-t.Go.Bits()))
	}
	return fmt.Sprintf("a whole number from %d to %d", t.least, t.most)
}

func (t *Type) noun() string {
	switch {
	case t.Kind == Int && t.unmarshals:
	case t.Kind == Int && (t.unsigned || t.Go.Size() < 4):
		return t.integers()
	case t.Kind == Int:
		return "a whole number"
	case t.Kind == Real:
		return "a number"
	case t.Kind == Bool:
		return "true or false"
	}
	return "a " + t.String()
}

func (t *Type) convertNumber(v Value) (Value, error) {
	n, whole := v.Whole()
	switch t.Kind {
	case Int:
		if whole && n >= t.least && n <= t.most {
			return OfInt(n), nil
		}
		if v.Real() == math.Trunc(v.Real()) {
			return v, t.outOfRange(v)
		}
	case Bool:
		if whole && (n == 0 || n == 1) {
			return OfBool(n == 1), nil
		}
	default:
		converted := OfReal(v.Real())
		back, fits := converted.Whole()
		if v.kind != Real && (!fits || back != n) || t.Go.Size() == 4 && !fitsFloat32(converted.Real()) {
			return v, fmt.Errorf("%v has more digits than a %v holds", v, t)
		}
		return converted, nil
	}
	return v, t.mismatch(v)
}

// fitsFloat32 goes by digits, since 0.1 is no float32 but nobody loses anything by it.
func fitsFloat32(x float64) bool {
	if float64(float32(x)) == x || math.IsNaN(x) {
		return true
	}
	var digits [32]byte
	back, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], x, 'g', -1, 32)), 64)
	return back == x
}

func (t *Type) convertBox(v Value, enums Enums) (Value, error) {
	content := v.content()
	if content.Type() == t.Go || content.Kind() == reflect.Uint64 && t.unsigned && t.Go.Size() == 8 {
		return v, nil
	}
	if content.Kind() == reflect.Interface && !content.IsNil() {
		content = content.Elem()
	}
	converted := reflect.New(t.Go).Elem()
	switch {
	case content.Type().AssignableTo(t.Go):
		converted.Set(content)
	case content.CanUint() && t.unsigned && !converted.OverflowUint(content.Uint()):
		converted.SetUint(content.Uint())
	case content.Kind() == reflect.Slice && t.Go.Kind() == reflect.Slice:
		return t.list(content.Len(), func(i int) Value { return ofReflected(content.Index(i)) }, enums)
	default:
		return v, t.mismatch(v)
	}
	return ofType(converted, t), nil
}

// ofType is ofReflected, but a value of an interface type stays one.
func ofType(v reflect.Value, t *Type) Value {
	if t.Kind == Boxed {
		return box(v)
	}
	return ofReflected(v)
}

// list builds a slice of type t from n items.
func (t *Type) list(n int, item func(int) Value, enums Enums) (Value, error) {
	element, list := TypeOf(t.Go.Elem()), reflect.MakeSlice(t.Go, n, n)
	for i := range n {
		v, err := element.Convert(item(i), enums)
		if err != nil {
			return v, fmt.Errorf("item %d: %w", i+1, err)
		}
		if held := v.Any(); held != nil {
			list.Index(i).Set(reflect.ValueOf(held).Convert(element.Go))
		}
	}
	return box(list), nil
}
