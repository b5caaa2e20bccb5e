package xmldoc

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// BehaviorTree.CPP takes the first element of a file, and passes over most of what stands around it.
// So do we, with a warning.

// strayText deals with text outside the top element. It returns an error if the file is no XML at all.
func (p *parser) strayText(t token, at int, text string) error {
	firstLine := p.file.Span(at, at+len(before(text, "\n")))
	switch {
	case t.guessed:
	case p.doc.Root == nil:
		return p.leadingText(t, firstLine, text)
	case p.ignoredFrom > 0 && t.end < len(p.text):
		return nil
	case strings.HasPrefix(text, noBreak):
		p.errors.Add(p.noBreakSpace(at))
	default: // no reader takes a file that ends in text
		p.errors.Addf(firstLine, "the text %.20q is outside every XML element", text)
	}
	p.doc.Guessed = true
	return nil
}

func (p *parser) leadingText(t token, firstLine source.Pos, text string) error {
	_, tagBeginsLine := p.indent(t.end)
	mistake := source.Errorf(firstLine, "this is not a tree file: it begins with the text %.20q, where XML has an element", text)
	switch {
	case t.end == len(p.text), !tagBeginsLine && !strings.HasSuffix(strings.TrimRight(p.text, space), ">"):
		return mistake
	case strings.HasSuffix(text, ">") && p.unclosedCounts()[leadingName(text)] < 0: // the top element's start tag, less its <
		p.doc.Guessed = true
		p.excuses++
		p.errors.Add(mistake)
	default:
		p.addText(unescape(t.text), p.file.At(t.start))
		p.warnings.Addf(firstLine, "the text %.20q before the top element is ignored; remove it, or make it a comment", text)
	}
	return nil
}

// noteIgnored notices the first token after a sound top element that is more than a comment.
// After an empty one, it is likelier that the element has ended too soon.
func (p *parser) noteIgnored(t token) {
	root := p.doc.Root
	if p.ignoredFrom > 0 || root == nil || len(p.open) > 0 || len(root.Children) == 0 || p.doc.Guessed || t.guessed {
		return
	}
	rest := strings.TrimLeft(p.text[t.start:t.end], space)
	isLastText := t.kind == textToken && t.end == len(p.text)
	if rest == "" || isLastText || t.kind == commentToken || t.kind == instructionToken && !isDeclaration(t) {
		return
	}
	p.ignoredFrom = t.end - len(rest)
	p.addText(p.text[t.start:p.ignoredFrom], source.Pos{})
	p.addNote(Directive, strings.TrimRight(p.text[p.ignoredFrom:], space))
	p.doc.After, _ = p.takeNotes()
	at := p.file.At(p.ignoredFrom).Cover(len(strings.TrimRight(before(rest, "\n"), space)))
	p.warnings.Add(source.Errorf(at, "all from here on is ignored, since it comes after the end of <%s>; move it inside, or remove it", root.Name).
		Relate(root.Pos, "this is the top element"))
}

func isDeclaration(t token) bool {
	return strings.EqualFold(before(t.text[1:], space+">"), "?xml") || strings.EqualFold(t.text, "<?xml?>")
}

// noteLateInstruction finds the first <?…?> that comes after anything but its like.
func (p *parser) noteLateInstruction(t token) {
	switch {
	case t.kind != instructionToken:
		p.hasContent = p.hasContent || strings.TrimLeft(p.text[t.start:t.end], space) != ""
	case p.hasContent && p.doc.LateInstruction == (source.Pos{}):
		p.doc.LateInstruction = p.file.Span(t.start, t.end)
	}
}
