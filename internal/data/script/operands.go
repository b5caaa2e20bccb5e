package script

import (
	"fmt"
	"strconv"

	"github.com/ticktree/ticktree/internal/data/value"
)

// maxText stops a script that doubles a text on every tick before it takes all memory.
const maxText = 16 << 20

// HeldAsText is the error of text that looks like the number that was wanted.
type HeldAsText struct {
	Text string
	Slot *value.Slot // nil if it was not read from an entry
}

func (h *HeldAsText) Error() string {
	if h.Slot == nil {
		return fmt.Sprintf("%v is text, not a number", value.OfText(h.Text))
	}
	return fmt.Sprintf("entry %q holds %v as text, not as a number", h.Slot.Key, value.OfText(h.Text))
}

// heldAsText returns nil unless v is text that spells a number.
func heldAsText(v value.Value, from *value.Slot) error {
	if _, err := value.Number(v, nil); err != nil || v.Kind() != value.Text {
		return nil
	}
	return &HeldAsText{v.Text(), from}
}

func (s site) refuse(v value.Value, from *value.Slot, wanted string) {
	if held := heldAsText(v, from); held != nil {
		s.fail("%w", held)
	}
	s.fail("%v is not %s", v, wanted)
}

// number is given the entry that v is from, or nil.
func (s site) number(v value.Value, from *value.Slot) float64 {
	if !v.IsNumber() {
		s.refuse(v, from, "a number")
	}
	return v.Real()
}

func (s site) whole(v value.Value, from *value.Slot) int64 {
	n, ok := v.Whole()
	if !ok {
		s.refuse(v, from, "a whole number")
	}
	return n
}

func (s site) boolean(v value.Value) bool {
	if v.IsNumber() {
		return v.Real() != 0
	}
	if v.Kind() == value.Text {
		if b, ok := value.ParseBool(v.Text()); ok {
			return b
		}
	}
	s.fail("%v is not true or false", v)
	return false
}

func (s site) add(x, y value.Value, xFrom, yFrom *value.Slot) value.Value {
	if x.Kind() == value.Text && y.Kind() == value.Text {
		return s.join(x.Text(), y.Text())
	}
	return value.OfReal(s.number(x, xFrom) + s.number(y, yFrom))
}

func (s site) join(x, y string) value.Value {
	if len(x)+len(y) > maxText {
		s.fail("the text would be longer than the limit of %d MiB", maxText>>20)
	}
	return value.OfText(x + y)
}

// printed is what .. makes of a value.
func (s site) printed(v value.Value) string {
	switch v.Kind() {
	case value.Real:
		text := strconv.FormatFloat(v.Real(), 'f', 6, 64)
		if word, special := specialReals[text]; special {
			return word
		}
		return text
	case value.Bool:
		return strconv.FormatInt(v.Int(), 10)
	}
	text, ok := v.Spelled()
	if !ok {
		s.fail("%v has no text", v)
	}
	return text
}

// specialReals are spelled as in BehaviorTree.CPP.
var specialReals = map[string]string{"+Inf": "inf", "-Inf": "-inf", "NaN": "nan"}
