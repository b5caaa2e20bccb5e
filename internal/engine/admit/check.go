package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Board gives what an entry holds.
type Board func(outline.Entry) value.Value

// Value returns what to write to an entry for a value that came from JSON, or why it must not be written.
// An entry that holds a number or a Go value keeps that kind, unless its ports take the other.
func (r *Rules) Value(e outline.Entry, given any, board Board) (v value.Value, err error) {
	defer func() {
		if thrown := recover(); thrown != nil { // in a method of the program's type
			err = fmt.Errorf("reading the value panicked: %v", thrown)
		}
		if err != nil {
			err = fmt.Errorf("%s was not set: %w", r.Name(e), err)
		}
	}()
	var first error
	for _, read := range r.readings(e, given, board(e)) {
		if v, err = read(); err == nil {
			err = r.check(e, v, board, map[outline.Entry]bool{})
		}
		if err == nil {
			return v, nil
		}
		first = cmp.Or(first, err)
	}
	return v, first
}

// check holds a value to the readers of an entry, and of the entries that it would be copied to.
func (r *Rules) check(e outline.Entry, v value.Value, board Board, seen map[outline.Entry]bool) error {
	if seen[e] {
		return nil
	}
	seen[e] = true
	for _, reader := range r.readers[e] {
		if err := r.checkPort(reader, v, board); err != nil {
			return fmt.Errorf("port %q of %s could not use it: %w", reader.port.Name, r.outline.Path(reader.node), err)
		}
	}
	for _, u := range r.scripts[e] {
		if err := r.checkScript(u, e, v, board); err != nil {
			return fmt.Errorf("a script of %s could not use it: %w", r.outline.Path(u.node), err)
		}
	}
	if v.Kind() == value.Unset {
		return nil // which is never copied
	}
	for _, to := range r.copies[e] {
		var copied value.Entry
		if held := board(to); held.IsNumber() {
			copied.Set(held)
		}
		err := r.slot(to).Assign(&copied, v, r.enums)
		if err == nil {
			err = r.check(to, copied.Value(), board, seen)
		}
		if err != nil {
			return fmt.Errorf("it would be copied to %s, and %w", r.Name(to), err)
		}
	}
	return nil
}

func (r *Rules) slot(e outline.Entry) *value.Slot { return cmp.Or(r.slots[e], &value.Slot{Key: e.Key}) }

func (r *Rules) checkPort(reader reader, v value.Value, board Board) (err error) {
	port := reader.port
	if port.Role == spec.Picks && r.outline.Nodes[reader.node].Use().Text(spec.Otherwise) != "" {
		return nil
	}
	if v.Kind() == value.Unset {
		return errors.New("it reads the entry, which must not be unset")
	}
	if port.Go != nil {
		if v, err = port.Go.Convert(v, r.enums); err != nil {
			return err
		}
	}
	switch children := len(r.outline.Nodes[reader.node].Children); {
	case (port.Role == spec.Successes || port.Role == spec.Failures) && v.Int() > int64(children):
		return fmt.Errorf("there are only %d children", children)
	case port.Role == spec.Result && v.Kind() == value.Int && v.Int() == int64(spec.Idle):
		return fmt.Errorf("%v is not a result", spec.Idle)
	case port.Role == spec.Picks:
		return r.checkChildName(reader.node, v)
	case port.Role == spec.Items && r.outline.Nodes[reader.node].Impl.Flow == spec.Through:
		_, err = value.ListOf(v)
		return err
	case port.Role == spec.Margin && !(v.Real() >= 0):
		return errors.New("a margin must be 0 or more")
	case port.IsScript():
		return r.checkCode(reader, v.Text(), board)
	}
	return nil
}

func (r *Rules) checkChildName(node int32, v value.Value) error {
	text, _ := v.Spelled()
	number, isNumber := r.enums.Number(text)
	children := r.outline.ChildNames(node)
	for _, child := range children {
		if other, ok := r.enums.Number(child.Name); child.Name == text || ok && isNumber && script.Equal(number, other) {
			return nil
		}
	}
	return fmt.Errorf("no child is called %v%s", v, outline.SuggestChild(text, children))
}

// checkCode is for a script that an entry holds.
func (r *Rules) checkCode(reader reader, code string, board Board) error {
	parsed, err := script.Parse(code)
	if err != nil {
		return err
	}
	s := r.newScratch(&use{parsed, reader.node, reader.port.Role == spec.Test}, board)
	compile := parsed.Compile
	if s.isTest {
		compile = parsed.CompileTest
	}
	program, err := compile(s.names)
	if err == nil {
		_, err = program.Try(&value.Board{Entries: s.entries})
	}
	return err
}

// checkScript refuses a value only if the script fails whatever its other entries, those that are unset, will hold.
func (r *Rules) checkScript(u *use, e outline.Entry, v value.Value, board Board) (first error) {
	for _, unknown := range []value.Value{value.OfInt(1), value.OfText("1")} {
		s := r.newScratch(u, func(other outline.Entry) value.Value {
			switch {
			case other == e:
				return v
			case r.looksInside(u, other): // its fields cannot be guessed
				return board(other)
			}
			return r.likely(other, board(other), unknown)
		})
		err := u.Trial(u.isTest, s.names, s.slots[e], s.entries)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

func (r *Rules) looksInside(u *use, e outline.Entry) bool {
	return slices.ContainsFunc(u.Uses(), func(name script.Use) bool { return name.Inside && r.resolve(u.node, name.Name) == e })
}

// likely returns what an entry holds, or else something of the kind that it will.
func (r *Rules) likely(e outline.Entry, held, unknown value.Value) value.Value {
	kind := r.written[e]
	if t := r.slot(e).Type; t != nil {
		kind = t.Kind
	}
	switch {
	case held.Kind() != value.Unset:
		return held
	case kind == value.Text:
		return value.OfText("1")
	case kind == value.Unset || kind == value.Boxed:
		return unknown
	}
	return value.OfInt(1)
}

// A scratch is a blackboard that has only the entries of one script.
type scratch struct {
	*use
	names   script.Names
	slots   map[outline.Entry]*value.Slot
	entries []value.Entry
}

func (r *Rules) newScratch(u *use, board Board) scratch {
	s := scratch{use: u, slots: map[outline.Entry]*value.Slot{}}
	for _, name := range u.Uses() {
		if e := r.resolve(u.node, name.Name); s.slots[e] == nil {
			slot, entry := *r.slot(e), value.Entry{}
			entry.Set(board(e))
			slot.Index = int32(len(s.entries))
			s.slots[e], s.entries = &slot, append(s.entries, entry)
		}
	}
	s.names = script.Names{Enums: r.enums, Slot: func(key string) *value.Slot { return s.slots[r.resolve(u.node, key)] }}
	return s
}
