package xmldoc

import (
	"io"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// Read parses a file, and reports all of its mistakes. Its size may be 0 if it is not known.
//
// After mistakes that leave no doubt about the structure, such as a repeated attribute, there is
// both a Document and an error. Read never returns a Document that is a guess, so nothing can act on one.
func Read(name string, r io.Reader, size int64, budget *Budget) (*Document, error) {
	doc, err := Recover(name, r, size, budget)
	if doc == nil || doc.Guessed {
		return nil, err
	}
	return doc, err
}

// Recover is Read for an editor. Beside the error it gives the best Document that it can, which
// may be Guessed. There is none if the file is not text, has no element, or is past a limit.
func Recover(name string, r io.Reader, size int64, budget *Budget) (*Document, error) {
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
	if err := budget.checkElements(file); err != nil {
		return nil, err
	}
	p := parser{scanner: newScanner(file), budget: budget, doc: &Document{IsUTF16: wide}}
	if err := p.document(); err != nil || p.doc.Root == nil {
		p.errors.Add(err)
		return nil, p.errors.Err()
	}
	if !p.doc.Guessed {
		file.Rename = renamer{file, p.endTags}.rename
	}
	p.doc.Warnings = p.warnings.Err()
	return p.doc, p.errors.Err()
}

// A parser puts the scanner's tokens together as elements.
type parser struct {
	*scanner
	budget *Budget

	doc     *Document
	open    []opened
	endTags []tagPair
	between
	doubts

	warnings    source.List
	ignoredFrom int  // where what follows the top element begins, or 0
	hasContent  bool // there has been more than space and <?…?>
	nested      nestedComment
}

// document returns only an error that parsing cannot go on after.
func (p *parser) document() error {
	for t := p.next(); t.kind != endOfFile; t = p.next() {
		p.noteLateInstruction(t)
		if p.noteIgnored(t); p.ignoredFrom > 0 && len(p.open) == 0 && t.kind == endTag && !t.guessed {
			break // BehaviorTree.CPP reads no further
		}
		var err error
		switch t.kind {
		case openTag, voidTag, unclosedTag:
			err = p.element(t)
		case endTag:
			p.endTag(t)
		case textToken, cdataToken:
			err = p.characters(t)
		default:
			p.note(t)
		}
		if err != nil {
			return err
		}
		p.doc.Guessed = p.doc.Guessed || t.guessed
		if t.kind != textToken || t.guessed {
			p.endsInGuess = t.guessed
		}
	}
	if len(p.open) > 0 {
		p.closeAll()
	}
	if p.doc.Root == nil && p.errors.Err() == nil {
		return p.errorf(0, 0, "the file is empty: it has no XML element")
	}
	if p.ignoredFrom == 0 {
		p.doc.After, _ = p.takeNotes()
	}
	p.doc.Guessed = p.doc.Guessed || p.errors.Full()
	return nil
}

func (p *parser) note(t token) {
	switch {
	case t.kind == commentToken:
		p.addNote(Comment, t.text)
		if t.guessed {
			p.excuses += min(strings.Count(t.text, "<"), mostExcuses)
		} else if strings.Contains(t.text, "<!--") {
			p.noteNestedComment(t)
			p.suspect = &source.Related{Pos: p.file.At(t.start).Cover(len("<!--")), Message: "this comment holds another <!--, so it may lack its -->"}
		}
	case p.ignoredFrom > 0:
	case t.kind == doctypeToken && p.doc.Root != nil:
		p.doc.Guessed = true
		p.errors.Add(p.errorf(t.start, t.start+len("<!DOCTYPE"), "a DOCTYPE belongs before the top element"))
	case isDeclaration(t):
		p.doc.Declared = true
	default:
		p.addNote(Directive, t.text)
	}
}

func (p *parser) characters(t token) error {
	rest := strings.TrimLeft(p.text[t.start:t.end], space)
	switch {
	case len(p.open) == 0 && rest != "":
		return p.strayText(t, t.end-len(rest), strings.TrimRight(rest, space))
	case t.kind == textToken:
		p.addText(unescape(t.text), p.file.At(t.start))
		if rest != "" && p.warnOfLiveElements(t) {
			p.warned = true
		}
		if text := strings.TrimRight(rest, space); strings.HasSuffix(text, ">") {
			p.suspect = &source.Related{Pos: p.file.At(t.end - len(rest)).Cover(len(text)), Message: "this text may be a tag that lacks its <"}
		}
	default:
		p.addText(t.text, p.file.At(t.start+len("<![CDATA[")))
		if t.guessed {
			p.excuses += min(strings.Count(t.text, "<"), mostExcuses)
		}
	}
	return nil
}

func (p *parser) element(t token) error {
	e := &Element{Name: t.text, Pos: p.file.At(t.start).Cover(len("<") + len(t.text)), End: int32(t.end), Guessed: t.guessed}
	if err := p.budget.spendElement(e.Pos, len(p.open)); err != nil {
		return err
	}
	switch {
	case len(p.open) > 0:
		parent := p.innermost()
		parent.Children = append(parent.Children, e)
	case p.ignoredFrom > 0:
	case p.doc.Root != nil:
		p.secondTop(e)
	default:
		p.doc.Root = e
	}
	e.Before, e.Gap = p.takeNotes()
	e.Attrs = p.distinctAttrs()
	if t.kind == openTag || t.kind == unclosedTag && p.staysOpen(t) {
		p.open = append(p.open, opened{Element: e, tagEnd: t.end, endTag: len(p.endTags), shaky: t.guessed})
		p.endTags = append(p.endTags, tagPair{start: int32(t.start)})
	}
	return nil
}

// secondTop takes an element after the top one's end for its child, unless it is another such.
func (p *parser) secondTop(e *Element) {
	root := p.doc.Root
	if !p.hadSecondTop {
		p.misnested(source.Errorf(e.Pos, "<%s> comes after the end of <%s>; a file has one top element", e.Name, root.Name).
			Relate(root.Pos, "this is the top element"), false)
	}
	if e.Name != root.Name {
		root.Children = append(root.Children, e)
	}
	e.Guessed, root.Guessed, p.hadSecondTop = true, true, true
}

// staysOpen reports a tag that is not closed, and guesses whether it has an end tag.
func (p *parser) staysOpen(t token) bool {
	ending, hasEndTag := "/>", p.unclosedCounts()[t.text] < 0
	if hasEndTag {
		ending = ">"
		p.unclosed[t.text]++
	}
	if !p.tag.lost {
		p.errors.Add(p.neverClosed(t).WithFix(p.replace("End the tag with "+ending, t.end, t.end, ending)))
	}
	return hasEndTag
}

// distinctAttrs returns the tag's attributes, less the repeats, which it reports.
func (p *parser) distinctAttrs() []Attr {
	attrs, first := slices.Grow([]Attr(nil), len(p.attrs)), map[string]int{}
	for _, a := range p.attrs {
		gap := len(strings.TrimRight(p.text[:a.start], space))
		attr := Attr{
			Name: a.name, Value: unescape(a.value), Pos: p.file.Span(a.start, a.end),
			OwnLine: strings.Contains(p.text[gap:a.start], "\n"), Wrapped: strings.Contains(a.value, "\n"),
		}
		i, repeated := first[a.name]
		if !repeated {
			first[a.name], attrs = len(attrs), append(attrs, attr)
			continue
		}
		e := source.Errorf(attr.Pos, "the attribute %s is given twice", a.name).Relate(attrs[i].Pos, "it is first given here")
		if attr.Value == attrs[i].Value { // or else only the author knows which to keep
			e.Fix = p.replace("Remove the repeat", gap, a.end, "").AsSafe()
		}
		if p.errors.Add(e); p.errors.Full() {
			break
		}
	}
	return attrs
}
