package record

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A headerDecoder reads the first line of a trace a node at a time, and never holds all of its text.
type headerDecoder struct {
	line   *headerLine
	json   *json.Decoder
	paths  outline.PathSharer
	nodes  []Node
	misfit error // the first value of a wrong type, which a later format may have
}

// decodeHeader reads up to the end of the line. After an error, the Header has a Version only if the line is whole.
func decodeHeader(line *headerLine) (h Header, err error) {
	d := headerDecoder{line: line, json: json.NewDecoder(line)}
	others, err := d.fields()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return h, errors.New("unexpected end of JSON input")
	} else if err != nil {
		return h, err
	}
	if _, err := d.json.Token(); !errors.Is(err, io.EOF) {
		return h, errors.New("there is more text after it")
	}
	text, _ := json.Marshal(others) // they have been read as JSON
	err = json.Unmarshal(text, &h)
	h.Nodes = d.nodes
	return h, cmp.Or(err, d.misfit)
}

// fields reads the header's object, and returns its fields other than the nodes.
func (d *headerDecoder) fields() (map[string]json.RawMessage, error) {
	others := map[string]json.RawMessage{}
	_, err := d.json.Token()
	for err == nil && d.json.More() {
		var token json.Token
		if token, err = d.json.Token(); err != nil {
			break
		}
		if name, _ := token.(string); strings.EqualFold(name, "nodes") && d.listIsNext() {
			err = d.readNodes()
		} else {
			var text json.RawMessage
			err = d.json.Decode(&text)
			others[name] = text
		}
	}
	if err == nil {
		_, err = d.json.Token()
	}
	return others, err
}

// listIsNext looks past the colon that follows a field's name.
func (d *headerDecoder) listIsNext() bool {
	const between = ": \t\r"
	ahead, _ := io.ReadAll(d.json.Buffered())
	ahead = bytes.TrimLeft(ahead, between)
	for n, err := 1, error(nil); len(ahead) == 0 && err == nil; n++ { // no further than it must, as the input may be a pipe
		ahead, err = d.line.in.Peek(n)
		ahead = bytes.TrimLeft(ahead, between)
	}
	return bytes.HasPrefix(ahead, []byte("["))
}

func (d *headerDecoder) readNodes() error {
	if _, err := d.json.Token(); err != nil {
		return err
	}
	for d.nodes = nil; d.json.More(); {
		var n Node
		err := d.json.Decode(&n)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			wrong.Field = strings.TrimSuffix("nodes."+wrong.Field, ".")
			d.misfit = cmp.Or(d.misfit, err)
		} else if err != nil {
			return err
		}
		var saved int
		n.Path, saved = d.paths.Share(n.Path.String())
		d.nodes, d.line.room = append(d.nodes, n), d.line.room+int64(saved)
	}
	_, err := d.json.Token()
	return err
}

// A headerLine reads up to the end of a line. What the paths in it share does not count towards its length.
type headerLine struct {
	in    *bufio.Reader
	room  int64
	ended bool
	err   error // from in, or for the length
}

func (l *headerLine) Read(p []byte) (int, error) {
	if l.ended {
		return 0, io.EOF
	}
	if _, err := l.in.Peek(1); errors.Is(err, io.EOF) {
		l.ended = true
		return 0, err
	} else if l.err = err; err == nil && l.room <= 0 {
		l.err = bufio.ErrTooLong
	}
	if l.err != nil {
		return 0, l.err
	}
	text, _ := l.in.Peek(min(len(p), l.in.Buffered()))
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		text, l.ended = text[:end+1], true
	}
	l.room -= int64(copy(p, text))
	return l.in.Discard(len(text))
}
