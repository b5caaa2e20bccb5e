package lsp

import (
	"slices"
	"strings"
)

// A yamlWord is a key or a value, with the keys that lead to it. The items of a list have no key.
//
// A YAML parser gives nothing for a file that is half typed, so this reads indentation and brackets alone.
type yamlWord struct {
	span
	path  []string
	isKey bool // a colon follows it

	mayBeKey, mayBeValue bool // by where it stands, whatever follows it
}

// A yamlLevel is a key whose value is being read, or a bracket that is open.
type yamlLevel struct {
	key     string
	indent  int
	bracket byte
}

type yamlScanner struct {
	doc      *document
	levels   []yamlLevel
	brackets int
	mayBeKey bool
	words    []yamlWord
}

// yamlWords lists the words before an offset. The last is the one that is being typed there, which may be empty.
// It has no document if the offset is in a comment.
func yamlWords(d *document, offset int) []yamlWord {
	s, start := yamlScanner{doc: d}, 0
	for line := range strings.SplitAfterSeq(d.text[:offset], "\n") {
		s.line(start, start+len(strings.TrimSuffix(line, "\n")), !strings.HasSuffix(line, "\n"))
		start += len(line)
	}
	return s.words
}

// deepestYAML is more than any schema describes.
const deepestYAML = 32

func (s *yamlScanner) word(start, end int) yamlWord {
	w := yamlWord{span: span{s.doc, start, end}, mayBeKey: s.mayBeKey, mayBeValue: !s.mayBeKey || s.brackets == 0}
	for _, level := range s.levels[:min(len(s.levels), deepestYAML)] {
		if level.bracket == 0 {
			w.path = append(w.path, level.key)
		}
	}
	return w
}

func (s *yamlScanner) line(start, end int, isLast bool) {
	text := s.doc.text
	at := end - len(strings.TrimLeft(text[start:end], " \t"))
	if s.brackets == 0 && (at < end && text[at] != '#' || isLast) {
		if strings.HasPrefix(text[at:end]+" ", "- ") { // an item may be as far left as its list's key
			at = end - len(strings.TrimLeft(text[at:end], "- "))
		}
		s.levels = slices.DeleteFunc(s.levels, func(level yamlLevel) bool { return level.indent >= at-start })
		s.mayBeKey = true
	}
	for at < end {
		switch c := text[at]; {
		case c == '#':
			if isLast {
				s.words = append(s.words, yamlWord{})
			}
			return
		case c == ' ' || c == '\t':
		case c == '{' || c == '[':
			s.levels, s.brackets, s.mayBeKey = append(s.levels, yamlLevel{bracket: c}), s.brackets+1, c == '{'
		case s.brackets > 0 && strings.IndexByte(",]}", c) >= 0:
			s.endItem(c != ',')
		default:
			if at = s.scalar(at, end, at-start); at == end && isLast && !s.words[len(s.words)-1].isKey {
				return
			}
			continue
		}
		at++
	}
	if isLast {
		s.words = append(s.words, s.word(end, end))
	}
}

func (s *yamlScanner) endItem(closes bool) {
	last := len(s.levels) - 1
	for s.levels[last].bracket == 0 {
		last--
	}
	s.levels, s.mayBeKey = s.levels[:last+1], s.levels[last].bracket == '{'
	if closes {
		s.levels, s.brackets, s.mayBeKey = s.levels[:last], s.brackets-1, false
	}
}

// scalar reads one word, with its colon if it has one, and returns where that ends.
func (s *yamlScanner) scalar(start, lineEnd, indent int) int {
	text, at := s.doc.text[:lineEnd], start
	endsKey := func() bool { return text[at] == ':' && (at+1 == lineEnd || text[at+1] == ' ') }
	var w yamlWord
	if isQuote(text[start]) {
		inner, _, _ := strings.Cut(text[start+1:], text[start:start+1])
		w, at = s.word(start+1, start+1+len(inner)), min(start+len(inner)+2, lineEnd)
	} else {
		for at < lineEnd && !endsKey() && !strings.HasPrefix(text[at:], " #") && (s.brackets == 0 || strings.IndexByte(",]}", text[at]) < 0) {
			at++
		}
		w = s.word(start, at)
	}
	if w.isKey = at < lineEnd && endsKey(); w.isKey {
		s.levels, s.mayBeKey, at = append(s.levels, yamlLevel{key: strings.TrimSpace(w.text()), indent: indent}), false, at+1
	}
	s.words = append(s.words, w)
	return at
}
