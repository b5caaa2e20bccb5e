package saved

import (
	"fmt"
	"math"
	"reflect"
)

// ReadFields sets what calls of [EncodeField] stored. find returns the addressable value that has a name, or an invalid one to drop it.
func ReadFields(data []byte, find func(name string) reflect.Value) (err error) {
	defer blameMethod(&err)
	return readFields(data, find, 0)
}

func readFields(data []byte, find func(string) reflect.Value, depth int) error {
	r := &reader{rest: data}
	for len(r.rest) > 0 {
		name, stored := r.text(), r.text()
		if v := find(name); v.IsValid() {
			if err := readValue(stored, v, depth); err != nil {
				return fmt.Errorf("field %s: %w", name, err)
			}
		}
	}
	return r.err()
}

func readValue(stored string, into reflect.Value, depth int) error {
	r := &reader{rest: []byte(stored)}
	if err := r.value(into, depth); err != nil {
		return err
	}
	return r.err()
}

func (r *reader) err() error {
	if r.damaged || len(r.rest) > 0 {
		return ErrDamaged
	}
	return nil
}

func (r *reader) real() float64 { return math.Float64frombits(uint64(r.number())) }

func (r *reader) value(v reflect.Value, depth int) error {
	if v, depth = open(v), depth+1; depth > maxDepth || r.damaged {
		return ErrDamaged
	}
	switch tag, kind := r.number(), v.Kind(); {
	case tag == tagBinary && has[binaryForm](v.Type()):
		return v.Addr().Interface().(binaryForm).UnmarshalBinary([]byte(r.text()))
	case tag == tagNil && (kind == reflect.Slice || kind == reflect.Map || kind == reflect.Pointer):
		v.SetZero()
	case tag == tagBool && kind == reflect.Bool:
		v.SetBool(r.number() != 0)
	case tag == tagInt && v.CanInt():
		n := r.number()
		if v.SetInt(n); v.Int() != n {
			return fmt.Errorf("%d does not fit a %v", n, v.Type())
		}
	case tag == tagUint && v.CanUint():
		n := uint64(r.number())
		if v.SetUint(n); v.Uint() != n {
			return fmt.Errorf("%d does not fit a %v", n, v.Type())
		}
	case tag == tagReal && v.CanFloat():
		v.SetFloat(r.real())
	case tag == tagComplex && v.CanComplex():
		v.SetComplex(complex(r.real(), r.real()))
	case tag == tagText && kind == reflect.String:
		v.SetString(r.text())
	case tag == tagPointer && kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return r.value(v.Elem(), depth)
	case tag == tagList && (kind == reflect.Slice || kind == reflect.Array):
		return r.list(v, depth)
	case tag == tagMap && kind == reflect.Map:
		return r.pairs(v, depth)
	case tag == tagStruct && kind == reflect.Struct:
		return readFields([]byte(r.text()), func(name string) reflect.Value { return ownField(v, name) }, depth)
	default:
		return fmt.Errorf("it was saved as something else than a %v", v.Type())
	}
	return nil
}

// ownField is FieldByName without the fields of embedded structs, which are stored under those.
func ownField(v reflect.Value, name string) reflect.Value {
	if field, ok := v.Type().FieldByName(name); ok && len(field.Index) == 1 {
		return v.Field(field.Index[0])
	}
	return reflect.Value{}
}

func (r *reader) list(v reflect.Value, depth int) (err error) {
	length := r.length()
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), length, length))
	} else if length != v.Len() {
		return fmt.Errorf("it was saved with %d items, and is a %v", length, v.Type())
	}
	for i := 0; i < length && err == nil; i++ {
		err = r.value(v.Index(i), depth)
	}
	return err
}

func (r *reader) pairs(v reflect.Value, depth int) error {
	v.Set(reflect.MakeMap(v.Type()))
	for range r.length() {
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := r.value(key, depth); err != nil {
			return err
		}
		if err := r.value(item, depth); err != nil {
			return err
		}
		v.SetMapIndex(key, item)
	}
	return nil
}
