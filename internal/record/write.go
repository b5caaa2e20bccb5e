package record

import (
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Write writes the first line of a trace.
func (h Header) Write(w io.Writer) error {
	nodes := h.Nodes
	h.Nodes = []Node{}
	return WriteWithNodes(w, h, nodes, "")
}

// Write writes one line of a trace, in one call to w.
func (t Tick) Write(w io.Writer) error {
	if t.Events == nil {
		t.Events = []Event{}
	}
	t.Given, _ = keepReals(t.Given)
	shared := true
	for i, e := range t.Events {
		if wrote, changed := keepReals(e.Wrote); changed {
			if shared {
				t.Events, shared = slices.Clone(t.Events), false
			}
			t.Events[i].Wrote = wrote
		}
	}
	return writeLine(w, t)
}

// Write writes the last line of a trace.
func (e End) Write(w io.Writer) error { return writeLine(w, e) }

// keepReals spells whole reals as 80.0, in a copy. An entry keeps its kind, so a replay must know it.
func keepReals(entries map[string]any) (kept map[string]any, changed bool) {
	kept = entries
	for key, v := range entries {
		if x, ok := v.(float64); ok && x == math.Trunc(x) && math.Abs(x) < 1e21 {
			if !changed {
				kept, changed = maps.Clone(entries), true
			}
			kept[key] = json.Number(strconv.FormatFloat(x, 'f', 1, 64))
		}
	}
	return kept, changed
}

func writeLine(w io.Writer, line any) error { return newEncoder(w).Encode(line) }

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // guards are full of < and &&
	return encoder
}
