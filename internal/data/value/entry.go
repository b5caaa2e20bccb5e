package value

import (
	"fmt"
	"math"
)

// An Entry is one blackboard cell of one instance. It repeats Value's fields so that the write
// count fits in their padding.
type Entry struct {
	ref    any
	bits   uint64
	kind   Kind
	Writes uint32
}

// A Board is an instance's entries, by slot index.
type Board struct{ Entries []Entry }

// A Slot is what a compiled tree knows of an entry.
type Slot struct {
	Index   int32
	Scope   int32
	Key     string
	Type    *Type // what writes of text and numbers are converted to; nil if the ports leave it open
	HasPort bool  // a port declares the entry, so a script's = may write it while it is unset
	Initial Value
}

// Kind says what e holds.
func (e *Entry) Kind() Kind { return e.kind }

// Value returns what e holds. A box is valid until the next write.
func (e *Entry) Value() Value { return Value{e.ref, e.bits, e.kind} }

// Real returns what an entry of kind Real holds.
func (e *Entry) Real() float64 { return math.Float64frombits(e.bits) }

// Int returns what an entry of kind Int or Bool holds.
func (e *Entry) Int() int64 { return int64(e.bits) }

// SetReal writes a real to an entry that holds a number.
func (e *Entry) SetReal(x float64) {
	e.bits, e.kind = math.Float64bits(x), Real
	e.Writes++
}

// Set writes v as it is, and takes its box. An unset v empties the entry, which is no write.
func (e *Entry) Set(v Value) {
	e.ref, e.bits, e.kind = v.ref, v.bits, v.kind
	if v.kind != Unset {
		e.Writes++
	}
}

// SetCopy is Set with a copy of v's box, for which it uses its own if that has the type.
func (e *Entry) SetCopy(v Value) {
	if own := e.Value(); v.kind == Boxed && own.kind == Boxed && own.Box().Type() == v.Box().Type() {
		own.content().Set(v.content())
		e.Writes++
		return
	}
	e.Set(v.Clone())
}

// Assign writes v as a script does: the entry keeps its ports' type, or else the kind that it holds.
func (s *Slot) Assign(e *Entry, v Value, enums Enums) (err error) {
	switch {
	case s.Type != nil && s.Type.Kind == Real:
		v, err = realType.Convert(v, enums)
	case s.Type != nil:
		v, err = s.Type.Convert(v, enums)
	case e.kind == Text && v.kind != Text:
		err = fmt.Errorf("it holds text, and %v is not text", v)
	case e.Value().IsNumber():
		v, err = keepKind(e.kind, v, enums)
	case e.kind == Boxed && v.kind != Boxed:
		v, err = TypeOf(e.Value().content().Type()).Convert(v, enums)
	}
	if err != nil {
		return fmt.Errorf("cannot write entry %q: %w", s.Key, err)
	}
	e.Set(v.Clone())
	return nil
}

// keepKind gives v the kind of number that an entry holds, unless that would lose something.
func keepKind(kind Kind, v Value, enums Enums) (Value, error) {
	v, err := Number(v, enums)
	if err != nil {
		return v, err
	}
	n, whole := v.Whole()
	switch {
	case whole && kind == Bool && (n == 0 || n == 1):
		return OfBool(n == 1), nil
	case whole && (kind != Real || !isExactReal(n)):
		return OfInt(n), nil
	}
	return OfReal(v.Real()), nil
}

// An UnsetError is a read of an entry that has no value.
type UnsetError struct {
	Key  string
	Port string // "" if a script read it
}

func (e *UnsetError) Error() string {
	if e.Port == "" {
		return fmt.Sprintf("entry %q is not set", e.Key)
	}
	return fmt.Sprintf("port %q reads entry %q, which is not set", e.Port, e.Key)
}

func isExactReal(n int64) bool {
	back, fits := OfReal(float64(n)).Whole()
	return fits && back == n
}
