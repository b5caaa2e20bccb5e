// Package xmldoc reads the XML that people really write, well-formed or nearly, into a tree of
// elements, and prints it back. It keeps positions, comments and the order of attributes.
package xmldoc

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/text/source"
)

// A Document is one file.
type Document struct {
	Declared bool // it has an <?xml …?> declaration
	Root     *Element
	After    []Note
	Guessed  bool  // mistakes leave its structure in doubt, so it must not be run, checked or printed
	Warnings error // what is ignored, or is not, against the look of it

	IsUTF16         bool
	LateInstruction source.Pos // the first <?…?> that is not at the start of the file, if there is one
}

// An Element is a tag and what it encloses.
type Element struct {
	Name     string
	Attrs    []Attr
	Children []*Element
	Before   []Note     // between the previous tag and this one
	Inside   []Note     // before its end tag, after any children
	Pos      source.Pos // covers <Name
	End      int32      // the offset just past its end tag, or past its start tag if it has none
	Gap      bool       // a blank line comes before it
	Guessed  bool       // its name, its attributes, or which children it has
}

// An Attr is an attribute, with its entities decoded.
type Attr struct {
	Name, Value string
	Pos         source.Pos // covers name="value"
	OwnLine     bool       // it begins a line
	Wrapped     bool       // its value was typed over several lines
}

// A Note is anything between two tags.
type Note struct {
	Kind     NoteKind
	Trailing bool // it ends the line of the previous tag
	Gap      bool // a blank line comes before it
	warned   bool // it is a Text that one of the Document's Warnings explains
	Text     string
	Pos      source.Pos // of a Text
}

// A NoteKind says what a Note's text is.
type NoteKind uint8

// The kinds of notes.
const (
	Comment   NoteKind = iota // what is between <!-- and -->
	Text                      // decoded and trimmed
	Directive                 // a whole DOCTYPE or processing instruction, or all that is ignored after the top element
)

// Clone returns a copy whose names, attributes and children can be changed. It shares its notes.
func (e *Element) Clone() *Element {
	clone := *e
	clone.Attrs, clone.Children = slices.Clone(e.Attrs), slices.Clone(e.Children)
	for i, child := range e.Children {
		clone.Children[i] = child.Clone()
	}
	return &clone
}

// Attr returns the attribute of that name, or nil.
func (e *Element) Attr(name string) *Attr {
	for i := range e.Attrs {
		if e.Attrs[i].Name == name {
			return &e.Attrs[i]
		}
	}
	return nil
}

// Get returns the value of an attribute, or "".
func (e *Element) Get(name string) string {
	if a := e.Attr(name); a != nil {
		return a.Value
	}
	return ""
}

// Add appends an attribute.
func (e *Element) Add(name, value string) {
	e.Attrs = append(e.Attrs, Attr{Name: name, Value: value, Pos: e.Pos})
}

// Prepend puts an attribute before the others.
func (e *Element) Prepend(name, value string) {
	e.Attrs = slices.Insert(e.Attrs, 0, Attr{Name: name, Value: value, Pos: e.Pos})
}

// Remove removes an attribute.
func (e *Element) Remove(name string) {
	e.Attrs = slices.DeleteFunc(e.Attrs, func(a Attr) bool { return a.Name == name })
}

// InsertChild puts a new child at an index. The comments that end the line before it stay on that line.
func (e *Element) InsertChild(i int, child *Element) {
	notes := &e.Inside
	if i < len(e.Children) {
		notes = &e.Children[i].Before
	}
	trailing := 0
	for trailing < len(*notes) && (*notes)[trailing].Trailing {
		trailing++
	}
	child.Before, *notes = (*notes)[:trailing], (*notes)[trailing:]
	e.Children = slices.Insert(e.Children, i, child)
}

// RemoveChildren removes the children that match, and keeps the comments around them.
func (e *Element) RemoveChildren(matches func(*Element) bool) {
	var orphans []Note
	removed := false // the previous child was
	adopt := func(notes []Note) []Note {
		if removed {
			return joinNotes(orphans, notes)
		}
		return notes
	}
	e.Children = slices.DeleteFunc(e.Children, func(child *Element) bool {
		child.Before = adopt(child.Before)
		if removed = matches(child); removed {
			comments := slices.DeleteFunc(slices.Clone(child.Inside), func(note Note) bool { return note.Kind != Comment })
			orphans = joinNotes(child.Before, comments)
		}
		return removed
	})
	e.Inside = adopt(e.Inside)
}

// Text returns the text that e itself encloses, and where it begins.
func (e *Element) Text() (text string, pos source.Pos) {
	var parts []string
	collect := func(notes []Note) {
		for _, note := range notes {
			if note.Kind == Text && !note.warned {
				parts, pos = append(parts, note.Text), cmp.Or(pos, note.Pos)
			}
		}
	}
	for _, child := range e.Children {
		collect(child.Before)
	}
	collect(e.Inside)
	return strings.Join(parts, " "), pos
}

// Comments returns the comments just before e, trimmed, less those that end an earlier tag's line.
func (e *Element) Comments() []string {
	var comments []string
	for _, note := range e.Before {
		if note.Kind == Comment && !note.Trailing {
			comments = append(comments, strings.TrimSpace(note.Text))
		}
	}
	return comments
}

// Named lists the children that have a name.
func (e *Element) Named(name string) iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		for _, child := range e.Children {
			if child.Name == name && !yield(child) {
				return
			}
		}
	}
}

// Descendants lists the elements below e, parents first.
func (e *Element) Descendants() iter.Seq[*Element] {
	return func(yield func(*Element) bool) { e.descend(yield) }
}

func (e *Element) descend(yield func(*Element) bool) bool {
	for _, child := range e.Children {
		if !yield(child) || !child.descend(yield) {
			return false
		}
	}
	return true
}

// IsName reports whether every XML reader takes name for a tag or an attribute.
func IsName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r != '-' && r != '.' && !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

// leadingName returns the name that text begins with, or "".
func leadingName(text string) string {
	if end := strayInName(text); end >= 0 {
		return text[:end]
	}
	return text
}

// strayInName finds a character that no name holds. It allows more than IsName, as tree editors do.
func strayInName(name string) int {
	return strings.IndexFunc(name, func(r rune) bool {
		if r >= utf8.RuneSelf {
			return !unicode.IsPrint(r) && r != '\u200c' && r != '\u200d' // joiners are part of some scripts
		}
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:", r)
	})
}
