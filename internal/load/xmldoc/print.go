package xmldoc

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// Past this many levels indentation shows nothing, and would make the output quadratic.
var indentation = strings.Repeat("  ", 64)

// Bytes prints the document as UTF-8, one tag a line. Reading and printing that gives it again.
func (d *Document) Bytes() []byte {
	var p printer
	if d.Declared {
		p.WriteString(`<?xml version="1.0" encoding="UTF-8"?>`)
	}
	p.element(d.Root, 0)
	p.notes(d.After, 0)
	p.WriteByte('\n')
	return p.Bytes()
}

type printer struct {
	bytes.Buffer
	follows bool // something came before at this level, so a blank line separates
}

func (p *printer) line(depth int, gap bool) {
	if gap && p.follows {
		p.WriteByte('\n')
	}
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(indentation[:min(2*depth, len(indentation))])
	p.follows = true
}

func (p *printer) element(e *Element, depth int) {
	p.notes(e.Before, depth)
	p.line(depth, e.Gap)
	p.WriteString("<" + e.Name)
	for _, a := range e.Attrs {
		p.attribute(a, depth)
	}
	switch {
	case len(e.Children) == 0 && len(e.Inside) == 0:
		p.WriteString("/>")
		return
	case len(e.Children) == 0 && len(e.Inside) == 1 && e.Inside[0].Kind == Text:
		p.WriteByte('>')
		p.note(e.Inside[0])
	default:
		p.WriteByte('>')
		p.follows = false
		for _, child := range e.Children {
			p.element(child, depth+1)
		}
		p.notes(e.Inside, depth+1)
		p.line(depth, false)
	}
	p.WriteString("</" + e.Name + ">")
}

func (p *printer) attribute(a Attr, depth int) {
	if a.OwnLine {
		p.line(depth+2, false)
	} else {
		p.WriteByte(' ')
	}
	p.WriteString(a.Name + `="`)
	if a.Wrapped && strings.Contains(a.Value, "\n") {
		p.escape(a.Value, `&<"`)
	} else {
		p.escape(a.Value, "&<\"\n\t")
	}
	p.WriteByte('"')
}

func (p *printer) notes(notes []Note, depth int) {
	for _, note := range notes {
		if note.Trailing {
			p.WriteByte(' ')
		} else {
			p.line(depth, note.Gap)
		}
		p.note(note)
	}
}

func (p *printer) note(note Note) {
	switch note.Kind {
	case Comment:
		p.WriteString("<!--")
		p.escape(note.Text, "")
		p.WriteString("-->")
	case Text:
		p.escape(note.Text, "&<>")
	case Directive:
		p.escape(note.Text, "")
	}
}

var entities = map[rune]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;"}

// escape writes the special characters as entities, and so too those that would drive a terminal.
func (p *printer) escape(text, special string) {
	for _, r := range text {
		switch {
		case !strings.ContainsRune(special, r) && (!unicode.IsControl(r) || r == '\n' || r == '\t'):
			p.WriteRune(r)
		case entities[r] != "":
			p.WriteString(entities[r])
		default:
			p.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		}
	}
}
