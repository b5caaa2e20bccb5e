package value

import (
	"reflect"
	"sync"
)

var holdsReferences sync.Map // by reflect.Type

// MayChangeUnseen reports whether v holds a pointer, a map or an interface, through which a program can change it with no write.
// A slice does not count, since one that is in an entry must not be changed.
func (v Value) MayChangeUnseen() bool {
	if v.kind != Boxed {
		return false
	}
	t := v.content().Type()
	holds, known := holdsReferences.Load(t)
	if !known {
		holds = hasReference(t, map[reflect.Type]bool{})
		holdsReferences.Store(t, holds)
	}
	return holds.(bool)
}

func hasReference(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Interface:
		return true
	case reflect.Slice, reflect.Array:
		return hasReference(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && hasReference(field.Type, seen) {
				return true
			}
		}
	}
	return false
}
