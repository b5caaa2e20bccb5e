package xmldoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// A tagPair is where an element's start tag and end tag begin.
type tagPair struct{ start, end int32 }

// A renamer is a file's source.File.Rename. It outlives the Document, so it keeps only the tag pairs, in order.
type renamer struct {
	file  *source.File
	pairs []tagPair
}

func (r renamer) rename(pos source.Pos, old, name string) []source.Edit {
	covered := pos.Text()
	switch {
	case strings.HasPrefix(covered, "<"):
		return r.renameElement(pos, old, name)
	case covered == "": // a word in a value
		if old != "" && strings.HasPrefix(pos.Rest(), old) && pos.Visible().End().Offset() <= pos.Offset()+len(old) {
			return inValue(pos.Cover(len(old)), name)
		}
	case leadingName(covered) == old && IsName(name):
		return []source.Edit{{Pos: pos.Cover(len(old)), Text: name}}
	case old != "" && valueOf(pos).Text() == old:
		return inValue(valueOf(pos), name)
	}
	return nil
}

// renameElement renames the tags, or else the ID, as in <Action ID="Old">.
func (r renamer) renameElement(pos source.Pos, old, name string) []source.Edit {
	s := newScanner(r.file)
	s.at = pos.Offset()
	t := s.next()
	id := slices.IndexFunc(s.attrs, func(a attrSpan) bool { return a.name == "ID" && a.value == old })
	switch {
	case (t.text == old) == (id >= 0): // it is spelled nowhere, or twice
		return nil
	case id >= 0:
		return inValue(valueOf(r.file.Span(s.attrs[id].start, s.attrs[id].end)), name)
	case !IsName(name):
		return nil
	}
	edits := []source.Edit{{Pos: pos.Plus(len("<")).Cover(len(old)), Text: name}}
	if t.kind == voidTag {
		return edits
	}
	i, found := slices.BinarySearchFunc(r.pairs, t.start, func(p tagPair, start int) int { return cmp.Compare(int(p.start), start) })
	if !found {
		return nil
	}
	return append(edits, source.Edit{Pos: r.file.At(int(r.pairs[i].end) + len("</")).Cover(len(old)), Text: name})
}

var valueEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "'", "&apos;")

func inValue(pos source.Pos, text string) []source.Edit {
	return []source.Edit{{Pos: pos, Text: valueEscaper.Replace(text)}}
}

// valueOf returns what is between the quotes of an attribute, or no place if it has none.
func valueOf(attr source.Pos) source.Pos {
	text := attr.Text()
	quote := strings.IndexAny(text, quotes)
	if quote < 0 || quote == len(text)-1 || text[len(text)-1] != text[quote] {
		return source.Pos{}
	}
	return attr.Plus(quote + 1).Cover(len(text) - quote - 2)
}

// SetValue returns the fix that gives a another value, or nil if the file does not have a in quotes.
func (a *Attr) SetValue(title, value string) *source.Fix {
	pos := valueOf(a.Pos)
	if pos == (source.Pos{}) {
		return nil
	}
	return &source.Fix{Title: title, Edits: inValue(pos, value)}
}
