package value

import (
	"fmt"
	"reflect"
	"strings"
)

// A List is a view of the items in a slice, an array, or a text such as 1;2;3. Using it allocates nothing.
type List struct {
	items reflect.Value // not valid for a text
	text  string
}

// ListOf takes a text for a list only if it is empty or has a semicolon, since a lone word is most likely a mistake.
func ListOf(v Value) (List, error) {
	switch v.kind {
	case Text:
		if text := v.Text(); text == "" || strings.Contains(text, ";") {
			return List{text: text}, nil
		}
	case Boxed:
		items := v.content()
		if items.Kind() == reflect.Interface && !items.IsNil() {
			items = items.Elem()
		}
		if items.Kind() == reflect.Pointer && !items.IsNil() {
			items = items.Elem()
		}
		if items.Kind() == reflect.Slice || items.Kind() == reflect.Array {
			return List{items: items}, nil
		}
	}
	return List{}, fmt.Errorf("%v is not a list", v)
}

// Type returns the Go type of the slice that [List.CopyTo] makes, or nil for a text.
func (l List) Type() reflect.Type {
	switch {
	case !l.items.IsValid():
		return nil
	case l.items.Kind() == reflect.Slice:
		return l.items.Type()
	}
	return reflect.SliceOf(l.items.Type().Elem())
}

// CopyTo gives e items of its own. It uses the room of the slice that e holds, so nothing else may share that.
func (l List) CopyTo(e *Entry) {
	if !l.items.IsValid() {
		e.Set(OfText(l.text))
		return
	}
	if held := e.Value(); held.kind != Boxed || held.content().Kind() != reflect.Slice || held.content().Type().Elem() != l.items.Type().Elem() {
		e.Set(OfBox(reflect.New(l.Type())))
	}
	own := e.Value().content()
	own.SetLen(0)
	own.Grow(l.items.Len())
	own.SetLen(l.items.Len())
	reflect.Copy(own, l.items)
}

// DropItems empties what [List.CopyTo] wrote, and keeps the room.
func (e *Entry) DropItems() {
	if v := e.Value(); v.kind == Boxed && v.content().Kind() == reflect.Slice {
		v.content().Clear()
		v.content().SetLen(0)
	} else {
		e.Set(Value{})
	}
}

// Has reports whether there is an item at an index.
func (l List) Has(index int) bool {
	if l.items.IsValid() {
		return index < l.items.Len()
	}
	return l.text != "" && index <= strings.Count(strings.TrimSuffix(l.text, ";"), ";")
}

// Store writes an item to e. One in a text is a number if it reads as one, and one that is a nil interface unsets e.
func (l List) Store(index int, e *Entry) {
	if !l.items.IsValid() {
		item, rest := "", l.text
		for range index + 1 {
			item, rest, _ = strings.Cut(rest, ";")
		}
		e.Set(Guess(strings.TrimSpace(item)))
		return
	}
	item := l.items.Index(index)
	if item.Kind() == reflect.Interface {
		item = item.Elem()
	}
	switch {
	case !item.IsValid():
		e.Set(Value{})
	case e.kind == Boxed && e.Value().content().Type() == item.Type() && TypeOf(item.Type()).Kind == Boxed:
		e.Value().content().Set(item)
		e.Writes++
	default:
		e.Set(ofReflected(item))
	}
}
