package tape

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A plan copies the values of one Go type to bytes and back, unexported fields too.
type plan struct {
	box    reflect.Type // a pointer to it
	number uint32
	copies bool // false if a value may hold a pointer, a map or the like
	steps  steps
}

type steps []step

// A step is one stretch of a value: bytes that hold no pointer, a text, or a slice.
type step struct {
	offset, size uintptr      // the size is 0 for a text, and an element's for a slice
	slice        reflect.Type // nil unless it is one
	elements     steps
}

// The plans of the process, which a tape refers to by number.
var plans = struct {
	sync.Mutex
	all    []*plan
	byType map[reflect.Type]*plan
}{byType: map[reflect.Type]*plan{}}

func planFor(box reflect.Type) *plan {
	plans.Lock()
	defer plans.Unlock()
	p := plans.byType[box]
	if p == nil {
		p = &plan{box: box, number: uint32(len(plans.all))}
		p.copies = p.steps.add(box.Elem(), 0, nil)
		plans.all, plans.byType[box] = append(plans.all, p), p
	}
	return p
}

func planNumbered(n uint32) *plan {
	plans.Lock()
	defer plans.Unlock()
	return plans.all[n]
}

// add appends the steps for a type at an offset, if there are any that copy it.
func (all *steps) add(t reflect.Type, offset uintptr, within []reflect.Type) bool {
	switch kind := t.Kind(); {
	case t.Size() == 0:
	case kind <= reflect.Complex128:
		all.addBytes(offset, t.Size())
	case kind == reflect.String:
		*all = append(*all, step{offset: offset})
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if !all.add(field.Type, offset+field.Offset, within) {
				return false
			}
		}
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			if !all.add(t.Elem(), offset+i*t.Elem().Size(), within) {
				return false
			}
		}
	case kind == reflect.Slice && !slices.Contains(within, t): // one that can hold itself may have no end
		s := step{offset: offset, size: t.Elem().Size(), slice: t}
		if !s.elements.add(t.Elem(), 0, append(within, t)) {
			return false
		}
		*all = append(*all, s)
	default:
		return false
	}
	return true
}

func (all *steps) addBytes(offset, size uintptr) {
	if last := len(*all) - 1; last >= 0 && (*all)[last].isBytes() && (*all)[last].offset+(*all)[last].size == offset {
		(*all)[last].size += size
	} else {
		*all = append(*all, step{offset: offset, size: size})
	}
}

func (s *step) isBytes() bool { return s.slice == nil && s.size > 0 }

// isSolid reports whether a slice's elements can be copied all at once.
func (s *step) isSolid() bool {
	return len(s.elements) == 0 || len(s.elements) == 1 && s.elements[0].isBytes() && s.elements[0].size == s.size
}

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func (all steps) append(to []byte, value unsafe.Pointer) []byte {
	for i := range all {
		switch s, at := &all[i], unsafe.Add(value, all[i].offset); {
		case s.isBytes():
			to = append(to, bytesAt(at, s.size)...)
		case s.slice == nil:
			text := *(*string)(at)
			to = append(binary.AppendUvarint(to, uint64(len(text))), text...)
		default:
			to = s.appendSlice(to, *(*[]struct{})(at))
		}
	}
	return to
}

// appendSlice writes the length plus one, or 0 for nil. It is given only the slice's header.
func (s *step) appendSlice(to []byte, header []struct{}) []byte {
	if header == nil {
		return append(to, 0)
	}
	first, length := unsafe.Pointer(unsafe.SliceData(header)), uintptr(len(header))
	if to = binary.AppendUvarint(to, uint64(length)+1); s.isSolid() {
		return append(to, bytesAt(first, length*s.size)...)
	}
	for i := range length {
		to = s.elements.append(to, unsafe.Add(first, i*s.size))
	}
	return to
}

// fill sets a zero value from what append wrote, and returns the bytes after that.
func (all steps) fill(value unsafe.Pointer, data []byte) []byte {
	for i := range all {
		switch s, at := &all[i], unsafe.Add(value, all[i].offset); {
		case s.isBytes():
			data = data[copy(bytesAt(at, s.size), data):]
		case s.slice == nil:
			var text []byte
			text, data = cutSized(data)
			*(*string)(at) = string(text)
		default:
			data = s.fillSlice(at, data)
		}
	}
	return data
}

func (s *step) fillSlice(at unsafe.Pointer, data []byte) []byte {
	n, width := binary.Uvarint(data)
	if data = data[width:]; n == 0 {
		return data
	}
	length := uintptr(n - 1)
	slice := reflect.MakeSlice(s.slice, int(length), int(length))
	if reflect.NewAt(s.slice, at).Elem().Set(slice); s.isSolid() {
		return data[copy(bytesAt(slice.UnsafePointer(), length*s.size), data):]
	}
	for i := range length {
		data = s.elements.fill(unsafe.Add(slice.UnsafePointer(), i*s.size), data)
	}
	return data
}
