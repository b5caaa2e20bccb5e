package lsp

import (
	"strings"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Where the parts of an element are written.

func (d *document) spanAt(pos source.Pos) span { return span{d, pos.Offset(), pos.End().Offset()} }

// tagSpan is the name in a start tag.
func (d *document) tagSpan(element source.Pos) span {
	s := d.spanAt(element)
	s.start = min(s.start+len("<"), s.end)
	return s
}

func (d *document) nameSpan(a *xmldoc.Attr) span {
	s := d.spanAt(a.Pos)
	if end := strings.IndexAny(s.text(), "= \t\n\"'"); end >= 0 {
		s.end = s.start + end
	}
	return s
}

// valueSpan is what is between the quotes, either of which may be missing.
func (d *document) valueSpan(a *xmldoc.Attr) span {
	s := span{d, d.nameSpan(a).end, a.Pos.End().Offset()}
	s.start = s.end - len(strings.TrimLeft(s.text(), "= \t\n"))
	if text := s.text(); text != "" && isQuote(text[0]) {
		s.start++
		s.end = s.start + len(strings.TrimSuffix(text[1:], text[:1]))
	}
	return s
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// extent is all of an element. One that lacks its end tag ends with its last child.
func (d *document) extent(e *xmldoc.Element) span {
	s := span{d, e.Pos.Offset(), int(e.End)}
	for len(e.Children) > 0 && e.Guessed {
		e = e.Children[len(e.Children)-1]
		s.end = max(s.end, int(e.End))
	}
	return s
}

// encloses reports whether an element that begins before an offset has not ended there.
func (d *document) encloses(e *xmldoc.Element, offset int) bool {
	text := d.text[e.Pos.Offset():e.End]
	lacksEndTag := e.Guessed && strings.HasSuffix(text, ">") && !strings.HasSuffix(text, "/>") && !strings.Contains(text, "</")
	return offset < int(e.End) || lacksEndTag
}

// descent lists the last element that begins before an offset, after its ancestors.
func descent(root *xmldoc.Element, offset int) (path []*xmldoc.Element) {
	for next := root; next != nil && next.Name != "" && next.Pos.Offset() < offset; {
		e := next
		path, next = append(path, e), nil
		for _, child := range e.Children {
			if child.Pos.Offset() < offset {
				next = child
			}
		}
	}
	return path
}
