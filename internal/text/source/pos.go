// Package source locates things in input files, and reports what is wrong there.
package source

import (
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A File is a named text. Goroutines may share it.
type File struct {
	Name string
	Text string

	// Rename is set by a parser that knows where its language spells a name. See the function Rename.
	Rename func(pos Pos, old, name string) []Edit

	index      sync.Once
	lineStarts []int

	line, column int // the one place in a file whose text is not at hand
}

// A Pos is a place in a file, and the text that it covers there, which may be none.
// The zero Pos is no place.
type Pos struct {
	file          *File
	offset, width int32 // in bytes; every node and attribute has a Pos, and files are far below 2 GiB
}

// At returns the place at a byte offset. It covers nothing.
func (f *File) At(offset int) Pos { return f.Span(offset, offset) }

// Span returns the place that covers the bytes from start up to end.
func (f *File) Span(start, end int) Pos {
	start, end = min(start, len(f.Text)), min(end, len(f.Text))
	return Pos{f, int32(start), int32(end - start)}
}

// Place returns a place in a file whose text is not kept. Zero is an unknown line or column.
func Place(name string, line, column int) Pos {
	return Pos{file: &File{Name: name, line: line, column: column}}
}

// File returns the name of the file.
func (p Pos) File() string {
	if p.file == nil {
		return ""
	}
	return p.file.Name
}

// Rest returns the file's text from p on.
func (p Pos) Rest() string {
	if p.file == nil {
		return ""
	}
	return p.file.Text[p.offset:]
}

// Offset counts the bytes before p.
func (p Pos) Offset() int { return int(p.offset) }

// Text returns the text that p covers.
func (p Pos) Text() string { return p.Rest()[:p.width] }

// End returns the place just past what p covers.
func (p Pos) End() Pos { return p.Plus(int(p.width)) }

// Cover returns the place that begins at p and covers n bytes.
func (p Pos) Cover(n int) Pos {
	if p.file == nil {
		return p
	}
	return p.file.Span(p.Offset(), p.Offset()+n)
}

// Visible returns what to underline for p. If p covers nothing, that is the word or else the
// character that begins there, unless the line ends.
func (p Pos) Visible() Pos {
	rest := p.Rest()
	if p.width > 0 || rest == "" || rest[0] == '\n' {
		return p
	}
	_, first := utf8.DecodeRuneInString(rest)
	return p.Cover(max(first, len(rest)-len(strings.TrimLeftFunc(strings.TrimPrefix(rest, "@"), isInWord))))
}

func isInWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// Plus returns the place n bytes further on. It covers nothing.
func (p Pos) Plus(n int) Pos {
	if p.file == nil {
		return p
	}
	return p.file.At(p.Offset() + n)
}

// Line counts from 1, and is 0 if unknown.
func (p Pos) Line() int {
	f := p.file
	if f == nil {
		return 0
	}
	if f.Text == "" {
		return f.line
	}
	return sort.SearchInts(f.lines(), p.Offset()+1)
}

// lines returns the offsets at which lines start.
func (f *File) lines() []int {
	f.index.Do(func() {
		start := 0
		for line := range strings.SplitAfterSeq(f.Text, "\n") {
			f.lineStarts = append(f.lineStarts, start)
			start += len(line)
		}
	})
	return f.lineStarts
}

// OffsetOf is the inverse of [Pos.Line] and [Pos.Column]. A place that f does not have gives some offset within f.
func (f *File) OffsetOf(line, column int) int {
	starts := f.lines()
	offset := starts[max(min(line, len(starts)), 1)-1]
	for ; column > 1 && offset < len(f.Text); column-- {
		_, size := utf8.DecodeRuneInString(f.Text[offset:])
		offset += size
	}
	return offset
}

// Column counts characters from 1, and is 0 if unknown.
func (p Pos) Column() int {
	if p.file == nil {
		return 0
	}
	if p.file.Text == "" {
		return p.file.column
	}
	line := p.Line()
	return utf8.RuneCountInString(p.file.Text[p.file.lineStarts[line-1]:p.offset]) + 1
}

// Compare orders places by file name, then by position.
func (p Pos) Compare(q Pos) int {
	if byName := strings.Compare(p.File(), q.File()); byName != 0 {
		return byName
	}
	if byLine := p.Line() - q.Line(); byLine != 0 {
		return byLine
	}
	return p.Offset() - q.Offset()
}

// String gives file:line:column, less the parts that are unknown.
func (p Pos) String() string {
	text := p.File()
	for _, part := range []int{p.Line(), p.Column()} {
		if part > 0 {
			text += ":" + strconv.Itoa(part)
		}
	}
	return text
}
