package value

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Enums are the names that a program gives to integers.
type Enums map[string]int64

// ParseBool reads the spellings of a boolean.
func ParseBool(text string) (b, ok bool) {
	switch strings.TrimSpace(text) {
	case "true", "True", "TRUE", "1":
		return true, true
	case "false", "False", "FALSE", "0":
		return false, true
	}
	return false, false
}

// ParseNumber reads a decimal integer, or else a decimal real.
func ParseNumber(text string) (Value, bool) {
	// strconv would also take words such as "inf", and allocate an error for every other word.
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" {
		return Value{}, false
	}
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return OfInt(n), true
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return OfReal(x), err == nil
}

// Guess reads a literal that has no type: an integer, else a real, else text.
func Guess(text string) Value {
	if number, ok := ParseNumber(text); ok {
		return number
	}
	return OfText(text)
}

// Number returns a number as it is, and text as the number, boolean or enum that it spells.
func Number(v Value, enums Enums) (Value, error) {
	if v.IsNumber() {
		return v, nil
	}
	if v.kind == Text {
		text := strings.TrimSpace(v.Text())
		if number, ok := enums.Number(text); ok {
			return number, nil
		}
		if b, ok := ParseBool(text); ok {
			return OfBool(b), nil
		}
	}
	return v, fmt.Errorf("%v is not a number", v)
}

// Number reads text as an enum, or else as a decimal number.
func (enums Enums) Number(text string) (Value, bool) {
	if n, ok := enums[text]; ok {
		return OfInt(n), true
	}
	return ParseNumber(text)
}

func (t *Type) parses() bool {
	if t.Kind != Boxed || t.unmarshals || t.Go == durationType {
		return true
	}
	return t.elem() != nil && t.elem().elem() == nil && t.elem().parses()
}

// Parse reads text as a value of type t.
func (t *Type) Parse(text string, enums Enums) (Value, error) {
	if t.Kind == Text || t.Kind == Unset {
		return OfText(text), nil
	}
	if data, isJSON := jsonIn(text); isJSON {
		// An UnmarshalText may know the prefix itself.
		if v, err := t.parseJSON(text, data); err == nil || !t.unmarshals {
			return v, err
		}
	}
	switch trimmed := strings.TrimSpace(text); {
	case t.foreign != nil && (t.unmarshals || t.elem() != nil && t.parses()):
		return t.parseForeign(text, enums)
	case t.unmarshals:
		return t.unmarshal(text, enums)
	case t.Kind == Bool:
		if b, ok := ParseBool(text); ok {
			return OfBool(b), nil
		}
	case t.IsNumber():
		return t.parseNumber(trimmed, enums)
	case t.Go == durationType:
		if d, err := time.ParseDuration(trimmed); err == nil {
			return Of(d), nil
		}
		return Value{}, fmt.Errorf("%v is not a duration, such as 1.5s or 200ms", OfText(text))
	case t.parses():
		items := splitList(text)
		return t.list(len(items), func(i int) Value { return OfText(items[i]) }, enums)
	default:
		return Value{}, fmt.Errorf("a %v cannot be written as text, for it has no UnmarshalText method; write json: and then JSON", t)
	}
	return Value{}, t.mismatch(OfText(text))
}

func (t *Type) unmarshal(text string, enums Enums) (Value, error) {
	p := reflect.New(t.Go)
	target := p
	if t.Go.Kind() == reflect.Pointer {
		target = reflect.New(t.Go.Elem())
		p.Elem().Set(target)
	}
	err := target.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	if err == nil {
		return ofType(p.Elem(), t), nil
	}
	if n, ok := enums[text]; ok && t.Kind == Int {
		return t.convertNumber(OfInt(n))
	}
	return Value{}, fmt.Errorf("%w: %w", t.mismatch(OfText(text)), err)
}

func (t *Type) parseNumber(text string, enums Enums) (Value, error) {
	if n, ok := enums[text]; ok {
		return t.convertNumber(OfInt(n))
	}
	if t.Kind == Real {
		if x, err := strconv.ParseFloat(text, t.Go.Bits()); err == nil {
			return OfReal(x), nil
		}
		return Value{}, t.mismatch(OfText(text))
	}
	if digits, hex := strings.CutPrefix(strings.ToLower(text), "0x"); hex {
		if n, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return t.Convert(Of(n), enums)
		}
	}
	number, ok := ParseNumber(text)
	if !ok {
		return Value{}, t.mismatch(OfText(text))
	}
	if number.kind == Real && !strings.ContainsAny(text, ".eE") { // too long for an int64, so it was rounded
		n, err := strconv.ParseUint(text, 10, t.Go.Bits())
		if err != nil || !t.unsigned {
			return Value{}, t.outOfRange(OfText(text))
		}
		number = Of(n)
	}
	return t.Convert(number, enums)
}

// splitList splits at semicolons. One at the very end opens no further item.
func splitList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, ";"), ";")
}

// Spell returns the text that t parses to v, if there is one. It differs from v.Spelled for a number
// type with names, since a Value forgets the Go type of a number.
func (t *Type) Spell(v Value) (string, bool) {
	converted, err := t.Convert(v, nil)
	if err != nil {
		return v.Spelled() // the mismatch is the compiler's to report, from the text as from the value
	}
	text, ok := t.spell(converted)
	_, err = t.Parse(text, nil)
	return text, ok && err == nil
}

func (t *Type) spell(v Value) (string, bool) {
	if t.unmarshals && t.IsNumber() && v.IsNumber() {
		if text, ok := box(reflect.ValueOf(v.Any()).Convert(t.Go)).Spelled(); ok {
			return text, true
		}
	}
	return v.Spelled()
}

func spellList(list reflect.Value) (string, bool) {
	element, items := TypeOf(list.Type().Elem()), make([]string, list.Len())
	for i := range items {
		text, ok := element.spell(ofReflected(list.Index(i)))
		if !ok || strings.Contains(text, ";") {
			return "", false
		}
		items[i] = text
	}
	text := strings.Join(items, ";")
	if len(items) > 0 && items[len(items)-1] == "" {
		text += ";"
	}
	if _, isJSON := jsonIn(text); isJSON {
		data, err := json.Marshal(list.Interface())
		return jsonPrefix + string(data), err == nil
	}
	return text, true
}
