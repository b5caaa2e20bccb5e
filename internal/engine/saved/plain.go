package saved

// Plain Go values are stored by reflection, unexported fields too, in bytes that depend on nothing but the value.
// Each is a tag and its contents. A struct's fields go by name, so that a later program may add some, or drop them.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

const (
	tagNil = iota
	tagBool
	tagInt
	tagUint
	tagReal
	tagComplex
	tagText
	tagList
	tagMap
	tagStruct
	tagPointer
	tagBinary
)

const maxDepth = 1000

var errTooDeep = errors.New("it refers to itself, or is nested too deeply")

// IsPlain reports whether a type consists of numbers, booleans, texts and types that have a binary form,
// in arrays, slices, maps and structs.
func IsPlain(t reflect.Type) bool { return isPlain(t, nil) }

func isPlain(t reflect.Type, within []reflect.Type) bool {
	if slices.Contains(within, t) || hasOwnBinaryForm(t) {
		return true
	}
	switch within = append(within, t); t.Kind() {
	case reflect.Array, reflect.Slice:
		return isPlain(t.Elem(), within)
	case reflect.Map:
		return isPlain(t.Key(), within) && isPlain(t.Elem(), within)
	case reflect.Struct:
		return all(t.NumField(), func(i int) bool { return t.Field(i).Type.Size() == 0 || isPlain(t.Field(i).Type, within) })
	}
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

func hasOwnBinaryForm(t reflect.Type) bool { return has[binaryForm](t) && marshalsItself(t) }

// open returns an addressable value without the ban on unexported fields.
func open(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// EncodeField stores a named value, which is plain and addressable.
func EncodeField(name string, v reflect.Value) (_ []byte, err error) {
	defer blameMethod(&err)
	var w writer
	err = w.field(name, v, 0)
	return w, err
}

func (w *writer) field(name string, v reflect.Value, depth int) error {
	var own writer
	err := own.value(v, depth)
	w.text(name)
	w.text(string(own))
	return err
}

func (w *writer) tagged(tag int64, numbers ...int64) {
	for _, n := range append([]int64{tag}, numbers...) {
		w.number(n)
	}
}

func bitsOf(x float64) int64 { return int64(math.Float64bits(x)) }

func (w *writer) value(v reflect.Value, depth int) (err error) {
	if v, depth = open(v), depth+1; depth > maxDepth {
		return errTooDeep
	}
	switch kind := v.Kind(); {
	case hasOwnBinaryForm(v.Type()):
		data, err := v.Addr().Interface().(binaryForm).MarshalBinary()
		w.tagged(tagBinary)
		w.text(string(data))
		return err
	case (kind == reflect.Slice || kind == reflect.Map || kind == reflect.Pointer) && v.IsNil():
		w.tagged(tagNil)
	case kind == reflect.Bool && v.Bool():
		w.tagged(tagBool, 1)
	case kind == reflect.Bool:
		w.tagged(tagBool, 0)
	case v.CanInt():
		w.tagged(tagInt, v.Int())
	case v.CanUint():
		w.tagged(tagUint, int64(v.Uint()))
	case v.CanFloat():
		w.tagged(tagReal, bitsOf(v.Float()))
	case v.CanComplex():
		w.tagged(tagComplex, bitsOf(real(v.Complex())), bitsOf(imag(v.Complex())))
	case kind == reflect.String:
		w.tagged(tagText)
		w.text(v.String())
	case kind == reflect.Pointer:
		w.tagged(tagPointer)
		return w.value(v.Elem(), depth)
	case kind == reflect.Slice || kind == reflect.Array:
		w.tagged(tagList, int64(v.Len()))
		for i := 0; i < v.Len() && err == nil; i++ {
			err = w.value(v.Index(i), depth)
		}
	case kind == reflect.Map:
		return w.pairs(v, depth)
	case kind == reflect.Struct:
		return w.fields(v, depth)
	default:
		return fmt.Errorf("a %v cannot be stored", v.Type())
	}
	return err
}

func (w *writer) pairs(v reflect.Value, depth int) error {
	pairs := make([]string, 0, v.Len())
	for key, item := range v.Seq2() {
		var pair writer
		if err := cmp.Or(pair.value(key, depth), pair.value(item, depth)); err != nil {
			return err
		}
		pairs = append(pairs, string(pair))
	}
	w.tagged(tagMap, int64(len(pairs)))
	slices.Sort(pairs)
	for _, pair := range pairs {
		*w = append(*w, pair...)
	}
	return nil
}

func (w *writer) fields(v reflect.Value, depth int) error {
	var own writer
	for field, item := range v.Fields() {
		if field.Type.Size() > 0 && field.Name != "_" {
			if err := own.field(field.Name, item, depth); err != nil {
				return err
			}
		}
	}
	w.tagged(tagStruct)
	w.text(string(own))
	return nil
}
