package xmldoc

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// An end tag that does not match may be misspelt, or stray, or come after one that is missing.
// What tells these apart is which names the whole file opens more often than it closes, or less
// often, and after that the indentation.

// An opened is an element whose end tag is still to come.
type opened struct {
	*Element
	tagEnd  int      // just past its start tag
	endTag  int      // its index in parser.endTags
	shaky   bool     // its start tag was a guess, so it may not have been meant to stay open
	usurper *Element // a namesake inside it, whose end tag was indented as this one's would be
}

// doubts are what earlier mistakes have made uncertain.
type doubts struct {
	unclosed map[string]int  // by name, start tags less end tags, but for those explained; nil until it is needed
	late     map[string]int  // by name, end tags still to come for elements that have been closed without
	excuses  int             // how many mistakes of nesting may be due to tags in a comment that was never closed
	suspect  *source.Related // what is good XML, but looks as if it had swallowed a tag

	hadSecondTop bool // so the top element's start tag may be missing, or its end tag early
	endsInGuess  bool // the last tag or comment was a guess, so the file may have been cut short in it
}

// mostExcuses bounds what one comment can excuse.
const mostExcuses = 100

func (p *parser) unclosedCounts() map[string]int {
	if p.unclosed == nil {
		p.unclosed = map[string]int{}
		s := newScanner(p.file)
		for t := s.next(); t.kind != endOfFile && len(p.unclosed) < maxElements; t = s.next() {
			switch t.kind {
			case openTag:
				p.unclosed[t.text]++
			case endTag:
				p.unclosed[t.text]--
			}
		}
	}
	return p.unclosed
}

// indent returns the space before a place, if it begins a line.
func (p *parser) indent(offset int) (width int, beginsLine bool) {
	line := strings.TrimRight(p.text[:offset], " \t")
	return offset - len(line), line == "" || strings.HasSuffix(line, "\n")
}

// deeper says how much further a place is indented than an element, if both begin their lines.
func (p *parser) deeper(offset int, than *Element) (by int, known bool) {
	a, aKnown := p.indent(offset)
	b, bKnown := p.indent(than.Pos.Offset())
	return a - b, aKnown && bKnown
}

func (p *parser) innermost() *opened { return &p.open[len(p.open)-1] }

func (p *parser) endTag(t token) {
	if len(p.open) == 0 || p.innermost().Name != t.text {
		p.unmatched(t)
		return
	}
	if depth := len(p.open); depth > 1 && p.open[depth-2].Name == t.text {
		parent, e := &p.open[depth-2], p.innermost()
		if e.usurper != nil {
			parent.usurper = e.usurper
		} else if by, known := p.deeper(t.start, e.Element); known && by < 0 {
			parent.usurper = e.Element
		}
	}
	p.closeWith(t)
}

func (p *parser) closeWith(t token) {
	e := p.innermost()
	e.Guessed, p.endTags[e.endTag].end = e.Guessed || t.guessed, int32(t.start)
	e.End = int32(t.end)
	e.Inside, _ = p.takeNotes()
	p.open = p.open[:len(p.open)-1]
}

// misnested reports a mistake of nesting, unless it may come from one that has been reported.
func (p *parser) misnested(e *source.Error, explained bool) {
	switch p.doc.Guessed = true; {
	case explained:
	case p.excuses > 0:
		p.excuses--
	case p.suspect != nil:
		p.errors.Add(e.WithFix(nil).Relate(p.suspect.Pos, "%s", p.suspect.Message))
	default:
		p.errors.Add(e)
	}
}

func (p *parser) unmatched(t token) {
	counts := p.unclosedCounts()
	if p.late[t.text] > 0 {
		p.late[t.text]--
		return
	}
	if len(p.open) == 0 {
		p.strayEndTag(t)
		return
	}
	e, match := p.innermost(), len(p.open)-1
	for match >= 0 && p.open[match].Name != t.text {
		match--
	}
	by, indented := p.deeper(t.start, e.Element)
	isExtra, lacksOne := counts[t.text] < 0, counts[e.Name] > 0
	switch {
	case match >= 0 && (!isExtra || lacksOne && indented && by < 0):
		p.closeUpTo(match, t)
	case lacksOne && (!indented || by <= 0):
		p.misspeltEndTag(t)
	default:
		p.strayEndTag(t)
	}
}

func (p *parser) mismatch(t token, e *Element) *source.Error {
	return p.errorf(t.start, t.end, "</%s> does not match <%s>, which was opened on line %d", t.text, e.Name, e.Pos.Line()).
		Relate(e.Pos, "<%s> is opened here", e.Name)
}

func (p *parser) misspeltEndTag(t token) {
	e := p.innermost()
	p.unclosed[e.Name]--
	p.unclosed[t.text]++
	tag := "</" + e.Name + ">"
	p.misnested(p.mismatch(t, e.Element).WithFix(p.replace("Change it to "+tag, t.start, t.end, tag)), t.guessed || e.shaky)
	e.Guessed = true
	p.closeWith(t)
}

func (p *parser) strayEndTag(t token) {
	p.unclosed[t.text]++
	mistake, previous := p.errorf(t.start, t.end, "</%s> closes nothing", t.text), p.doc.Root
	if len(p.open) > 0 {
		e := p.innermost()
		if e.Guessed, previous = true, nil; len(e.Children) > 0 {
			previous = e.Children[len(e.Children)-1]
		}
	}
	// Otherwise it is as likely that a start tag is missing.
	if previous != nil && previous.Name == t.text && p.endsJustBefore(previous, t.start) {
		mistake = mistake.Relate(previous.Pos, "this <%s> is closed already", t.text).WithFix(p.replace("Remove the end tag", t.start, t.end, ""))
	}
	p.misnested(mistake, t.guessed || len(p.open) == 0 && p.hadSecondTop)
}

// endsJustBefore reports whether e, the last element before a place, plainly ends there. It does not if
// text follows it, or if its last line is indented further than itself, as the end tag of a child would be.
func (p *parser) endsJustBefore(e *Element, offset int) bool {
	earlier := strings.TrimRight(p.text[max(offset-lookahead, 0):offset], space)
	line := earlier[strings.LastIndexByte(earlier, '\n')+1:]
	width, beginsLine := p.indent(e.Pos.Offset())
	isTooDeep := len(e.Children) > 0 && beginsLine && len(line)-len(strings.TrimLeft(line, space)) > width
	return strings.HasSuffix(line, ">") && !isTooDeep
}

// closeUpTo ends the open element at a depth with t, and those inside it without their end tags.
// One of those keeps only the children that are indented further than itself.
func (p *parser) closeUpTo(depth int, t token) {
	var loose []*Element // last first
	for len(p.open)-1 > depth {
		e := *p.innermost()
		p.open = p.open[:len(p.open)-1]
		for _, child := range slices.Backward(e.Children) {
			loose = append(loose, child)
		}
		e.Children, e.Guessed = e.Children[:0], true
		next := t.start
		for ; len(loose) > 0; loose = loose[:len(loose)-1] {
			child := loose[len(loose)-1]
			if by, known := p.deeper(child.Pos.Offset(), e.Element); known && by <= 0 {
				next = child.Pos.Offset()
				break
			}
			e.Children = append(e.Children, child)
		}
		p.missingEndTag(e, t, next)
	}
	slices.Reverse(loose)
	e := p.innermost()
	e.Children, e.Guessed = append(e.Children, loose...), true
	p.closeWith(t)
}

// missingEndTag reports that t came while e was open. next is the first tag that seems to be outside e.
func (p *parser) missingEndTag(e opened, t token, next int) {
	mistake := p.mismatch(t, e.Element)
	switch {
	case p.unclosed[e.Name] <= 0: // the end tags are only in the wrong order
		p.expectLate(e.Name)
	case e.usurper != nil:
		p.unclosed[e.Name]--
		mistake = p.mismatch(t, e.usurper)
	default:
		p.unclosed[e.Name]--
		mistake.Fix = p.closingFix(e, next)
	}
	p.misnested(mistake, e.shaky)
}

func (p *parser) expectLate(name string) {
	if p.late == nil {
		p.late = map[string]int{}
	}
	p.late[name]++
}

// closingFix closes e before the tag at next, if the layout shows that to be the place.
func (p *parser) closingFix(e opened, next int) *source.Fix {
	by, indented := p.deeper(next, e.Element)
	width, _ := p.indent(e.Pos.Offset())
	switch earlier := strings.TrimRight(p.text[:next], space); {
	case !indented || by > 0:
		return nil
	case len(e.Children) == 0 && len(earlier) == e.tagEnd:
		if width == 0 && by == 0 { // in a file without indentation, what follows may be a child
			return nil
		}
		return p.replace("End the tag with />", e.tagEnd-len(">"), e.tagEnd, "/>")
	case len(e.Children) == 0 || strings.HasSuffix(earlier, "-->"): // a comment may be about the next element
		return nil
	default:
		tag := "</" + e.Name + ">"
		return p.replace("Insert "+tag, len(earlier), len(earlier), "\n"+p.text[e.Pos.Offset()-width:e.Pos.Offset()]+tag)
	}
}

// closeAll reports the elements that are open at the end of the file, as one mistake: it was cut short.
func (p *parser) closeAll() {
	e := p.innermost()
	mistake := source.Errorf(e.Pos, "<%s> is never closed", e.Name)
	for _, outer := range slices.Backward(p.open) {
		if outer.Guessed = true; outer.Element != e.Element {
			mistake = mistake.Relate(outer.Pos, "nor is <%s>", outer.Name)
		}
	}
	if end := len(strings.TrimRight(p.text, space)); len(p.open) == 1 {
		mistake.Fix = p.replace("Insert </"+e.Name+">", end, end, "\n</"+e.Name+">")
	}
	p.misnested(mistake, p.endsInGuess || p.errors.Full())
	p.open = nil
}
