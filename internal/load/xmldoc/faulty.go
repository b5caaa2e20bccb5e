package xmldoc

import (
	"strings"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/text/source"
)

// The scanner's second reading of a start tag, once the first has met a mistake.

const (
	curlyQuotes = "“”„‘’‚«»″`´"
	separators  = space + noBreak + ","
	lookahead   = 1000 // how many bytes of a line a guess looks at
)

type tagState struct {
	guessed bool
	lost    bool // a mistake has been reported, and no attribute has been read since
}

// mistake reports what leaves the rest of the tag readable.
func (s *scanner) mistake(e *source.Error) {
	s.tag = tagState{guessed: true}
	s.errors.Add(e)
}

// lose reports what may make nonsense of the text after it, so it is silent until that makes sense again.
func (s *scanner) lose(start, end int, format string, args ...any) {
	if !s.tag.lost {
		s.errors.Add(s.errorf(start, end, format, args...))
	}
	s.tag = tagState{guessed: true, lost: true}
}

func (s *scanner) faultyStartTag(t *token) {
	if s.tag = (tagState{}); leadingName(s.rest()) == "" {
		s.nameless(t)
		return
	}
	word := s.takeWord("")
	s.checkName(word, "an element")
	t.text = leadingName(word)
	for nameEnd := s.at; !s.errors.Full(); {
		s.skipSeparators(nameEnd)
		if s.takeTagEnd(t) {
			t.guessed = s.tag.guessed
			return
		}
		if endsTag(s.rest()) {
			s.at = len(strings.TrimRight(s.text[:s.at], space))
			break
		}
		s.faultyAttribute()
	}
	t.kind, t.guessed = unclosedTag, true
	if end := s.at; s.takeBrokenEnd() {
		t.kind = voidTag
		if !s.tag.lost {
			s.errors.Add(s.neverClosed(*t).WithFix(s.replace("End the tag with />", end, s.at, "/>").AsSafe()))
		}
	}
}

func (s *scanner) neverClosed(t token) *source.Error {
	return s.errorf(t.start, t.start+len("<")+len(t.text), "the tag <%s is never closed with > or />", t.text)
}

// nameless reads a < with no name after it as a tag, if only space is in the way, and otherwise as text.
func (s *scanner) nameless(t *token) {
	from := s.at
	e := s.errorf(t.start, from, "< must be followed by the name of an element; in text, write &lt;")
	s.skipSpace()
	if name := s.at; s.goodStartTag(t) {
		e.Fix = s.replace("Remove the space", from, name, "")
		e.Fix.Safe = strings.HasSuffix(strings.TrimRight(s.text[:t.start], space), ">") // after text it may be "less than"
	} else {
		if earlier := strings.TrimRight(s.text[:t.start], space); earlier != "" && !strings.HasSuffix(earlier, ">") {
			e.Fix = s.replace("Write &lt;", t.start, from, "&lt;")
		}
		s.plainText(t)
	}
	t.guessed = true
	s.errors.Add(e)
}

// endsTag reports whether a tag ends at the start of text, rightly or not.
func endsTag(text string) bool {
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, `\>`) || strings.HasPrefix(text, "?>") {
		text = strings.TrimLeft(text[1:], space)
	}
	return text == "" || text[0] == '<' || text[0] == '>'
}

// takeBrokenEnd takes what was meant for />.
func (s *scanner) takeBrokenEnd() bool {
	from := s.at
	if s.skipSpace(); !s.take("/") && !s.take(`\`) && !s.take("?") {
		s.at = from
		return false
	}
	from = s.at
	if s.skipSpace(); !s.take(">") {
		s.at = from
	}
	return true
}

// takeWord takes the text up to a separator, the end of the tag, or one of stops.
func (s *scanner) takeWord(stops string) string {
	rest := s.rest()
	for i, r := range rest {
		if strings.ContainsRune(separators, r) || strings.ContainsRune(stops, r) || endsTag(rest[i:]) {
			rest = rest[:i]
			break
		}
	}
	s.at += len(rest)
	return rest
}

// skipSeparators passes over space, and over what was typed for it, which leaves no doubt about the tag.
func (s *scanner) skipSeparators(elementNameEnd int) {
	for s.skipSpace(); !s.errors.Full(); s.skipSpace() {
		switch start := s.at; {
		case s.take(noBreak):
			e := s.noBreakSpace(start)
			e.Fix.Safe = !s.tag.lost // or else it may be in a value
			s.errors.Add(e)
		case !s.take(","):
			return
		case !s.tag.lost:
			what, instead := "attributes", " "
			if start == elementNameEnd {
				what = "the parts of a tag"
			}
			if endsTag(s.rest()) || isSpace(s.text[s.at]) {
				instead = ""
			}
			e := s.errorf(start, s.at, "%s are separated by spaces, not commas", what)
			s.errors.Add(e.WithFix(s.replace("Remove the comma", start, s.at, instead).AsSafe()))
		}
	}
}

func (s *scanner) noBreakSpace(at int) *source.Error {
	end := at + len(noBreak)
	return s.errorf(at, end, "this is a no-break space; type an ordinary one").WithFix(s.replace("Use an ordinary space", at, end, " "))
}

// checkName checks the word that was just taken.
func (s *scanner) checkName(word, what string) bool {
	at := strayInName(word)
	if at >= 0 {
		stray, size := utf8.DecodeRuneInString(word[at:])
		at += s.at - len(word)
		s.lose(at, at+size, "the name of %s cannot hold %q", what, stray)
	}
	return at < 0
}

func (s *scanner) faultyAttribute() {
	start := s.at
	if s.lacksEquals() {
		return
	}
	name := s.takeWord("=")
	nameEnd, isNamed := s.at, s.checkName(name, "an attribute")
	if name == "" {
		s.lose(start, start+len("="), "an attribute needs a name before =")
	}
	if strings.HasPrefix(strings.TrimLeft(s.rest(), space+noBreak), "=") {
		s.skipSeparators(0)
		s.take("=")
		nameEnd = s.at
		s.skipSeparators(0)
		isSpaced := s.at > nameEnd
		if !endsTag(s.rest()) && (!isSpaced || !beginsAttribute(s.rest())) {
			s.faultyValue(start, name, isNamed && name != "")
			return
		}
		s.at = nameEnd
	}
	s.lose(start, nameEnd, `the attribute %s needs a value, as in %[1]s="…"`, name)
}

// lacksEquals reads name"value", if that is here.
func (s *scanner) lacksEquals() bool {
	start := s.at
	name := s.takeName()
	s.skipSpace()
	quote := s.at
	if name == "" || s.tag.lost || !isSpace(s.text[start-1]) || !s.takeQuoted() || !followsValue(s.rest()) {
		s.at = start
		return false
	}
	e := s.errorf(start, s.at, `the attribute %s needs = before its value, as in %[1]s="…"`, name)
	s.mistake(e.WithFix(s.replace("Insert =", start+len(name), quote, "=")))
	e.Fix.Safe = !strings.ContainsAny(name, curlyQuotes) // which a name may hold, but was not meant to
	s.attrs = append(s.attrs, attrSpan{start, s.at, name, s.text[quote+1 : s.at-1]})
	return true
}

func beginsAttribute(text string) bool {
	name := leadingName(text)
	return name != "" && strings.HasPrefix(strings.TrimLeft(text[len(name):], space), "=")
}

// followsValue reports whether text is what a tag may have after a value.
func followsValue(text string) bool {
	rest := strings.TrimLeft(text, separators)
	return endsTag(rest) || len(rest) < len(text) && beginsAttribute(rest)
}

func (s *scanner) faultyValue(start int, name string, isNamed bool) {
	var value string
	var e *source.Error
	switch {
	case s.sees(`"`) || s.sees(`'`):
		value, e = s.quotedValue(start, name)
	case !isNamed:
		s.takeWord("")
	default:
		from := s.at
		value = s.unquotedValue()
		e = s.errorf(start, s.at, `the value of %s must be in straight quotes, as in %[1]s="…"`, name)
		if followsValue(s.rest()) && !strings.Contains(value, `"`) {
			e.Fix = s.replace("Put the value in straight quotes", from, s.at, `"`+value+`"`)
			e.Fix.Safe = !s.tag.lost && !strings.ContainsAny(value, "<>") && isWholeValue(s.text[from:s.at], value, s.rest())
		}
	}
	if !isNamed {
		return
	}
	s.attrs = append(s.attrs, attrSpan{start, s.at, name, value})
	if s.tag.lost = false; e != nil {
		s.mistake(e)
		s.tag.lost = !followsValue(s.rest())
	}
}

// isWholeValue reports whether what was typed without straight quotes can only have been this value: it has taken
// in no other attribute, and has not been cut short at a "greater than".
func isWholeValue(typed, value, rest string) bool {
	if first, _ := utf8.DecodeRuneInString(typed); strings.ContainsRune(curlyQuotes, first) {
		return true
	}
	after, endsTag := strings.CutPrefix(strings.TrimLeft(rest, space), ">")
	after = strings.TrimLeft(before(after[:min(len(after), 200)], "\n"), space)
	return typed == value && !strings.ContainsAny(value, space+"=") && (!endsTag || after == "" || after[0] == '<')
}

// quotedValue takes a value that begins rightly. One that has swallowed what comes after it shows
// that only by the nonsense that follows the next quote.
func (s *scanner) quotedValue(start int, name string) (string, *source.Error) {
	quote, from := s.text[s.at:s.at+1], s.at+1
	closed := s.takeQuoted()
	value, lacks := s.text[from:s.at], "lacks"
	if closed {
		value, lacks = value[:len(value)-1], "seems to lack"
	}
	if closed && followsValue(s.rest()) {
		return value, nil
	}
	length := lengthMeant(value, closed)
	if length < 0 {
		return value, nil
	}
	s.at = from + length
	value = strings.TrimRight(value[:length], space)
	if last, size := utf8.DecodeLastRuneInString(value); strings.ContainsRune(quotes+curlyQuotes, last) && strings.Count(value, string(last))%2 == 1 {
		value = value[:len(value)-size] // it was meant to close the value
	}
	e := s.errorf(start, s.at, "the value of %s %s its closing quote", name, lacks)
	return value, e.WithFix(s.replace("Close the quote", from+len(value), s.at, quote))
}

// lengthMeant finds where a value runs into the end of its tag or into the next attribute. It is -1 if it does neither.
func lengthMeant(value string, closed bool) int {
	upToTagEnd := func(text string) int {
		if end := strings.LastIndexByte(text, '>'); end >= 0 {
			text = strings.TrimSuffix(text[:end], "/")
		}
		return len(strings.TrimRight(text, space))
	}
	if end := strings.IndexByte(value, '>'); end >= 0 {
		for i := end; i+1 < len(value); i++ {
			if value[i] == '<' && (strings.ContainsRune("/!?", rune(value[i+1])) || leadingName(value[i+1:]) != "") {
				return upToTagEnd(value[:i])
			}
		}
	}
	if !closed {
		return upToTagEnd(before(value, "\n"))
	}
	return lastAssignment(value)
}

// lastAssignment finds the space before the name= that text ends with. It is -1 if text ends otherwise.
func lastAssignment(text string) int {
	rest, assigns := strings.CutSuffix(strings.TrimRight(text, space), "=")
	if !assigns {
		return -1
	}
	rest = strings.TrimRight(rest, space)
	if gap := strings.LastIndexAny(rest, space); gap >= 0 && IsName(rest[gap+1:]) {
		return len(strings.TrimRight(rest[:gap], space))
	}
	return -1
}

// unquotedValue takes a value that is in the wrong quotes, or lacks the first, or has none.
func (s *scanner) unquotedValue() string {
	line := before(s.rest()[:min(len(s.rest()), lookahead)], "\n")
	opening := 0
	if first, size := utf8.DecodeRuneInString(line); strings.ContainsRune(curlyQuotes, first) {
		opening = size
	}
	for i, r := range line[opening:] {
		value, end := line[opening:opening+i], opening+i+utf8.RuneLen(r)
		if !strings.ContainsRune(quotes+curlyQuotes, r) {
			continue
		}
		if lastAssignment(value) >= 0 || strings.Contains(value, "/>") {
			break
		}
		if followsValue(s.text[s.at+end:]) {
			s.at += end
			return value
		}
	}
	s.at += opening
	from := s.at
	for s.takeWord(""); s.sees(",") && !followsValue(s.rest()); s.takeWord("") {
		s.at = len(s.text) - len(strings.TrimLeft(s.rest(), ","))
	}
	return s.text[from:s.at]
}
