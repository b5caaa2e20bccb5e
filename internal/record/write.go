package record

import (
	"encoding/json"
	"io"
)

// Write writes the first line of a trace.
func (h Header) Write(w io.Writer) error {
	nodes := h.Nodes
	h.Nodes = []Node{}
	return WriteWithNodes(w, h, nodes, "")
}

// Write writes one line of a trace, in one call to w.
func (t Tick) Write(w io.Writer) error {
	e := tickEncoders.Get().(*tickEncoder)
	defer tickEncoders.Put(e)
	if e.tick(&t); e.err != nil {
		return e.err
	}
	_, err := w.Write(e.text)
	return err
}

// Write writes the last line of a trace.
func (e End) Write(w io.Writer) error { return writeLine(w, e) }

func writeLine(w io.Writer, line any) error { return newEncoder(w).Encode(line) }

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // guards are full of < and &&
	return encoder
}
