package saved

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
)

// An Input is something that has come for a durable run, and that its tree has yet to see.
type Input struct {
	Kind InputKind
	At   int64  // when it came, in Unix nanoseconds
	Name string // a StepID, a key or an event
	Data []byte // an [Outcome], or what [EncodeValue] gave
}

// An InputKind says what an Input asks for.
type InputKind byte

// The kinds.
const (
	StepOutcome InputKind = iota
	SetEntry
	SendEvent
	CancelRun
)

// EncodeInputs returns the stored form.
func EncodeInputs(all ...Input) []byte {
	w := begin("in")
	w.number(int64(len(all)))
	for _, input := range all {
		w.number(int64(input.Kind))
		w.number(input.At)
		w.text(input.Name)
		w.text(string(input.Data))
	}
	return w.seal()
}

// DecodeInputs reads that form.
func DecodeInputs(data []byte) (all []Input, err error) {
	r, _, err := unseal(data, "in", "a run's inputs")
	if err != nil {
		return nil, err
	}
	for range r.length() {
		all = append(all, Input{InputKind(r.number()), r.number(), r.text(), []byte(r.text())})
	}
	return all, r.err()
}

// EncodeValue stores a value for a tree that is not at hand. Needs names the type that the tree must know, if any.
func EncodeValue(v any) (data []byte, needs string, err error) {
	var entry value.Entry
	entry.Set(value.Of(v))
	own := map[string]*value.Type{}
	if entry.Kind() == value.Boxed {
		t := entry.Value().Box().Type().Elem()
		own[t.String()] = value.TypeOf(t)
	}
	record, err := EncodeEntry(&entry, own)
	var w writer
	w.entries([]Entry{record})
	return w, record.typeName, err
}

// DecodeValue reads what EncodeValue stored.
func DecodeValue(data []byte, portTypes map[string]*value.Type) (value.Value, error) {
	r := &reader{rest: data}
	records := r.entries()
	if r.err() != nil || len(records) != 1 {
		return value.Value{}, ErrDamaged
	}
	var entry value.Entry
	err := records[0].Decode(&entry, portTypes)
	return entry.Value(), err
}

// TypeNames lists the types that a tree can read by its ports, for [CheckType].
func TypeNames(portTypes map[string]*value.Type) (names []string) {
	for name, t := range portTypes {
		if names = append(names, name); t.Go.Kind() == reflect.Slice || t.Go.Kind() == reflect.Array {
			names = append(names, t.Go.Elem().String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CheckType says whether a tree that is not at hand could read a value of a type, which may be "".
func CheckType(name string, known []string) error {
	for item := name; item != "" && commonTypes[item] == nil && !slices.Contains(known, item); {
		if !strings.HasPrefix(item, "[") {
			return fmt.Errorf("it is a %s, and no port of the tree has that type to restore it by", name)
		}
		_, item, _ = strings.Cut(item, "]")
	}
	return nil
}
