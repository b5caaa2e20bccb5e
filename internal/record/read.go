package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/catalog"
)

// A Source gives the ticks of a run, in order.
type Source interface {
	Header() Header
	Next() (Tick, error) // io.EOF at the end
	Notes() []string     // what the user should know of the part read so far
}

const maxLine = 512 << 20 // room for the header of the largest tree

// A Reader reads a trace a line at a time. What it returns is valid: every UID is in the header.
// Its ticks share the events and entries that repeat, so these must not be changed.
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

	quick    *quickDecoder
	unread   []byte // what is left of a damaged line
	ahead    line   // if isAhead, it was read to check the number of the tick before it
	aheadErr error
	isAhead  bool
	damage   damage
	cutAt    int // the last line, if it is not whole

	ticks, first, last   int // how many were returned, and their numbers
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
	text := bufio.NewReader(in)
	if head, _ := text.Peek(1); !bytes.Equal(head, []byte("{")) { // PowerShell's > writes UTF-16
		text = bufio.NewReader(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	}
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
	r.quick = newQuickDecoder(len(r.header.Nodes))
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

// Lend saves work for a caller that converts each tick at once. A tick's Events then last only until the next call
// of Next, its Set is the caller's own, and its Given must not be used.
func (r *Reader) Lend() { r.quick.lends = true }

// Header describes the tree.
func (r *Reader) Header() Header { return r.header }

// Next returns the next tick, or io.EOF. A last line that was cut short counts as the end, and a damaged line is left out.
// Numbers in entries are ints and float64s, as they are in a simulation's ticks.
func (r *Reader) Next() (Tick, error) {
	var l line
	if r.err == nil {
		r.err = r.next(&l)
	}
	if r.err != nil {
		return Tick{}, r.err
	}
	return l.Tick, nil
}

func (r *Reader) next(l *line) error {
	err := r.nextSound(l)
	for err == nil && l.End == "" && l.Number != r.last+l.Lost+1 {
		doubtedLine := r.line
		r.ahead, l.Events = line{}, slices.Clone(l.Events) // which may be lent
		r.aheadErr = r.nextSound(&r.ahead)
		if r.isAhead = true; r.aheadErr != nil || r.ahead.End != "" || !contradicts(&r.ahead.Tick, &l.Tick, r.last) {
			break
		}
		r.damage.add(r.name, doubtedLine, nil, fmt.Errorf("tick %d comes between ticks %d and %d", l.Number, r.last, r.ahead.Number))
		if r.damage.places > r.ticks+spareLines {
			return r.refusal()
		}
		err = r.nextSound(l)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case (err != nil || l.End != "") && r.ticks == 0 && r.damage.first != nil:
		return r.damage.first
	case err != nil:
		r.ending.Lost = r.damage.begun
		return err
	case l.End != "":
		return r.end(End{Reason: l.End, Lost: l.Lost, Time: l.Time, Lag: l.Lag, Events: l.Events, Faults: l.Faults})
	}
	r.count(&l.Tick)
	return nil
}

// count works out how many ticks are missing before t.
func (r *Reader) count(t *Tick) {
	missing := t.Number - r.last - 1
	t.Lost, t.Damaged = missing, missing > max(t.Lost, 0) && (r.ticks > 0 || r.damage.sinceTick > 0)
	if r.ticks == 0 {
		r.first = t.Number
	} else if t.Lost > 0 {
		if r.gaps++; r.gaps == 1 {
			r.firstGap = t.Number
		}
		r.lost += t.Lost
	}
	r.ticks, r.last, r.damage.sinceTick, r.damage.begun = r.ticks+1, t.Number, 0, 0
}

// nextSound reads the next tick or End that is valid by itself.
func (r *Reader) nextSound(l *line) error {
	if r.isAhead {
		*l, r.isAhead = r.ahead, false
		return r.aheadErr
	}
	for r.damage.places <= r.ticks+spareLines {
		text, err := r.nextLine()
		if err != nil {
			return err
		}
		var rest []byte
		if *l = (line{}); !r.quick.tick(text, &l.Tick) {
			*l, rest, err = decodeLine(text)
		}
		switch {
		case err != nil:
			if r.unread = nextObject(text); r.unread == nil && !r.whole && isUnfinished(err) {
				r.cutAt = r.line
			} else {
				r.damage.add(r.name, r.line, text, fmt.Errorf("this line is not a tick: %w", describe(err)))
			}
			continue
		case l.Version != 0:
			return r.errorf("a second trace begins here; give each its own file")
		case len(rest) > 0:
			r.unread = bytes.TrimSpace(rest)
			r.damage.add(r.name, r.line, nil, errors.New("there is more text after the tick; a trace has one on each line"))
		}
		if err := l.validate(len(r.header.Nodes), r.last); err != nil {
			if l.Number > 0 && l.Number <= r.last {
				text = nil // it may only have come twice
			}
			r.damage.add(r.name, r.line, text, err)
			continue
		}
		return nil
	}
	return r.refusal()
}

func (r *Reader) refusal() error {
	return fmt.Errorf("%w; most lines up to line %d are damaged too", r.damage.first, r.line)
}

func isUnfinished(err error) bool {
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	return isSyntax || errors.Is(err, io.ErrUnexpectedEOF)
}

// end returns io.EOF, unless the line or what follows it is wrong.
func (r *Reader) end(e End) error {
	if r.ending = e; e.Lost > 0 {
		r.notes = append(r.notes, fmt.Sprintf("the last %s, after tick %d, could not be recorded", plural.Count(e.Lost, "tick"), r.last))
	}
	r.ending.Lost = max(e.Lost, 0) + max(r.damage.begun, min(r.damage.sinceTick, 1))
	text, err := r.nextLine()
	switch {
	case e.Reason == Swapped && err == nil:
		r.nextHeader = bytes.Clone(text)
		r.notes = append(r.notes, fmt.Sprintf("the program swapped to another tree after tick %d, which follows in the trace", r.last+e.Lost))
		return io.EOF
	case e.Reason == Swapped:
		r.notes = append(r.notes, fmt.Sprintf("the program swapped to another tree after tick %d, which ended the recording", r.last+e.Lost))
	case err == nil && text[0] != '{':
		r.notes = append(r.notes, fmt.Sprintf("line %d comes after the end of the trace, and is left out with all that follows", r.line))
		return io.EOF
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

// Notes tells of a late beginning, damage, gaps, and an end that came early.
func (r *Reader) Notes() []string {
	var notes []string
	if r.first > 1 {
		notes = append(notes, fmt.Sprintf("the trace begins at tick %d", r.first))
	}
	notes = r.damage.appendNotes(notes)
	if r.gaps == 1 {
		notes = append(notes, fmt.Sprintf("the trace lacks %s before tick %d", plural.Count(r.lost, "tick"), r.firstGap))
	} else if r.gaps > 1 {
		notes = append(notes, fmt.Sprintf("the trace lacks %s in %d gaps, the first before tick %d", plural.Count(r.lost, "tick"), r.gaps, r.firstGap))
	}
	if r.cutAt > 0 {
		notes = append(notes, fmt.Sprintf("the trace was cut short in line %d, so it ends with tick %d", r.cutAt, r.last))
	}
	return append(notes, r.notes...)
}

// nextLine skips blank lines.
func (r *Reader) nextLine() ([]byte, error) {
	if text := r.unread; len(text) > 0 {
		r.unread = nil
		return text, nil
	}
	for r.lines.Scan() {
		r.line++
		if line := bytes.TrimSpace(r.lines.Bytes()); len(line) > 0 {
			return line, nil
		}
	}
	switch err := r.lines.Err(); {
	case isDamagedZip(err):
		r.notes = append(r.notes, fmt.Sprintf("the compressed data is damaged (%v), so nothing after line %d can be read, and lines before it may be wrong", err, r.line))
	case err != nil:
		r.line++
		return nil, r.errorf("cannot read the trace: %w", err)
	}
	return nil, io.EOF
}

func (r *Reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, r.line, fmt.Errorf(format, args...))
}
