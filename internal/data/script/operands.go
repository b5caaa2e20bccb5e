package script

import (
	"strconv"

	"github.com/ticktree/ticktree/internal/data/value"
)

// maxText stops a script that doubles a text on every tick before it takes all memory.
const maxText = 16 << 20

func (s site) number(v value.Value) float64 {
	if !v.IsNumber() {
		s.fail("%v is not a number", v)
	}
	return v.Real()
}

func (s site) whole(v value.Value) int64 {
	n, ok := v.Whole()
	if !ok {
		s.fail("%v is not a whole number", v)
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

func (s site) add(x, y value.Value) value.Value {
	if x.Kind() == value.Text && y.Kind() == value.Text {
		return s.join(x.Text(), y.Text())
	}
	return value.OfReal(s.number(x) + s.number(y))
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
