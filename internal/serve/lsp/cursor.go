package lsp

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

// A cursor says what is being typed in a tree file. The parser knows the elements around it; the tag that it is
// in is read again, up to the cursor only, since what follows may be anything.
type cursor struct {
	typing  typing
	word    span              // what a completion replaces
	element *xmldoc.Element   // for an attribute
	around  []*xmldoc.Element // the open elements, outermost first, less the one that is being typed
	attr    string            // for a value
	value   string            // up to the cursor
}

type typing uint8

const (
	nothing typing = iota
	startTag
	endTag
	attrName
	attrValue
)

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.:", r)
}

// wordAt returns the run of matching characters around an offset.
func (d *document) wordAt(offset int, matches func(rune) bool) span {
	return span{d, len(strings.TrimRightFunc(d.text[:offset], matches)), len(d.text) - len(strings.TrimLeftFunc(d.text[offset:], matches))}
}

func (f *file) cursorAt(offset int) cursor {
	c, path := cursor{word: f.wordAt(offset, isNameRune)}, descent(f.root, offset)
	if len(path) == 0 {
		return c
	}
	last := path[len(path)-1]
	after, isInTag := c.readTag(last, offset)
	start := last.Pos.Offset()
	switch before := f.text[:c.word.start]; {
	case isInTag:
		path = path[:len(path)-1]
	case isInSection(f.text[after:offset]):
	case strings.HasSuffix(before, "</"):
		c.typing, start = endTag, len(before)-len("</")
	case strings.HasSuffix(before, "<"):
		c.typing, start = startTag, len(before)-len("<")
	}
	c.around = slices.DeleteFunc(path, func(e *xmldoc.Element) bool { return !f.encloses(e, start) })
	return c
}

// isInSection reports whether text ends within a comment or CDATA.
func isInSection(text string) bool {
	return strings.LastIndex(text, "<!--") > strings.LastIndex(text, "-->") || strings.LastIndex(text, "<![CDATA[") > strings.LastIndex(text, "]]>")
}

// readTag reads e's start tag up to an offset, or says where it ended before that.
func (c *cursor) readTag(e *xmldoc.Element, offset int) (end int, isInTag bool) {
	d, nameEnd := c.word.doc, e.Pos.End().Offset()
	if offset <= nameEnd {
		c.typing = startTag
		return offset, true
	}
	for at := nameEnd; at < offset; at++ {
		switch char := d.text[at]; {
		case char == '>' || char == '<':
			return at, false
		case isQuote(char):
			length := strings.IndexByte(d.text[at+1:offset], char)
			if length < 0 {
				name := d.wordAt(len(strings.TrimRight(d.text[:at], "= \t\n")), isNameRune)
				c.typing, c.element, c.attr, c.value = attrValue, e, name.text(), d.text[at+1:offset]
				return offset, true
			}
			at += length + 1
		}
	}
	if before := d.text[:c.word.start]; strings.TrimRight(before, " \t\n") != before {
		c.typing, c.element = attrName, e
	}
	return offset, true
}

func (c cursor) parent() *xmldoc.Element {
	if len(c.around) == 0 {
		return new(xmldoc.Element)
	}
	return c.around[len(c.around)-1]
}

func (c cursor) isWithin(tag string) bool {
	return slices.ContainsFunc(c.around, func(e *xmldoc.Element) bool { return e.Name == tag })
}
