package bt

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
)

// Version 3's forms of the nodes that copy and compare entries, and the conversions that they use.

type oldSetBlackboard struct{ setBlackboard }

func (s *oldSetBlackboard) tick(e *engine, n *node) Status {
	if s.Value.b.isLiteral() {
		return s.setBlackboard.tick(e, n)
	}
	e.board.entry(s.Key.b.slot).Set(s.Value.b.read(&e.Context).Clone())
	return Success
}

type textSwitcher struct{ switcher }

func (s *textSwitcher) tick(e *engine, n *node) Status {
	variable, hasText := oldText(s.Variable.b.read(&e.Context))
	chosen := slices.IndexFunc(n.ports[1:], func(port *binding) bool {
		text, ok := oldText(port.read(&e.Context))
		return hasText && ok && text == variable
	})
	if chosen < 0 {
		chosen = len(n.kids) - 1
	}
	return tickOnly(e, n, 0, chosen)
}

type oldCheck struct {
	A        In[any]    `port:"value_A" bt:"optional"`
	B        In[any]    `port:"value_B" bt:"optional"`
	Mismatch In[Status] `port:"return_on_mismatch" role:"result" default:"FAILURE" doc:"the result when they differ"`
	kind     value.Kind
}

// prepare converts the literals, so that no tick parses them.
func (k *oldCheck) prepare(*compiler, *node) error {
	for _, port := range []*binding{k.A.b, k.B.b} {
		v, ok := k.convert(port.literal.Value())
		if !ok {
			v = value.Value{}
		}
		port.literal.Set(v)
	}
	return checkResult(k.Mismatch)
}

func (k *oldCheck) convert(v value.Value) (value.Value, bool) {
	switch k.kind {
	case value.Int:
		n, ok := oldInt(v)
		return value.OfInt(n), ok
	case value.Real:
		x, ok := oldReal(v)
		return value.OfReal(x), ok
	case value.Bool:
		b, ok := oldBool(v)
		return value.OfBool(b), ok
	}
	if v.Kind() == value.Text {
		return v, true
	}
	text, ok := oldText(v)
	return value.OfText(text), ok
}

func (k *oldCheck) tick(e *engine, n *node) Status {
	x, hasX := k.convert(k.A.b.read(&e.Context))
	y, hasY := k.convert(k.B.b.read(&e.Context))
	if hasX && hasY && sameValue(x, y) {
		return e.tickChild(n, 0)
	}
	e.reset(n.kids[0])
	s := oldStatus(k.Mismatch.b.read(&e.Context))
	if s < int64(Running) || s > int64(Failure) {
		e.raise(fmt.Errorf("%v: %v is not a result", k.Mismatch.b, k.Mismatch.b.read(&e.Context)))
	}
	return Status(s)
}

// oldStatus returns the number of the status in v, which is FAILURE's if there is none.
func oldStatus(v value.Value) int64 {
	if v.Kind() == value.Int || v.Kind() == value.Bool {
		return v.Int()
	}
	for s := Idle; s < Failure && v.Kind() == value.Text; s++ {
		if v.Text() == s.String() {
			return int64(s)
		}
	}
	return int64(Failure)
}

// oldText spells a value as C++ does.
func oldText(v value.Value) (text string, ok bool) {
	switch v.Kind() {
	case value.Text:
		return v.Text(), true
	case value.Int, value.Bool:
		return strconv.FormatInt(v.Int(), 10), true
	case value.Real:
		return strconv.FormatFloat(v.Real(), 'f', 6, 64), true
	}
	return "", false
}

// cSpaces are what C skips before a number.
const cSpaces = " \t\n\v\f\r"

func fitsOldInt(n int64) bool { return n >= math.MinInt32 && n <= math.MaxInt32 }

// oldInt takes a whole number, or the digits with which a text begins.
func oldInt(v value.Value) (n int64, ok bool) {
	if v.IsNumber() {
		n, ok = v.Whole()
		return n, ok && fitsOldInt(n)
	}
	if v.Kind() != value.Text {
		return 0, false
	}
	text := strings.TrimLeft(v.Text(), cSpaces)
	digits := strings.TrimLeft(text, "+-")
	rest := strings.TrimLeft(digits, "0123456789")
	if rest == digits {
		return 0, false
	}
	n, err := strconv.ParseInt(text[:len(text)-len(rest)], 10, 32)
	return n, err == nil
}

// leadingReal leaves out inf and nan, which match nothing either way.
var leadingReal = regexp.MustCompile(`(?i)^[+-]?(0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)`)

// oldReal takes a number, or the one with which a text begins.
func oldReal(v value.Value) (x float64, ok bool) {
	if v.IsNumber() {
		return v.Real(), true
	}
	if v.Kind() != value.Text {
		return 0, false
	}
	if x, err := strconv.ParseFloat(v.Text(), 64); err == nil {
		return x, true
	}
	text := strings.ToLower(leadingReal.FindString(strings.TrimLeft(v.Text(), cSpaces)))
	if strings.Contains(text, "x") && !strings.Contains(text, "p") {
		text += "p0" // Go needs the exponent
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}

func oldBool(v value.Value) (b, ok bool) {
	if v.Kind() == value.Text {
		b, ok = value.ParseBool(v.Text())
		return b, ok && v.Text() == strings.TrimSpace(v.Text())
	}
	return v.IsNumber() && v.Real() != 0, v.IsNumber()
}
