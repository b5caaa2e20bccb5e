package lsp

import (
	"path/filepath"
	"sort"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/lint"
)

// A document is one version of a file's text. It never changes, and goroutines may share it.
//
// There are three ways to count a column: parsers give bytes, findings give characters, and the protocol takes
// UTF-16 code units. This file converts among them.
type document struct {
	uri     uri.URI
	path    string
	version protocol.Optional[int32] // set if it is open
	text    string                   // as parsers see it: lines end in \n, and there is no byte order mark
	isCRLF  bool                     // its first line ends so in the editor
	mark    string                   // the byte order mark that the editor's text has, and counts

	kind   func() kind
	lines  func() []int // where each begins
	isWide func() bool  // it has more than ASCII
	parsed func() *xmldoc.Document
}

type kind uint8

const (
	otherKind kind = iota // the server says nothing about it
	treeKind
	scenarioKind
	projectKind
)

const byteOrderMark = "\uFEFF"

func newDocument(path, text string) *document {
	d := &document{uri: uri.File(path), path: path, text: unixLines(strings.TrimPrefix(text, byteOrderMark))}
	if strings.HasPrefix(text, byteOrderMark) {
		d.mark = byteOrderMark
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	d.isCRLF = strings.HasSuffix(firstLine, "\r")
	d.kind = sync.OnceValue(func() kind { return kindOf(path, d.text) })
	d.isWide = sync.OnceValue(func() bool { return utf8.RuneCountInString(d.text) != len(d.text) })
	d.lines = sync.OnceValue(func() (starts []int) {
		at := 0
		for line := range strings.SplitAfterSeq(d.text, "\n") {
			starts, at = append(starts, at), at+len(line)
		}
		return starts
	})
	d.parsed = sync.OnceValue(func() *xmldoc.Document {
		doc, _ := xmldoc.Recover(path, strings.NewReader(d.text), int64(len(d.text)), new(xmldoc.Budget)) // the check reports the mistakes
		if doc == nil {
			return &xmldoc.Document{Root: new(xmldoc.Element), Guessed: true}
		}
		return doc
	})
	return d
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func kindOf(path, text string) kind {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case settings.IsFile(path):
		return projectKind
	case extension == ".yaml" || extension == ".yml":
		if scenario.ResemblesText([]byte(text)) {
			return scenarioKind
		}
	case project.IsTreeText([]byte(text)):
		return treeKind
	}
	return otherKind
}

// line returns a line, counted from 0, and where it begins. Those past the end are empty.
func (d *document) line(n int) (text string, start int) {
	lines := d.lines()
	switch {
	case n < 0 || n >= len(lines):
		return "", len(d.text)
	case n == len(lines)-1:
		return d.text[lines[n]:], lines[n]
	}
	return d.text[lines[n] : lines[n+1]-1], lines[n]
}

// offset takes a position past the end of its line for that end, as the protocol says.
func (d *document) offset(p protocol.Position) int {
	line, start := d.line(int(p.Line))
	units := int64(p.Character)
	if p.Line == 0 && d.mark != "" {
		units--
	}
	for i, r := range line {
		if units -= int64(utf16.RuneLen(r)); units < 0 {
			return start + i
		}
	}
	return start + len(line)
}

func (d *document) position(offset int) protocol.Position {
	n := sort.SearchInts(d.lines(), offset+1) - 1
	before := d.text[d.lines()[n]:offset]
	units := len(before)
	if d.isWide() {
		units = 0
		for _, r := range before {
			units += utf16.RuneLen(r)
		}
	}
	if n == 0 && d.mark != "" {
		units++
	}
	return protocol.Position{Line: uint32(n), Character: uint32(units)}
}

// offsetOfColumn takes a finding's line and column. One that is not known is the first.
func (d *document) offsetOfColumn(lineNumber, column int) int {
	line, start := d.line(max(lineNumber, 1) - 1)
	if !d.isWide() {
		return start + min(max(column-1, 0), len(line))
	}
	for i := range line {
		if column--; column <= 0 {
			return start + i
		}
	}
	return start + len(line)
}

// edited returns the editor's text after a change.
func (d *document) edited(r protocol.Range, text string) string {
	start := d.offset(r.Start)
	return d.mark + d.text[:start] + text + d.text[max(start, d.offset(r.End)):]
}

// A span is the bytes of a document from start up to end.
type span struct {
	doc        *document
	start, end int
}

func (d *document) spanOf(r lint.Range) span {
	start := d.offsetOfColumn(r.Line, r.Column)
	return span{d, start, max(start, d.offsetOfColumn(r.EndLine, r.EndColumn))}
}

func (s span) text() string { return s.doc.text[s.start:s.end] }

// touches includes the end, where the cursor is just after a word is typed.
func (s span) touches(d *document, offset int) bool {
	return s.doc == d && s.start <= offset && offset <= s.end
}

func (s span) toRange() protocol.Range {
	return protocol.Range{Start: s.doc.position(s.start), End: s.doc.position(s.end)}
}

func (s span) toLocation() protocol.Location {
	return protocol.Location{URI: s.doc.uri, Range: s.toRange()}
}

// edits are the changes of one action, by file.
type edits map[uri.URI][]protocol.TextEdit

func (e edits) replace(s span, text string) {
	e[s.doc.uri] = append(e[s.doc.uri], protocol.TextEdit{Range: s.toRange(), NewText: text})
}
