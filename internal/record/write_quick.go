package record

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A tickEncoder spells a tick just as encoding/json does, without reflection. It leaves the rarer values to that package.
type tickEncoder struct {
	text []byte
	err  error
}

var tickEncoders = sync.Pool{New: func() any { return new(tickEncoder) }}

func (e *tickEncoder) tick(t *Tick) {
	e.text, e.err = e.text[:0], nil
	e.add(`{"tick":`).count(t.Number)
	e.add(`,"time":`).real(t.Time)
	e.add(`,"status":`).quote(t.Status.String())
	e.add(`,"events":[`)
	for i := range t.Events {
		if i > 0 {
			e.add(",")
		}
		e.event(&t.Events[i])
	}
	e.add("]")
	e.entries(`,"set":`, t.Set, false)
	if len(t.Faults) > 0 {
		e.add(`,"faults":`).other(t.Faults)
	}
	if len(t.Draws) > 0 {
		e.add(`,"draws":`).other(t.Draws)
	}
	if t.CleanupsOnly {
		e.add(`,"cleanups_only":true`)
	}
	e.entries(`,"given":`, t.Given, true)
	if t.Before != 0 {
		e.add(`,"before":`).count(t.Before)
	}
	if len(t.Late) > 0 {
		e.add(`,"late":`).other(t.Late)
	}
	e.entries(`,"early":`, t.Early, true)
	if t.Reset {
		e.add(`,"reset":true`)
	}
	if t.Lost != 0 {
		e.add(`,"lost":`).count(t.Lost)
	}
	e.seconds(`,"took":`, t.Took)
	e.seconds(`,"overran":`, t.Overran)
	e.seconds(`,"lag":`, t.Lag)
	e.add("}\n")
}

func (e *tickEncoder) event(event *Event) {
	e.add(`{"uid":`).count(event.UID)
	e.add(`,"event":`).quote(event.Kind)
	if event.Status != 0 {
		e.add(`,"status":`).quote(event.Status.String())
	}
	if event.Guard != "" {
		e.add(`,"guard":`).quote(event.Guard)
	}
	if event.Reason != "" {
		e.add(`,"reason":`).quote(event.Reason)
	}
	e.entries(`,"values":`, event.Values, false)
	e.entries(`,"wrote":`, event.Wrote, true)
	e.seconds(`,"took":`, event.Took)
	e.add("}")
}

// entries may spell whole reals as 80.0. An entry keeps its kind, so a replay must know it.
func (e *tickEncoder) entries(field string, entries map[string]any, keepsReals bool) {
	if len(entries) == 0 {
		return
	}
	keys := make([]string, 0, 8)
	for key := range entries {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	e.add(field)
	separator := "{"
	for _, key := range keys {
		e.add(separator).quote(key)
		e.add(":").value(entries[key], keepsReals)
		separator = ","
	}
	e.add("}")
}

func (e *tickEncoder) value(v any, keepsReals bool) {
	switch x := v.(type) {
	case int:
		e.count(x)
	case bool:
		e.text = strconv.AppendBool(e.text, x)
	case string:
		e.quote(x)
	case float64:
		if keepsReals && x == math.Trunc(x) && math.Abs(x) < 1e21 {
			e.text = strconv.AppendFloat(e.text, x, 'f', 1, 64)
		} else {
			e.real(x)
		}
	default:
		e.other(v)
	}
}

func (e *tickEncoder) seconds(field string, x float64) {
	if x != 0 {
		e.add(field).real(x)
	}
}

func (e *tickEncoder) real(x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		e.other(x)
		return
	}
	e.text = jsontext.AppendFloat(e.text, x, 64)
}

func (e *tickEncoder) quote(text string) {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			e.other(text)
			return
		}
	}
	e.add(`"`).add(text).add(`"`)
}

func (e *tickEncoder) count(n int) { e.text = strconv.AppendInt(e.text, int64(n), 10) }

func (e *tickEncoder) other(v any) {
	out := bytes.NewBuffer(e.text)
	if err := writeLine(out, v); err != nil {
		e.err = err
	}
	e.text = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func (e *tickEncoder) add(text string) *tickEncoder {
	e.text = append(e.text, text...)
	return e
}
