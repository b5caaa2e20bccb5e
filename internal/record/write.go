package record

import (
	"encoding/json"
	"io"
)

// Write writes the first line of a trace.
func (h Header) Write(w io.Writer) error { return writeLine(w, h) }

// Write writes one line of a trace, in one call to w.
func (t Tick) Write(w io.Writer) error {
	if t.Events == nil {
		t.Events = []Event{}
	}
	return writeLine(w, t)
}

func writeLine(w io.Writer, line any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // guards are full of < and &&
	return encoder.Encode(line)
}
