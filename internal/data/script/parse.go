// Package script is the language of guards, post scripts and Script nodes.
//
// [Parse] turns text into a [Script], once however many subtrees use it. [Script.Compile] binds its
// names to blackboard slots and gives a [Program], a tree of closures in which numbers are never boxed.
package script

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
)

// Limits on one script.
const (
	MaxBytes = 64 << 10
	MaxDepth = 200
)

// An Error points at the part of a script that could not be parsed or evaluated.
type Error struct {
	Code   string
	Offset int // in bytes
	Err    error
}

func (e *Error) Error() string {
	const shown = 30
	before, after := []rune(e.Code[:e.Offset]), []rune(e.Code[e.Offset:])
	if len(before) > shown {
		before = append([]rune("…"), before[len(before)-shown:]...)
	}
	if len(after) > shown {
		after = append(after[:shown], '…')
	}
	return fmt.Sprintf("%v, at » in %q", e.Err, string(before)+"»"+string(after))
}

func (e *Error) Unwrap() error { return e.Err }

// A Script is parsed text. It never changes.
type Script struct {
	Code       string
	statements []*expr
}

type exprKind uint8

const (
	literalExpr exprKind = iota
	nameExpr
	prefixExpr
	binaryExpr
	chainExpr  // a < b <= c; each operand after the first is a prefixExpr that holds its operator
	choiceExpr // a ? b : c
	assignExpr
	fieldExpr // a.b
	indexExpr // a[b]
	callExpr
)

type expr struct {
	kind     exprKind
	text     string // the name or the operator
	offset   int
	literal  value.Value
	operands []*expr
}

var (
	assignments = []string{":=", "=", "+=", "-=", "*=", "/="}
	comparisons = []string{"==", "!=", "<", "<=", ">", ">="}
	// binaryLevels lists the binary operators, loosest first.
	binaryLevels = [][]string{{"||"}, {"&&"}, comparisons, {"|", "^"}, {"&"}, {"+", "-", ".."}, {"*", "/"}}
)

const comparisonLevel = 2

type parser struct {
	code  string
	token token
	depth int

	statementStart int
}

// Parse parses a script. Its error is an [*Error].
func Parse(code string) (script *Script, err error) {
	defer catch(&err)
	p := &parser{code: code}
	if len(code) > MaxBytes {
		p.fail("the script is longer than the limit of %d KiB", MaxBytes>>10)
	}
	var statements []*expr
	for p.next(); p.token.kind != endToken; {
		if p.at(";") && len(statements) > 0 {
			p.next()
		} else {
			p.statementStart = p.token.offset
			statements = append(statements, p.assignment())
		}
	}
	return &Script{code, statements}, nil
}

// catch ends the unwinding that a failed parse or evaluation begins.
func catch(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case *Error:
		*err = thrown
	default:
		panic(thrown)
	}
}

func (p *parser) fail(format string, args ...any) {
	panic(&Error{p.code, p.token.offset, fmt.Errorf(format, args...)})
}

func (p *parser) at(symbols ...string) bool {
	return p.token.kind == symbolToken && slices.Contains(symbols, p.token.text)
}

// take turns the current token into an expression, and moves on.
func (p *parser) take(kind exprKind, operands ...*expr) *expr {
	e := &expr{kind, p.token.text, p.token.offset, p.token.literal, operands}
	p.next()
	return e
}

func (p *parser) expect(symbol string) {
	if !p.at(symbol) {
		p.fail("expected %q", symbol)
	}
	p.next()
}

// nested parses one level further in.
func (p *parser) nested(parse func() *expr) *expr {
	if p.depth++; p.depth > MaxDepth {
		p.fail("the script is nested deeper than the limit of %d levels", MaxDepth)
	}
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser) assignment() *expr {
	target := p.choice()
	if !p.at(assignments...) {
		return target
	}
	if target.kind != nameExpr {
		p.fail("only an entry can stand to the left of %s", p.token.text)
	}
	e := p.take(assignExpr, target)
	e.operands = append(e.operands, p.nested(p.assignment))
	return e
}

func (p *parser) choice() *expr {
	condition := p.binary(0)
	if !p.at("?") {
		return condition
	}
	e := p.take(choiceExpr, condition)
	e.operands = append(e.operands, p.nested(p.assignment))
	p.expect(":")
	e.operands = append(e.operands, p.nested(p.choice))
	return e
}

func (p *parser) binary(level int) *expr {
	if level == len(binaryLevels) {
		return p.operand()
	}
	left := p.binary(level + 1)
	if level == comparisonLevel && p.at(comparisons...) {
		return p.chain(left)
	}
	for p.at(binaryLevels[level]...) {
		left = p.take(binaryExpr, left)
		left.operands = append(left.operands, p.binary(level+1))
	}
	return left
}

func (p *parser) chain(first *expr) *expr {
	e := &expr{kind: chainExpr, offset: p.token.offset, operands: []*expr{first}}
	for p.at(comparisons...) {
		link := p.take(prefixExpr)
		link.operands = []*expr{p.binary(comparisonLevel + 1)}
		e.operands = append(e.operands, link)
	}
	return e
}

func (p *parser) operand() *expr {
	switch {
	case p.at("-", "!", "~"):
		e := p.take(prefixExpr)
		e.operands = []*expr{p.nested(p.operand)}
		// As a computed number it would be rounded.
		if n := e.operands[0].literal; e.text == "-" && n.Kind() == value.Int && !isSmall(n.Real()) {
			return &expr{kind: literalExpr, offset: e.offset, literal: value.OfInt(-n.Int())}
		}
		return e
	case p.at("("):
		p.next()
		e := p.nested(p.assignment)
		p.expect(")")
		return p.parts(e)
	case p.token.kind == literalToken:
		return p.take(literalExpr)
	case p.token.kind == nameToken:
		name := p.take(nameExpr)
		if p.startsCall(name) {
			return p.call(name)
		}
		return p.parts(name)
	}
	p.fail("expected a value")
	return nil
}
