package tape

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A value is a byte for its form, which is its Kind or spelled, and then its contents.
const spelled = value.Boxed + 1

func (en *entries) encode(to []byte, v value.Value, s *shadow) []byte {
	switch kind := v.Kind(); kind {
	case value.Unset:
		return append(to, byte(kind))
	case value.Text:
		return append(append(to, byte(kind)), v.Text()...)
	case value.Boxed:
		box := v.Box()
		if s.plan == nil || s.plan.box != box.Type() {
			s.plan = planFor(box.Type())
		}
		if !s.plan.copies {
			return append(append(to, byte(spelled)), en.spell(v.Any())...)
		}
		return s.plan.steps.append(order.AppendUint32(append(to, byte(kind)), s.plan.number), box.UnsafePointer())
	default:
		return order.AppendUint64(append(to, byte(kind)), uint64(v.Int()))
	}
}

// Decode returns a copy of what the Data of a Value stands for, and whether that was a number or a text.
//
// A Go value comes back as itself if it consists of numbers, texts, and structs, arrays and slices of those.
// Any other could not be copied, and comes back as what its JSON holds.
func Decode(data []byte) (v any, simple bool) {
	switch contents := data[1:]; value.Kind(data[0]) {
	case value.Int:
		return value.OfInt(int64(order.Uint64(contents))).Any(), true
	case value.Real:
		return math.Float64frombits(order.Uint64(contents)), true
	case value.Bool:
		return order.Uint64(contents) != 0, true
	case value.Text:
		return string(contents), true
	case value.Boxed:
		p := planNumbered(order.Uint32(contents))
		box := reflect.New(p.box.Elem())
		p.steps.fill(box.UnsafePointer(), contents[4:])
		return box.Elem().Interface(), false
	case spelled:
		decoder := json.NewDecoder(bytes.NewReader(contents))
		decoder.UseNumber()
		_ = decoder.Decode(&v) // the Writer was promised JSON
		return v, false
	default:
		return nil, true
	}
}
