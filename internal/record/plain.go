package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
)

// Plain returns a copy of any Go value as data that JSON can hold: nil, a bool, a string, an int,
// an int64, a finite float64, a json.Number, or a []any or map[string]any of those. Only nil gives nil.
// A part that has no such form, as a channel or a cycle, is given as its type in angle brackets.
func Plain(v any) any {
	const deepest = 4 // of the parts that encoding/json refuses; it ends cycles
	p := plain(v, deepest)
	if p == nil && v != nil {
		return fmt.Sprintf("<nil %T>", v)
	}
	return p
}

func plain(v any, depth int) (p any) {
	defer func() {
		if recover() != nil { // in a method of the user's type
			p = opaque(v)
		}
	}()
	switch v := v.(type) {
	case nil, bool, string, int, int64:
		return v
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
		return v
	case time.Duration:
		return v.String()
	case error:
		return v.Error()
	}
	text, err := json.Marshal(v)
	if stringer, ok := v.(fmt.Stringer); ok && (err != nil || string(text) == "{}") {
		return stringer.String()
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err == nil && decoder.Decode(&p) == nil {
		return p
	}
	if depth == 0 {
		return opaque(v)
	}
	return plainParts(reflect.ValueOf(v), depth-1)
}

// plainParts saves what it can of a value that JSON refuses as a whole, such as a scan with one NaN.
func plainParts(v reflect.Value, depth int) any {
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		return plain(v.Float(), depth)
	case reflect.Complex64, reflect.Complex128:
		return fmt.Sprint(v.Complex())
	case reflect.Pointer:
		return plain(v.Elem().Interface(), depth)
	case reflect.Slice, reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i).Interface(), depth)
		}
		return items
	case reflect.Map:
		fields := map[string]any{}
		for key, item := range v.Seq2() {
			fields[fmt.Sprint(plain(key.Interface(), depth))] = plain(item.Interface(), depth)
		}
		return fields
	case reflect.Struct:
		fields := map[string]any{}
		for field, item := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fields[field.Name] = plain(item.Interface(), depth)
			}
		}
		return fields
	default:
		return opaque(v.Interface())
	}
}

func opaque(v any) string { return fmt.Sprintf("<%T>", v) }

// Same reports whether two plain values are equal. A trace spells a whole real both as 80 and as 80.0.
func Same(a, b any) bool {
	if _, isReal := b.(float64); isReal {
		a, b = b, a
	}
	if x, isReal := a.(float64); isReal {
		switch n := b.(type) {
		case int:
			return x == float64(n)
		case int64:
			return x == float64(n)
		}
	}
	return reflect.DeepEqual(a, b)
}
