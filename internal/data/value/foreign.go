package value

import (
	"cmp"
	"encoding"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// A foreign Type is another program's, known only from a description such as
//
//	main.Mode(int parses spells names=walk,run)
//
// It says what the compiler asks of a type: which literals it takes, and which other types it converts to.
// Its Go is the basic type beneath it, or a stand-in, and it holds no values.
type foreign struct {
	name    string
	elem    *Type    // if it is a slice
	spells  bool     // it has a MarshalText method
	fits    []string // the other types of its model that it can be assigned to
	names   []string // the texts that it parses, if it seems to be an enum
	anyCase bool     // of those
}

// What a foreign type is made of, if not of a basic one.
const (
	opaque      = "opaque"
	anInterface = "interface"
	sliceOf     = "[]"
)

var (
	escapeName   = strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", ",", "%2C")
	standInTypes = map[string]reflect.Type{opaque: reflect.TypeFor[struct{}](), anInterface: reflect.TypeFor[fmt.Stringer]()}
)

// Describe returns the text from which [Described] makes t again. It says how t relates to some other types.
func (t *Type) Describe(others []*Type) string {
	for _, other := range others {
		if elem := other.elem(); elem != nil {
			others = append(slices.Clip(others), elem)
		}
	}
	return t.describe(others, true)
}

// describe goes one level into slices, as conversions do. A slice may hold itself.
func (t *Type) describe(others []*Type, outermost bool) string {
	made := opaque
	switch kind := t.Go.Kind(); {
	case basicType(t.String()) == t.Go:
		made = ""
	case kind == reflect.Slice && outermost:
		made = sliceOf + t.elem().describe(others, false)
	case kind == reflect.Slice:
		made = sliceOf + opaque
	case t.Kind == Unset:
		made = "any"
	case kind == reflect.Interface:
		made = anInterface
	case basicType(kind.String()) != nil:
		made = kind.String()
	}
	if made == "" {
		return strings.Replace(t.String(), AnyType.String(), "any", 1)
	}
	facts := []string{made}
	add := func(holds bool, fact string, items ...string) {
		for i := range items {
			items[i] = escapeName.Replace(items[i])
		}
		if holds {
			facts = append(facts, fact+strings.Join(items, ","))
		}
	}
	var fits []string
	for _, other := range others {
		if other != t && other.Kind != Unset && t.assignableTo(other) && !slices.Contains(fits, other.String()) {
			fits = append(fits, other.String())
		}
	}
	names, anyCase := t.enumNames()
	add(t.unmarshals, "parses")
	add(t.marshals(), "spells")
	add(len(fits) > 0, "fits=", fits...)
	add(len(names) > 0, "names=", names...)
	add(anyCase, "anycase")
	return escapeName.Replace(t.String()) + "(" + strings.Join(facts, " ") + ")"
}

func basicType(name string) reflect.Type {
	for _, basic := range basicTypes {
		if basic.String() == name || basic.cpp == "" && name == "any" {
			return basic.Type
		}
	}
	return nil
}

// enumNames tries small numbers on an integer type that parses text. If a few of them have a text that it
// reads back, those are its names.
func (t *Type) enumNames() (names []string, anyCase bool) {
	const tried, most = 1024, 100
	if t.Kind != Int || !t.unmarshals {
		return nil, false
	}
	for n := max(t.least, -1); n <= min(t.most, tried); n++ {
		if text, ok := t.nameOf(n); ok {
			names = append(names, text)
		}
	}
	if len(names) == 0 || len(names) > most {
		return nil, false
	}
	return names, !slices.ContainsFunc(names, func(name string) bool {
		return !t.reads(strings.ToLower(name), nil) || !t.reads(strings.ToUpper(name), nil)
	})
}

func (t *Type) nameOf(n int64) (text string, ok bool) {
	defer func() { ok = recover() == nil && ok }() // a method may index a table by the number
	v := reflect.New(t.Go)
	v.Elem().Set(reflect.ValueOf(n).Convert(t.Go))
	switch named := v.Interface().(type) {
	case encoding.TextMarshaler:
		spelled, err := named.MarshalText()
		if text = string(spelled); err != nil {
			return "", false
		}
	case fmt.Stringer:
		text = named.String()
	default:
		return "", false
	}
	return text, t.reads(text, &n)
}

// reads reports whether t parses a text, and if want is not nil, as that number.
func (t *Type) reads(text string, want *int64) bool {
	v, err := t.Parse(text, nil)
	return err == nil && (want == nil || v.Int() == *want)
}

// Described reads what Describe wrote. It returns nil if that is damaged.
func Described(text string) *Type { return described(text, true) }

func described(text string, outermost bool) *Type {
	escaped, inner, isForeign := strings.Cut(text, "(")
	if basic := basicType(text); basic != nil {
		return TypeOf(basic)
	} else if text == opaque && !outermost {
		return TypeOf(standInTypes[opaque])
	}
	inner, closed := strings.CutSuffix(inner, ")")
	name, err := url.PathUnescape(escaped)
	if !isForeign || !closed || err != nil {
		return nil
	}
	made, facts, _ := strings.Cut(inner, " ")
	if end := strings.LastIndex(inner, ")"); end >= 0 {
		made, facts = inner[:end+1], inner[end+1:]
	}
	f := &foreign{name: name}
	goType := cmp.Or(basicType(made), standInTypes[made])
	if item, isSlice := strings.CutPrefix(made, sliceOf); isSlice && (outermost || item == opaque) {
		if f.elem = described(item, false); f.elem != nil {
			goType = reflect.SliceOf(f.elem.Go)
		}
	}
	if goType == nil {
		return nil
	}
	t := *TypeOf(goType)
	t.foreign = f
	for fact := range strings.FieldsSeq(facts) {
		if !t.learn(fact) {
			return nil
		}
	}
	return &t
}

func (t *Type) learn(fact string) (ok bool) {
	word, list, _ := strings.Cut(fact, "=")
	items := strings.Split(list, ",")
	for i := range items {
		var err error
		if items[i], err = url.PathUnescape(items[i]); err != nil {
			return false
		}
	}
	switch word {
	case "parses":
		if t.unmarshals = true; t.Kind == Text {
			t.Kind = Boxed
		}
	case "spells":
		t.foreign.spells = true
	case "fits":
		t.foreign.fits = items
	case "names":
		t.foreign.names = items
	case "anycase":
		t.foreign.anyCase = true
	default:
		return false
	}
	return true
}

// parseForeign refuses only what the real type certainly would. It gives the text back in place of a value.
func (t *Type) parseForeign(text string, enums Enums) (Value, error) {
	if !t.unmarshals {
		for i, item := range splitList(text) {
			if _, err := t.elem().Parse(item, enums); err != nil {
				return Value{}, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
	}
	return OfText(text), nil
}

// Doubt is for a literal that a foreign type's own code would parse. It returns the item of the text that the
// type is not known to take, and the names that it is known to take, if it has any.
func (t *Type) Doubt(text string, enums Enums) (item string, names []string, doubted bool) {
	_, isJSON := jsonIn(text)
	switch f := t.foreign; {
	case f == nil:
	case isJSON:
		return text, nil, t.Kind != Text && t.Kind != Unset && !t.isPlain()
	case t.unmarshals:
		_, isEnum := enums[text]
		isName := slices.ContainsFunc(f.names, func(name string) bool { return name == text || f.anyCase && strings.EqualFold(name, text) })
		return text, f.names, !isName && (!isEnum || t.Kind != Int)
	case f.elem != nil:
		for _, item := range splitList(text) {
			if _, names, doubted := f.elem.Doubt(item, enums); doubted {
				return item, names, true
			}
		}
	}
	return "", nil, false
}
