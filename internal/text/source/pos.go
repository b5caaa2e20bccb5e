// Package source locates things in input files, and reports what is wrong there.
package source

import (
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A File is a named text. Goroutines may share it.
type File struct {
	Name string
	Text string

	index      sync.Once
	lineStarts []int

	line, column int // the one place in a file whose text is not at hand
}

// A Pos is a place in a file. The zero Pos is no place.
type Pos struct {
	file   *File
	offset int
}

// At returns the place at a byte offset.
func (f *File) At(offset int) Pos { return Pos{f, min(offset, len(f.Text))} }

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

// Plus returns the place n bytes further on.
func (p Pos) Plus(n int) Pos {
	if p.file == nil {
		return p
	}
	return p.file.At(p.offset + n)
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
	f.index.Do(func() {
		start := 0
		for line := range strings.SplitAfterSeq(f.Text, "\n") {
			f.lineStarts = append(f.lineStarts, start)
			start += len(line)
		}
	})
	return sort.SearchInts(f.lineStarts, p.offset+1)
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
	return p.offset - q.offset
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
