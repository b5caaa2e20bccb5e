package script

// A Token is a literal or an operator of a script, as it is written.
type Token struct {
	Text      string
	Offset    int
	IsLiteral bool
}

// Tokens lists all but the names.
func (s *Script) Tokens() (tokens []Token) {
	p := &parser{code: s.Code}
	for p.next(); p.token.kind != endToken; p.next() {
		if p.token.kind != nameToken {
			tokens = append(tokens, Token{p.token.text, p.token.offset, p.token.kind == literalToken})
		}
	}
	return tokens
}
