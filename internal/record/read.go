package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Source gives the ticks of a run, in order.
type Source interface {
	Header() Header
	Next() (Tick, error) // io.EOF at the end
	Notes() []string     // what the user should know of the part read so far
}

const maxLine = 512 << 20 // room for the header of the largest tree

// A Reader reads a trace a line at a time. What it returns is valid: every UID is in the header.
type Reader struct {
	name   string
	lines  *bufio.Scanner
	line   int
	whole  bool // the line ended with a newline
	header Header
	err    error

	beforeSpecs *catalog.Catalog
	ending      End
	nextHeader  []byte // the line after a swap

	last                 int // the last tick's number
	gaps, lost, firstGap int
	notes                []string
}

// NewReader reads the header. The name is for messages. A trace that carries no Specs gets those of beforeSpecs,
// which may be nil.
func NewReader(in io.Reader, name string, beforeSpecs *catalog.Catalog) (*Reader, error) {
	in, err := unzipped(in)
	if err != nil {
		return nil, fmt.Errorf("%s:1: cannot read the trace: %w", name, err)
	}
	text := bufio.NewReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop))) // PowerShell's > writes UTF-16
	r := &Reader{name: name, lines: bufio.NewScanner(text), line: 1, beforeSpecs: beforeSpecs}
	r.lines.Buffer(make([]byte, 64<<10), maxLine)
	searched := 0 // a long line comes in small pieces, and must not be searched from its start for each
	r.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		n, line, err := bufio.ScanLines(data, atEOF)
		r.whole = n > 0 && data[n-1] == '\n'
		return n, line, err
	})
	if err := r.begin(text); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) begin(text *bufio.Reader) error {
	if err := r.readHeader(text); err != nil {
		return err
	}
	if err := r.header.validate(); err != nil {
		return r.errorf("%w", err)
	}
	if guessed := r.header.linkSpecs(r.beforeSpecs); guessed != nil {
		r.notes = append(r.notes, "this trace is older than those that say whose node types ran, so these are taken for Nav2's: "+strings.Join(guessed, ", "))
	}
	return nil
}

func (r *Reader) readHeader(in *bufio.Reader) error {
	first, _, err := in.ReadRune()
	for ; err == nil && strings.TrimSpace(string(first)) == ""; first, _, err = in.ReadRune() {
		if first == '\n' {
			r.line++
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s:1: the trace is empty", r.name)
	case err != nil:
		return r.errorf("cannot read the trace: %w", err)
	case first != '{':
		return r.errorf("this is not a trace; 'bt run --format json' and a recording write one")
	}
	_ = in.UnreadRune() // one has just been read
	line := &headerLine{in: in, room: maxLine}
	switch r.header, err = decodeHeader(line); {
	case line.err != nil:
		return r.errorf("cannot read the trace: %w", line.err)
	case err != nil && r.header.Version <= Version:
		return r.errorf("the first line is not a whole trace header: %w", describe(err))
	}
	return nil
}

// Header describes the tree.
func (r *Reader) Header() Header { return r.header }

// Next returns the next tick, or io.EOF. A last line that was cut short counts as the end.
// Numbers in entries are ints and float64s, as they are in a simulation's ticks.
func (r *Reader) Next() (t Tick, err error) {
	if r.err == nil {
		t, r.err = r.next()
	}
	return t, r.err
}

func (r *Reader) next() (Tick, error) {
	text, err := r.nextLine()
	if err != nil {
		return Tick{}, err
	}
	var line struct {
		Tick
		End     string `json:"end"`
		Version int    `json:"ticktree"`
	}
	line.Events = make([]Event, 0, bytes.Count(text, []byte(`"event"`)))
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&line)
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case !r.whole && (isSyntax || errors.Is(err, io.ErrUnexpectedEOF)):
		if err := r.lines.Err(); err != nil {
			return Tick{}, r.errorf("%w", err)
		}
		r.notes = append(r.notes, fmt.Sprintf("the trace was cut short in line %d, so it ends with tick %d", r.line, r.last))
		return Tick{}, io.EOF
	case err != nil:
		return Tick{}, r.errorf("this line is not a tick: %w", describe(err))
	case decoder.InputOffset() < int64(len(text)):
		return Tick{}, r.errorf("there is more text after the tick; a trace has one on each line")
	case line.Version != 0:
		return Tick{}, r.errorf("a second trace begins here; give each its own file")
	case line.End != "":
		return Tick{}, r.end(End{Reason: line.End, Lost: line.Lost, Time: line.Time, Lag: line.Lag, Events: line.Events, Faults: line.Faults})
	}
	t := line.Tick
	if err := t.validate(len(r.header.Nodes), r.last); err != nil {
		return Tick{}, r.errorf("%w", err)
	}
	if t.Lost = t.Number - r.last - 1; t.Lost > 0 {
		if r.gaps++; r.gaps == 1 {
			r.firstGap = t.Number
		}
		r.lost += t.Lost
	}
	r.last = t.Number
	readNumbers(t.Set, t.Given)
	for i := range t.Events {
		readNumbers(t.Events[i].Values, t.Events[i].Wrote)
	}
	return t, nil
}

// end returns io.EOF, unless the line or what follows it is wrong.
func (r *Reader) end(e End) error {
	if err := (&Tick{Number: r.last + 1, Status: spec.Failure, Events: e.Events, Faults: e.Faults}).validate(len(r.header.Nodes), r.last); err != nil {
		return r.errorf("%w", err)
	}
	if r.ending = e; e.Lost > 0 {
		r.notes = append(r.notes, fmt.Sprintf("the last %s, after tick %d, could not be recorded", plural.Count(e.Lost, "tick"), r.last))
	}
	text, err := r.nextLine()
	switch {
	case e.Reason == Swapped && err == nil:
		r.nextHeader = bytes.Clone(text)
		r.notes = append(r.notes, fmt.Sprintf("the program swapped to another tree after tick %d, which follows in the trace", r.last+e.Lost))
		return io.EOF
	case e.Reason == Swapped:
		r.notes = append(r.notes, fmt.Sprintf("the program swapped to another tree after tick %d, which ended the recording", r.last+e.Lost))
	case err == nil:
		return r.errorf("this line comes after the end of the trace; give each trace its own file")
	}
	return err
}

// End returns the line after the tree's last tick, once Next has returned io.EOF. It is zero if there was none.
func (r *Reader) End() End { return r.ending }

// NextTree passes over the ticks that are left, and goes on to the tree that the program swapped to.
// It returns io.EOF if there is none.
func (r *Reader) NextTree() error {
	for r.err == nil {
		_, _ = r.Next() // which keeps its error
	}
	if r.nextHeader == nil {
		return r.err
	}
	text := bufio.NewReader(bytes.NewReader(r.nextHeader))
	*r = Reader{name: r.name, lines: r.lines, line: r.line, beforeSpecs: r.beforeSpecs}
	r.err = r.begin(text)
	return r.err
}

// Notes tells of gaps, and of an end that came early.
func (r *Reader) Notes() []string {
	var notes []string
	if r.gaps == 1 {
		notes = append(notes, fmt.Sprintf("the trace lacks %s before tick %d", plural.Count(r.lost, "tick"), r.firstGap))
	} else if r.gaps > 1 {
		notes = append(notes, fmt.Sprintf("the trace lacks %s in %d gaps, the first before tick %d", plural.Count(r.lost, "tick"), r.gaps, r.firstGap))
	}
	return append(notes, r.notes...)
}

// nextLine skips blank lines.
func (r *Reader) nextLine() ([]byte, error) {
	for r.lines.Scan() {
		r.line++
		if line := bytes.TrimSpace(r.lines.Bytes()); len(line) > 0 {
			return line, nil
		}
	}
	if err := r.lines.Err(); err != nil {
		r.line++
		return nil, r.errorf("cannot read the trace: %w", err)
	}
	return nil, io.EOF
}

func (r *Reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, r.line, fmt.Errorf(format, args...))
}

// describe leaves Go's types out of a decoder's error.
func describe(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("it is a JSON %s", wrong.Value)
		}
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Tick."), wrong.Value)
	}
	return err
}

func readNumbers(all ...map[string]any) {
	for _, entries := range all {
		for key, v := range entries {
			entries[key] = readNumber(v)
		}
	}
}

func readNumber(v any) any {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			if int64(int(n)) == n {
				return int(n)
			}
			return n
		}
		if x, err := v.Float64(); err == nil {
			return x
		}
	case []any:
		for i := range v {
			v[i] = readNumber(v[i])
		}
	case map[string]any:
		readNumbers(v)
	}
	return v
}
