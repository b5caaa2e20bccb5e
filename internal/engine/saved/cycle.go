package saved

import "reflect"

// A reference is what a pointer, a map or a slice refers to.
type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// hasCycle reports whether exported fields lead from a part of v back to that part.
// open holds each reference that has been met, and whether the walk is still below it.
func hasCycle(v reflect.Value, open map[reference]bool) bool {
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice {
		ref := reference{typ: v.Type(), address: v.Pointer()}
		if kind == reflect.Slice {
			ref.length = v.Len()
		}
		if isOpen, met := open[ref]; met || v.IsNil() {
			return isOpen
		}
		open[ref] = true
		defer func() { open[ref] = false }()
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return hasCycle(v.Elem(), open)
	case reflect.Struct:
		return !all(v.NumField(), func(i int) bool { return !v.Type().Field(i).IsExported() || !hasCycle(v.Field(i), open) })
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			if hasCycle(item, open) {
				return true
			}
		}
	}
	return false
}
