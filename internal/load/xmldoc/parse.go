package xmldoc

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"github.com/ticktree/ticktree/internal/text/source"
)

const space = " \t\n\r"

// Read parses a file. Its size may be 0 if it is not known.
//
// After a mistake that leaves no doubt about the structure, such as a repeated attribute,
// there is both a Document and an error.
func Read(name string, r io.Reader, size int64, budget *Budget) (*Document, error) {
	if err := budget.checkBytes(name, size); err != nil {
		return nil, err
	}
	allowed := maxBytes - budget.bytes + 1
	limited := &io.LimitedReader{R: r, N: allowed}
	text, wide, err := decode(limited, size)
	if err != nil {
		return nil, &source.Error{Pos: source.Place(name, 0, 0), Err: err}
	}
	if err := budget.checkBytes(name, allowed-limited.N); err != nil {
		return nil, err
	}
	budget.bytes += allowed - limited.N
	if len(text) == 0 {
		return nil, source.Errorf(source.Place(name, 1, 1), "the file is empty")
	}
	file := &source.File{Name: name, Text: string(text)}
	if err := checkText(file, wide); err != nil {
		return nil, err
	}
	if err := budget.checkElements(file, text); err != nil {
		return nil, err
	}
	p := parser{file: file, input: parse.NewInputBytes(text), budget: budget, doc: &Document{}}
	p.lexer = xml.NewLexer(p.input)
	if err := p.document(); err != nil {
		p.errors.Add(err)
		p.doc = nil
	}
	return p.doc, p.errors.Err()
}

// A parser takes only offsets from the lexer, and text from the file: the lexer blanks the
// newlines of attribute values in its own buffer.
type parser struct {
	file   *source.File
	input  *parse.Input
	lexer  *xml.Lexer
	budget *Budget
	errors source.List // those that parsing can go on after

	doc   *Document
	open  []*Element
	attrs []Attr // scratch
	between
}

type token struct {
	kind  xml.TokenType
	text  string
	start int
}

func (p *parser) next() token {
	kind, data := p.lexer.Next()
	end := p.input.Offset()
	return token{kind, p.file.Text[end-len(data) : end], end - len(data)}
}

func (p *parser) errorf(offset int, format string, args ...any) error {
	return source.Errorf(p.file.At(offset), format, args...)
}

func (p *parser) document() error {
	for {
		var err error
		switch t := p.next(); t.kind {
		case xml.ErrorToken:
			return p.finish()
		case xml.StartTagToken:
			err = p.startTag(t)
		case xml.EndTagToken:
			err = p.endTag(t)
		case xml.StartTagPIToken:
			err = p.instruction(t)
		default:
			err = p.content(t)
		}
		if err != nil {
			return err
		}
	}
}

func (p *parser) finish() error {
	switch {
	case len(p.open) > 0:
		e := p.open[len(p.open)-1]
		return source.Errorf(e.Pos, "<%s> is never closed", e.Name)
	case p.doc.Root == nil:
		return p.errorf(0, "the file is empty: it has no XML element")
	}
	p.doc.After, _ = p.takeNotes()
	return nil
}

func (p *parser) content(t token) error {
	switch t.kind {
	case xml.CommentToken:
		text, closed := strings.CutSuffix(t.text[len("<!--"):], "-->")
		if !closed {
			return p.errorf(t.start, "the comment is never closed with -->")
		}
		p.addNote(Comment, text)
	case xml.DOCTYPEToken:
		if p.doc.Root != nil {
			return p.errorf(t.start, "a DOCTYPE belongs before the top element")
		}
		p.addNote(Directive, t.text)
	default:
		if rest := strings.TrimLeft(t.text, space); rest != "" && len(p.open) == 0 {
			at, text := t.start+len(t.text)-len(rest), strings.TrimSpace(rest)
			if p.doc.Root == nil {
				return p.errorf(at, "this is not a tree file: it begins with the text %.20q, where XML has an element", text)
			}
			return p.errorf(at, "the text %.20q is outside every XML element", text)
		}
		if t.kind == xml.TextToken {
			p.addText(unescape(t.text), p.file.At(t.start))
			break
		}
		text, closed := strings.CutSuffix(t.text[len("<![CDATA["):], "]]>")
		if !closed {
			return p.errorf(t.start, "the CDATA section is never closed with ]]>")
		}
		p.addText(text, p.file.At(t.start+len("<![CDATA[")))
	}
	return nil
}

func (p *parser) instruction(first token) error {
	t := p.next()
	for t.kind == xml.AttributeToken {
		t = p.next()
	}
	switch {
	case t.kind != xml.StartTagClosePIToken:
		return p.errorf(first.start, "<? is never closed with ?>")
	case strings.EqualFold(first.text, "<?xml"):
		p.doc.Declared = true
	default:
		p.addNote(Directive, p.file.Text[first.start:t.start+len(t.text)])
	}
	return nil
}

func (p *parser) startTag(t token) error {
	e := &Element{Name: t.text[1:], Pos: p.file.At(t.start)}
	if e.Name == "" {
		return p.errorf(t.start, "< must be followed by the name of an element; in text, write &lt;")
	}
	if err := p.checkName(e.Name, t.start+1, "an element"); err != nil {
		return err
	}
	switch depth := len(p.open); {
	case depth == maxDepth:
		return p.budget.refuse(e.Pos, "the tree is deeper than the limit of 1,000 levels")
	case depth > 0:
		p.open[depth-1].Children = append(p.open[depth-1].Children, e)
	case p.doc.Root != nil:
		return p.errorf(t.start, "<%s> comes after the end of <%s>; a file has one top element", e.Name, p.doc.Root.Name)
	default:
		p.doc.Root = e
	}
	p.budget.elements++
	e.Before, e.Gap = p.takeNotes()

	p.attrs = p.attrs[:0]
	for t = p.next(); t.kind == xml.AttributeToken; t = p.next() {
		if err := p.attribute(e, t); err != nil {
			return err
		}
	}
	e.Attrs = p.distinctAttrs()
	switch t.kind {
	case xml.StartTagCloseToken:
		p.open = append(p.open, e)
	case xml.StartTagCloseVoidToken:
	default:
		return source.Errorf(e.Pos, "the tag <%s is never closed with > or />", e.Name)
	}
	return nil
}

func (p *parser) endTag(t token) error {
	name, closed := strings.CutSuffix(t.text[len("</"):], ">")
	name = strings.TrimRight(name, space)
	if !closed || strayInName(name) >= 0 {
		return p.errorf(t.start, "an end tag is </Name>, not %.30q", t.text)
	}
	if len(p.open) == 0 {
		return p.errorf(t.start, "</%s> closes nothing", name)
	}
	e := p.open[len(p.open)-1]
	if name != e.Name {
		return p.errorf(t.start, "</%s> does not match <%s>, which was opened on line %d", name, e.Name, e.Pos.Line())
	}
	e.Inside, _ = p.takeNotes()
	p.open = p.open[:len(p.open)-1]
	return nil
}

func (p *parser) attribute(e *Element, t token) error {
	end := t.start + len(t.text)
	start := end - len(strings.TrimLeft(t.text, space))
	name := p.file.Text[start : start+len(p.lexer.Text())]
	quoted := p.file.Text[end-len(p.lexer.AttrVal()) : end]
	if rest, comma := strings.CutPrefix(name, ","); comma {
		p.errors.Addf(p.file.At(start), "attributes are separated by spaces, not commas")
		if name, start = rest, start+1; start == end {
			return nil
		}
	}
	if err := p.checkAttribute(e, name, quoted, start); err != nil {
		return err
	}
	raw := quoted[1 : len(quoted)-1]
	p.attrs = append(p.attrs, Attr{
		Name: name, Value: unescape(raw), Pos: p.file.At(start),
		OwnLine: strings.Contains(p.file.Text[t.start:start], "\n"),
		Wrapped: strings.Contains(raw, "\n"),
	})
	return nil
}

func (p *parser) checkAttribute(e *Element, name, quoted string, start int) error {
	if name == "" || quoted == "" || strayInName(name) >= 0 {
		// A value that swallowed the next tag shows itself only by what follows it.
		if n := len(p.attrs); n > 0 && strings.Contains(p.attrs[n-1].Value, ">") && strings.ContainsAny(name, `"'`) {
			return source.Errorf(p.attrs[n-1].Pos, "the value of %s seems to lack its closing quote", p.attrs[n-1].Name)
		}
	}
	if strings.HasPrefix(name, "<") {
		return source.Errorf(e.Pos, "the tag <%s is never closed with > or />", e.Name)
	}
	if err := p.checkName(name, start, "an attribute"); err != nil {
		return err
	}
	switch {
	case name == "":
		return p.errorf(start, "an attribute needs a name before =")
	case quoted == "":
		return p.errorf(start, `the attribute %s needs a value, as in %[1]s="…"`, name)
	case quoted[0] != '"' && quoted[0] != '\'':
		return p.errorf(start, `the value of %s must be in straight quotes, as in %[1]s="…"`, name)
	case len(quoted) < 2 || quoted[len(quoted)-1] != quoted[0]:
		return p.errorf(start, "the value of %s lacks its closing quote", name)
	}
	return nil
}

func (p *parser) checkName(name string, start int, what string) error {
	at := strayInName(name)
	if at < 0 {
		return nil
	}
	switch stray, _ := utf8.DecodeRuneInString(name[at:]); stray {
	case '\u00a0':
		return p.errorf(start+at, "this is a no-break space; type an ordinary one")
	case ',':
		return p.errorf(start+at, "the parts of a tag are separated by spaces, not commas")
	default:
		return p.errorf(start+at, "the name of %s cannot hold %q", what, stray)
	}
}

// distinctAttrs returns a copy of the tag's attributes, less the repeats, which it reports.
func (p *parser) distinctAttrs() []Attr {
	if len(p.attrs) == 0 {
		return nil
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(p.attrs), func(a Attr) bool {
		repeated := seen[a.Name]
		if repeated {
			p.errors.Addf(a.Pos, "the attribute %s is given twice", a.Name)
		}
		seen[a.Name] = true
		return repeated
	})
}
