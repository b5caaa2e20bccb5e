package xmldoc

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// Changes returns the edits that turn the text of written into changed, and touch nothing else. written is a Clone
// of changed as it was parsed. Elements and attributes are known by their places, and those that stay keep their order.
func Changes(written, changed *Element) *source.Fix {
	c := changes{start: written.Pos.Plus(-written.Pos.Offset())}
	c.text = c.start.Rest()
	c.element(written, changed)
	return &source.Fix{Edits: c.edits}
}

// changes makes edits in the order of the text.
type changes struct {
	start source.Pos // of the file
	text  string
	edits []source.Edit
}

func (c *changes) replace(from, to int, text string) {
	c.edits = append(c.edits, source.Edit{Pos: c.start.Plus(from).Cover(to - from), Text: text})
}

func (c *changes) element(was, is *Element) {
	nameEnd := was.Pos.End().Offset()
	if was.Name != is.Name {
		c.replace(nameEnd-len(was.Name), nameEnd, is.Name)
	}
	c.attributes(was, is, nameEnd)
	c.children(was, is)
	if was.Name == is.Name || c.startTagEnd(was) == int(was.End) {
		return
	}
	at := strings.LastIndex(c.text[:was.End], "</") + len("</")
	c.replace(at, at+len(was.Name), is.Name)
}

func (c *changes) startTagEnd(e *Element) int {
	return e.Pos.Offset() + newScanner(&source.File{Text: e.Pos.Rest()}).next().end
}

func (c *changes) attributes(was, is *Element, at int) {
	kept, rest := make(map[source.Pos]bool, len(is.Attrs)), is.Attrs
	for _, a := range rest {
		kept[a.Pos] = true
	}
	addNew := func() {
		for ; len(rest) > 0 && rest[0].Pos == is.Pos; rest = rest[1:] {
			var p printer
			p.attribute(rest[0], 0)
			c.replace(at, at, p.String())
		}
	}
	for _, old := range was.Attrs {
		if addNew(); !kept[old.Pos] {
			at = c.removeAttribute(old, at)
			continue
		}
		if start := old.Pos.Offset(); rest[0].Name != old.Name {
			c.replace(start, start+len(old.Name), rest[0].Name)
		}
		if rest[0].Value != old.Value {
			c.edits = append(c.edits, inValue(valueOf(old.Pos), rest[0].Value)...)
		}
		at, rest = old.Pos.End().Offset(), rest[1:]
	}
	addNew()
}

// removeAttribute takes the space before it too, or else that after it, so that the next one keeps its line. It returns where it ends.
func (c *changes) removeAttribute(a Attr, previousEnd int) int {
	from, to := previousEnd, a.Pos.End().Offset()
	after := strings.TrimLeft(c.text[to:], " \t")
	isJoined := from == a.Pos.Offset() || len(after) == len(c.text[to:]) // to a neighbour, with no space between
	if leadingName(after) != "" && (a.OwnLine || isJoined) {
		from, to = a.Pos.Offset(), len(c.text)-len(after)
	}
	c.replace(from, to, "")
	return to
}

// idleLineEnd matches the rest of a line that has only space and comments, which stay with the tag that they follow.
var idleLineEnd = regexp.MustCompile(`^([ \t]|<!--([^-\n]|-[^-\n])*-->)*\n`)

func (c *changes) children(was, is *Element) {
	kept, rest := make(map[source.Pos]bool, len(is.Children)), is.Children
	for _, child := range rest {
		kept[child.Pos] = true
	}
	addNew := func(after, beside *Element) {
		for ; len(rest) > 0 && rest[0].Pos == (source.Pos{}); rest = rest[1:] {
			at := c.startTagEnd(was)
			if after != nil {
				at = int(after.End)
			}
			text := c.layOut(*rest[0], was, beside)
			if end := idleLineEnd.FindString(c.text[at:]); end != "" && strings.HasPrefix(text, "\n") {
				at += len(end) - len("\n")
			}
			c.replace(at, at, text)
		}
	}
	var previous *Element
	for _, old := range was.Children {
		if addNew(previous, old); kept[old.Pos] {
			c.element(old, rest[0])
			rest = rest[1:]
		} else {
			c.removeElement(old)
		}
		previous = old
	}
	addNew(previous, cmp.Or(previous, was))
}

// indentOf returns the space before an element, and whether nothing else is before it on its line.
func (c *changes) indentOf(e *Element) (indent string, beginsLine bool) {
	before := strings.TrimRight(c.text[:e.Pos.Offset()], " \t")
	return c.text[len(before):e.Pos.Offset()], strings.HasSuffix(before, "\n")
}

// layOut prints a new element as its sibling is laid out: on lines of its own, with the file's indentation, or else within the line.
func (c *changes) layOut(e Element, parent, sibling *Element) string {
	indent, beginsLine := c.indentOf(sibling)
	outer, _ := c.indentOf(parent)
	step, isDeeper := strings.CutPrefix(indent, outer)
	if !isDeeper {
		step = "  "
	}
	var p printer
	var out strings.Builder
	e.Before = nil // those notes are in the text already
	p.element(&e, 0)
	for line := range strings.SplitSeq(p.String(), "\n") {
		tag := strings.TrimLeft(line, " ")
		if beginsLine {
			out.WriteString("\n" + indent + strings.Repeat(step, (len(line)-len(tag))/2))
		}
		out.WriteString(tag)
	}
	return out.String()
}

// removeElement keeps its comments, and takes its line if nothing else is on it.
func (c *changes) removeElement(e *Element) {
	from, to, comments := e.Pos.Offset(), int(e.End), ""
	for _, note := range e.Inside {
		if note.Kind == Comment {
			comments += "<!--" + note.Text + "-->"
		}
	}
	after := strings.TrimLeft(c.text[to:], " \t")
	if indent, beginsLine := c.indentOf(e); beginsLine && comments == "" && strings.HasPrefix(after, "\n") {
		from, to = from-len(indent), len(c.text)-len(after)+len("\n")
	}
	c.replace(from, to, comments)
}
