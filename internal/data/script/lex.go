package script

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/data/value"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	literalToken
	nameToken
	symbolToken
	fieldToken // with its dot
)

type token struct {
	kind    tokenKind
	text    string
	offset  int
	literal value.Value
}

// Longer symbols come first, so that the first match is the right one.
var symbols = strings.Fields(":= += -= *= /= == != <= >= && || .. = ? : < > | ^ & + - * / ! ~ ( ) [ ] , ;")

// next reads the token after the current one.
func (p *parser) next() {
	rest := strings.TrimLeftFunc(p.code[p.token.offset+len(p.token.text):], unicode.IsSpace)
	p.token = token{offset: len(p.code) - len(rest)}
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
	case isDigit(rest, 0) || first == '.' && isDigit(rest, 1):
		p.number(rest)
	case first == '\'' || first == '"':
		text, _, closed := strings.Cut(rest[1:], rest[:1])
		if !closed {
			p.fail("this text has no closing %c", first)
		}
		p.token.kind, p.token.text, p.token.literal = literalToken, rest[:len(text)+2], value.OfText(text)
	case first == '@' || first == '_' || unicode.IsLetter(first):
		p.word(rest)
	case first == '.' && wordLength(rest[1:]) > 0:
		p.token.kind, p.token.text = fieldToken, rest[:1+wordLength(rest[1:])]
	default:
		for _, symbol := range symbols {
			if strings.HasPrefix(rest, symbol) {
				p.token.kind, p.token.text = symbolToken, symbol
				return
			}
		}
		p.fail("%q has no meaning in a script%s", first, hintAt(first))
	}
}

func hintAt(stray rune) string {
	if stray == '{' {
		return ": name an entry without braces"
	}
	return ""
}

func isDigit(text string, i int) bool { return i < len(text) && text[i] >= '0' && text[i] <= '9' }

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	}))
}

func (p *parser) word(rest string) {
	bare := strings.TrimPrefix(rest, "@")
	if wordLength(bare) == 0 {
		p.fail("a key must follow @")
	}
	p.token.kind, p.token.text = nameToken, rest[:len(rest)-len(bare)+wordLength(bare)]
	if p.token.text == "true" || p.token.text == "false" {
		p.token.kind, p.token.literal = literalToken, value.OfReal(truth(p.token.text == "true"))
	}
}

// number takes all that clings to the digits, so that 3foo is one bad number and not two statements.
func (p *parser) number(rest string) {
	end := wordLength(rest)
	hex := strings.HasPrefix(strings.ToLower(rest[:end]), "0x")
	if after := rest[end:]; !hex && strings.HasPrefix(after, ".") && !strings.HasPrefix(after, "..") {
		end += 1 + wordLength(after[1:])
	}
	if !hex && strings.ContainsAny(rest[end-1:end], "eE") && isDigit(rest, end+1) && strings.ContainsAny(rest[end:end+1], "+-") {
		end += 1 + wordLength(rest[end+1:])
	}
	text := rest[:end]
	literal, ok := value.ParseNumber(text)
	if hex {
		n, err := strconv.ParseInt(text[2:], 16, 64)
		literal, ok = value.OfInt(n), err == nil
	}
	if !ok || strings.HasPrefix(rest[end:], ".") && isDigit(rest, end+1) {
		p.fail("%.40q is not a number", text)
	}
	p.token.kind, p.token.text, p.token.literal = literalToken, text, literal
}
