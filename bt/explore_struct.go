package bt

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A search captures a program's struct by reflection if its fields are plain, and otherwise by its own methods.

func (internals) Traits(of *def.Type) hook.Traits {
	t := of.Engine.(*nodeType)
	traits := hook.Traits{Runs: t.preempts, Async: t.async}
	_, marshals := t.prototype.Interface().(marshalable)
	for _, field := range t.others {
		v := field.in(t.prototype.Elem())
		traits.HasState = traits.HasState || !field.shared && !isDependency(v)
		switch {
		case traits.Uncaptured != "":
		case reachesOut(v):
			traits.Uncaptured = "its field " + field.name + " leads outside the tree"
		case !field.shared && !marshals && !isPlain(v.Type()):
			traits.Uncaptured = "its field " + field.name + " needs MarshalBinary and UnmarshalBinary"
		}
	}
	return traits
}

// reachesOut reports whether a prototype's value holds a dependency at any depth.
func reachesOut(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			if reachesOut(field) {
				return true
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			if reachesOut(v.Index(i)) {
				return true
			}
		}
	case reflect.UnsafePointer:
		return !v.IsNil()
	}
	return isDependency(v)
}

// isPlain reports whether a type consists of numbers and texts alone.
func isPlain(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return isPlain(t.Elem())
	default:
		return kind <= reflect.Complex128 || kind == reflect.String
	}
}

func (t *nodeType) isPlain() bool {
	return !slices.ContainsFunc(t.others, func(f otherField) bool { return !f.shared && !isPlain(f.in(t.prototype.Elem()).Type()) })
}

// eachPlain visits the numbers and texts of a plain struct, unexported ones too, in order.
func eachPlain(t *nodeType, own any, number func([]byte), text func(*string)) {
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch at := v.Addr().UnsafePointer(); v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				visit(v.Field(i))
			}
		case reflect.Array:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.String:
			text((*string)(at))
		default:
			number(unsafe.Slice((*byte)(at), v.Type().Size()))
		}
	}
	for _, field := range t.others {
		if !field.shared {
			visit(field.in(reflect.ValueOf(own).Elem()))
		}
	}
}

func (x *explorer) capture(n *node, p *part) []byte {
	if p.plain {
		return capturePlain(n.typ, p.own)
	}
	var data []byte
	var err error
	if p.isProgram {
		data, _, err = n.typ.marshal(p.own)
	} else {
		data, err = p.own.(marshalable).MarshalBinary()
	}
	x.checkCapture(n, err)
	return data
}

func capturePlain(t *nodeType, own any) (data []byte) {
	eachPlain(t, own,
		func(number []byte) { data = append(data, number...) },
		func(text *string) { data = append(binary.AppendUvarint(data, uint64(len(*text))), *text...) })
	return data
}

func restorePlain(t *nodeType, own any, r varints) {
	eachPlain(t, own,
		func(number []byte) { copy(number, r.take(len(number))) },
		func(text *string) { *text = string(r.take(int(r.next()))) })
}

func (x *explorer) restore(n *node, p *part, data []byte) {
	if p.plain {
		restorePlain(n.typ, p.own, data)
		return
	}
	if p.isProgram { // as in Restore, UnmarshalBinary gets a fresh copy
		reflect.ValueOf(p.own).Elem().Set(reflect.ValueOf(n.bound).Elem())
	}
	x.checkCapture(n, p.own.(marshalable).UnmarshalBinary(data))
}

func (x *explorer) checkCapture(n *node, err error) {
	if err != nil {
		x.noteOutsider(n.id, "its state cannot be saved: "+err.Error())
	}
}
