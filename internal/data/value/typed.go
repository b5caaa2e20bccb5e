package value

import (
	"math"
	"unsafe"
)

// The functions here move a T in and out of an Entry without allocating. Each t must be the Type
// of T: it is what makes their pointer casts sound, and it covers named types, which a type switch
// would miss.

// LoadWord returns what e holds if that needs no conversion at all. It is small enough to inline.
func LoadWord[T any](e *Entry, t *Type) (v T, ok bool) {
	if e.kind == t.word {
		return *(*T)(unsafe.Pointer(&e.bits)), true
	}
	return v, false
}

// StoreWord overwrites a number of the same kind as v. It is small enough to inline.
func StoreWord[T any](e *Entry, t *Type, v T) bool {
	if e.kind == t.word {
		*(*T)(unsafe.Pointer(&e.bits)) = v
		e.Writes++
		return true
	}
	return false
}

// Load converts v, which is set, to a T.
func Load[T any](v Value, t *Type, enums Enums) (out T, err error) {
	if box, ok := v.ref.(*T); ok && v.kind == Boxed {
		return *box, nil
	}
	if v, err = t.Convert(v, enums); err != nil {
		return out, err
	}
	p := unsafe.Pointer(&out)
	switch size := unsafe.Sizeof(out); {
	case t.Kind == Unset:
		*(*any)(p) = v.Any()
	case v.kind == Boxed && t.Kind == Int:
		*(*uint64)(p) = v.content().Uint()
	case v.kind == Boxed:
		out = *v.ref.(*T)
	case t.Kind == Text:
		*(*string)(p) = v.Text()
	case t.Kind == Real && size == 4:
		*(*float32)(p) = float32(v.Real())
	case size == 1:
		*(*uint8)(p) = uint8(v.bits)
	case size == 2:
		*(*uint16)(p) = uint16(v.bits)
	case size == 4:
		*(*uint32)(p) = uint32(v.bits)
	default:
		*(*uint64)(p) = v.bits
	}
	return out, nil
}

// hugeType stores the unsigned numbers that no Int holds.
var hugeType = &Type{Kind: Boxed}

// Store writes v to e.
func Store[T any](e *Entry, t *Type, v T) {
	p := unsafe.Pointer(&v)
	switch size := unsafe.Sizeof(v); {
	case t.Kind == Unset:
		e.Set(Of(*(*any)(p)))
	case t.Kind == Boxed:
		box, ok := e.ref.(*T)
		if !ok || e.kind != Boxed {
			box = new(T)
		}
		*box = v
		e.Set(Value{kind: Boxed, ref: box})
	case t.Kind == Text:
		e.Set(OfText(*(*string)(p)))
	case t.Kind == Bool:
		e.Set(OfBool(*(*bool)(p)))
	case t.Kind == Real && size == 4:
		e.Set(OfReal(float64(*(*float32)(p))))
	case t.Kind == Real:
		e.Set(OfReal(*(*float64)(p)))
	case t.unsigned && size == 8 && *(*uint64)(p) > math.MaxInt64:
		Store(e, hugeType, *(*uint64)(p))
	default:
		e.Set(integerAt(p, size, t.unsigned))
	}
}

func integerAt(p unsafe.Pointer, size uintptr, unsigned bool) Value {
	var n uint64
	switch size {
	case 1:
		n = uint64(*(*uint8)(p))
	case 2:
		n = uint64(*(*uint16)(p))
	case 4:
		n = uint64(*(*uint32)(p))
	default:
		n = *(*uint64)(p)
	}
	if !unsigned {
		spare := 64 - 8*size
		return OfInt(int64(n<<spare) >> spare)
	}
	return OfInt(int64(n))
}
