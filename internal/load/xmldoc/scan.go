package xmldoc

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

const (
	space   = " \t\n\r"
	quotes  = `"'`
	noBreak = "\u00a0"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	textToken
	cdataToken
	commentToken
	doctypeToken
	instructionToken
	openTag     // <A>
	voidTag     // <A/>
	unclosedTag // <A with neither ending, which the parser reports
	endTag      // </A>
)

type token struct {
	kind       tokenKind
	start, end int
	text       string // a tag's name, or what a comment or CDATA section encloses, or else all of it
	guessed    bool   // it has a mistake, and could be read in another way
}

// A scanner cuts a file into tokens, and reports what is wrong within each. It is written out
// because XML lexers cannot be told where to take up again after a mistake.
//
// It reads a token as XML has it, and only if that fails does it guess, so no guess can change the
// meaning of a good file. A failed reading may have gone far; the fields below keep any stretch of
// the file from being passed over in vain twice, so that scanning is linear.
type scanner struct {
	file   *source.File
	text   string
	at     int
	errors source.List // scanning ends when it is full

	attrs []attrSpan // of the latest start tag
	tag   tagState

	failedAt    int             // how far the reading of a tag has gone before it failed
	neverCloses map[string]bool // the closers that the rest of the file lacks
}

func newScanner(file *source.File) *scanner { return &scanner{file: file, text: file.Text} }

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scanner) take(prefix string) bool {
	seen := s.sees(prefix)
	if seen {
		s.at += len(prefix)
	}
	return seen
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' }

func (s *scanner) skipSpace() {
	for s.at < len(s.text) && isSpace(s.text[s.at]) {
		s.at++
	}
}

func (s *scanner) takeName() string {
	name := leadingName(s.rest())
	s.at += len(name)
	return name
}

// before returns text up to the first of some characters, or all of it.
func before(text, chars string) string {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return text[:i]
	}
	return text
}

func (s *scanner) errorf(start, end int, format string, args ...any) *source.Error {
	return source.Errorf(s.file.Span(start, end), format, args...)
}

func (s *scanner) replace(title string, start, end int, text string) *source.Fix {
	return source.Replace(title, s.file.Span(start, end), text)
}

func (s *scanner) next() token {
	t := token{start: s.at}
	switch {
	case s.at == len(s.text) || s.errors.Full():
	case !s.take("<"):
		s.plainText(&t)
	case s.take("/"):
		s.endTag(&t)
	case s.take("!--"):
		s.section(&t, commentToken, "comment", "-->")
	case s.take("![CDATA["):
		s.section(&t, cdataToken, "CDATA section", "]]>")
	case s.take("!DOCTYPE"):
		s.doctype(&t)
	case s.take("!"):
		s.errors.Add(s.errorf(t.start, s.at, "a comment begins with <!--"))
		t.kind, t.text, t.guessed = commentToken, s.restOfTag(), true
	case s.take("?"):
		s.instruction(&t)
	default:
		s.startTag(&t)
	}
	t.end = s.at
	return t
}

func (s *scanner) plainText(t *token) {
	s.at += len(before(s.rest(), "<"))
	t.kind, t.text = textToken, s.text[t.start:s.at]
}

// restOfTag takes the text up to a >, or if another tag comes first, the rest of the line.
func (s *scanner) restOfTag() string {
	text := before(s.rest(), "<>")
	if strings.HasPrefix(s.text[s.at+len(text):], ">") {
		s.at += len(text) + len(">")
		return text
	}
	text = strings.TrimRight(before(text, "\n"), space)
	s.at += len(text)
	return text
}

func (s *scanner) endTag(t *token) {
	t.kind, t.text = endTag, s.takeName()
	if s.skipSpace(); s.take(">") {
		return
	}
	s.at = t.start + len("</")
	inner := strings.Trim(s.restOfTag(), space+noBreak+"/")
	t.text, t.guessed = leadingName(inner), true
	e := s.errorf(t.start, s.at, "an end tag is </Name>, not %.30q", s.text[t.start:s.at])
	if tag := "</" + inner + ">"; inner != "" && inner == t.text {
		e.Fix = s.replace("Write "+tag, t.start, s.at, tag).AsSafe()
	}
	s.errors.Add(e)
}

// section reads a comment or CDATA. One that is never closed ends before the next line that begins with a tag.
func (s *scanner) section(t *token, kind tokenKind, what, closer string) {
	t.kind = kind
	if !s.neverCloses[closer] {
		if text, _, closed := strings.Cut(s.rest(), closer); closed {
			t.text, s.at = text, s.at+len(text)+len(closer)
			return
		}
		if s.neverCloses == nil {
			s.neverCloses = map[string]bool{}
		}
		s.neverCloses[closer] = true
	}
	from := s.at
	for line := range strings.Lines(s.rest()) {
		if s.at > from && strings.HasPrefix(strings.TrimLeft(line, space), "<") {
			break
		}
		s.at += len(line)
	}
	t.text, t.guessed = strings.TrimRight(s.text[from:s.at], space), true
	s.at = from + len(t.text)
	e := s.errorf(t.start, from, "the %s is never closed with %s", what, closer)
	if !strings.ContainsAny(t.text, "<>") {
		e.Fix = s.replace("Close the "+what, s.at, s.at, " "+closer)
	}
	s.errors.Add(e)
}

func (s *scanner) doctype(t *token) {
	quoted, inSubset := false, false
	for ; s.at < len(s.text) && (quoted || inSubset || !s.sees(">")); s.at++ {
		switch c := s.text[s.at]; {
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '[' || c == ']'):
			inSubset = c == '['
		}
	}
	if t.guessed = !s.take(">"); t.guessed {
		s.errors.Add(s.errorf(t.start, t.start+len("<!DOCTYPE"), "the DOCTYPE is never closed with >"))
	}
	t.kind, t.text = doctypeToken, s.text[t.start:s.at]
}

func (s *scanner) instruction(t *token) {
	from, heedsQuotes := s.at, t.start >= s.failedAt
	for s.at < len(s.text) && !s.sees(">") && (heedsQuotes || !s.sees("<")) {
		if heedsQuotes && s.take("=") {
			s.skipSpace()
			s.takeQuoted()
		} else {
			s.at++
		}
	}
	if !strings.HasSuffix(s.text[from:s.at], "?") || !s.take(">") {
		s.failedAt, s.at, t.guessed = max(s.failedAt, s.at), from, true
		mistake := "<? is never closed with ?>"
		if s.restOfTag(); strings.HasSuffix(s.text[from:s.at], "?>") {
			mistake = "a value between <? and ?> lacks a quote"
		}
		s.errors.Add(s.errorf(t.start, from, "%s", mistake))
	}
	t.kind, t.text = instructionToken, s.text[t.start:s.at]
}

// takeQuoted takes a quoted value, if one begins here, and reports whether it was closed.
func (s *scanner) takeQuoted() bool {
	if !s.sees(`"`) && !s.sees(`'`) {
		return false
	}
	length := strings.IndexByte(s.text[s.at+1:], s.text[s.at])
	if length < 0 {
		s.at = len(s.text)
		return false
	}
	s.at += length + 2
	return true
}

// An attrSpan is where an attribute is: name="value" goes from start to end.
type attrSpan struct {
	start, end  int
	name, value string // as they are written
}

func (s *scanner) startTag(t *token) {
	if !s.goodStartTag(t) {
		s.faultyStartTag(t)
	}
}

// goodStartTag reads what follows a <, unless it has a mistake.
func (s *scanner) goodStartTag(t *token) bool {
	from := s.at
	if s.attrs = s.attrs[:0]; from < s.failedAt {
		return false
	}
	for t.text = s.takeName(); t.text != ""; {
		if s.skipSpace(); s.takeTagEnd(t) {
			return true
		}
		if !s.goodAttribute() {
			break
		}
	}
	s.failedAt, s.at, s.attrs = s.at, from, s.attrs[:0]
	return false
}

func (s *scanner) takeTagEnd(t *token) bool {
	switch {
	case s.take("/>"):
		t.kind = voidTag
	case s.take(">"):
		t.kind = openTag
	default:
		return false
	}
	return true
}

func (s *scanner) goodAttribute() bool {
	start := s.at
	name := s.takeName()
	if s.skipSpace(); name == "" || !s.take("=") {
		return false
	}
	s.skipSpace()
	quote := s.at
	if !s.takeQuoted() {
		return false
	}
	s.attrs = append(s.attrs, attrSpan{start, s.at, name, s.text[quote+1 : s.at-1]})
	return true
}
