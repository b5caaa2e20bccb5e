package record

import (
	"bytes"
	"fmt"

	"github.com/ticktree/ticktree/internal/text/plural"
)

const (
	// spareLines is by how many the damaged lines may outnumber the ticks before them. A damaged block of a disk can hold hundreds.
	spareLines = 1000
	linesNamed = 5
)

// damage is what a Reader has had to leave out.
type damage struct {
	lines, lastLine int
	places          int // a line may have several
	first           error
	notes           []string

	sinceTick int // places since the last tick that was returned
	begun     int // those of them that begin as a tick does
}

func (d *damage) add(name string, line int, text []byte, why error) {
	d.places++
	if d.sinceTick++; bytes.HasPrefix(text, []byte(`{"tick":`)) {
		d.begun++
	}
	if line == d.lastLine {
		return
	}
	if d.lines, d.lastLine = d.lines+1, line; d.lines == 1 {
		d.first = fmt.Errorf("%s:%d: %w", name, line, why)
	}
	if d.lines <= linesNamed {
		d.notes = append(d.notes, fmt.Sprintf("line %d is damaged: %v", line, why))
	}
}

func (d *damage) appendNotes(notes []string) []string {
	if notes = append(notes, d.notes...); d.lines > linesNamed {
		notes = append(notes, fmt.Sprintf("the damage goes on in %s, up to line %d", plural.Count(d.lines-linesNamed, "more line"), d.lastLine))
	}
	return notes
}

// nextObject returns what is left of a damaged line from where another line seems to have run into it, or nil.
func nextObject(text []byte) []byte {
	for _, opening := range []string{`{"tick`, `{"end":`} {
		if i := bytes.Index(text[1:], []byte(opening)); i >= 0 {
			return text[1+i:]
		}
	}
	return nil
}

// contradicts reports whether the tick after one with an unexpected number shows that number to be damaged.
// Last is the number before both.
func contradicts(next, doubted *Tick, last int) bool {
	return next.Number <= doubted.Number || doubted.Lost > 0 && next.Number-next.Lost-1 == last+doubted.Lost+1
}
