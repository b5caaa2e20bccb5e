package value

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// jsonPrefix begins a literal that is written as JSON, as in BehaviorTree.CPP.
const jsonPrefix = "json:"

func jsonIn(text string) (data string, isJSON bool) {
	return strings.CutPrefix(strings.TrimSpace(text), jsonPrefix)
}

// IsJSON reports whether a literal is written as JSON.
func IsJSON(text string) bool {
	_, isJSON := jsonIn(text)
	return isJSON
}

// parseJSON reads the data in a text. For a foreign type it gives the text back, as parseForeign does.
func (t *Type) parseJSON(text, data string) (Value, error) {
	into := reflect.New(t.Go)
	if !t.isPlain() {
		into = reflect.ValueOf(new(json.RawMessage)) // it may have an UnmarshalJSON, so only the syntax is known
	}
	if err := json.Unmarshal([]byte(data), into.Interface()); err != nil {
		return Value{}, fmt.Errorf("%w: %w", t.mismatch(OfText(text)), err)
	}
	if t.foreign != nil {
		return OfText(text), nil
	}
	return ofType(into.Elem(), t), nil
}

// isPlain reports whether t.Go is the real type, which of the foreign ones holds for an unnamed slice of a basic type.
func (t *Type) isPlain() bool {
	return t.foreign == nil || t.foreign.name == t.Go.String() && t.elem() != nil
}
