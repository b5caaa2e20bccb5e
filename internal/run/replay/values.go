package replay

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/term"
)

// sameInput compares two plain values. It forgives only what the lost Go types explain: a port would have
// turned text into a number, or a number into a boolean.
func sameInput(a, b any) bool {
	_, isText := a.(string)
	_, alsoText := b.(string)
	if m, n := number(a), number(b); m != nil && n != nil && (!isText || !alsoText) {
		return m.Cmp(n) == 0
	}
	return spell(a) == spell(b)
}

// sameEntry compares what a program's entry held with what a replay leaves in it. The program's types may have
// rounded a real, or parsed a text into a compound value.
func sameEntry(was, now any) bool {
	_, isReal := was.(float64)
	_, alsoReal := now.(float64)
	if m, n := number(was), number(now); m != nil && n != nil && (isReal || alsoReal) {
		x, _ := m.Float64()
		y, _ := n.Float64()
		return script.Near(x, y)
	}
	switch was.(type) {
	case []any, map[string]any:
		if _, isText := now.(string); isText {
			return true
		}
	}
	return sameInput(was, now)
}

// number returns the exact number that a value is or spells, or nil.
func number(v any) *big.Float {
	text := fmt.Sprint(v)
	if on, isBool := value.ParseBool(text); isBool {
		text = map[bool]string{false: "0", true: "1"}[on]
	}
	n, isNumber := value.ParseNumber(text)
	switch {
	case !isNumber:
		return nil
	case n.Kind() == value.Int:
		return new(big.Float).SetInt64(n.Int())
	}
	return big.NewFloat(n.Real())
}

// engineValue turns back the reals that JSON holds as text.
func engineValue(v any) any {
	if v == "+Inf" || v == "-Inf" || v == "NaN" {
		v, _ = strconv.ParseFloat(fmt.Sprint(v), 64)
	}
	return v
}

func spell(v any) string {
	text, err := json.Marshal(v)
	if v == nil || err != nil {
		return "unset"
	}
	return string(text)
}

func show(v any) string {
	const widest = 80
	return term.Truncate(spell(v), widest)
}
