package script

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/plural"
)

// Functions lists the names that can be called. They are no keywords, so an entry may still have one.
var Functions = []string{"len", "abs", "min", "max"}

// startsCall tells f(x) from the two statements f and (x). A statement that ends with a name may still be followed
// by a line that begins with a bracket.
func (p *parser) startsCall(name *expr) bool {
	return p.at("(") && (name.offset == p.statementStart || !strings.Contains(p.code[name.offset:p.token.offset], "\n"))
}

func (p *parser) call(name *expr) *expr {
	at := site{p.code, name.offset}
	if !slices.Contains(Functions, name.text) {
		at.fail("there is no function %.40q: scripts have only %s", name.text, plural.List(Functions))
	}
	e := &expr{kind: callExpr, text: name.text, offset: name.offset}
	for len(e.operands) == 0 || p.at(",") {
		p.next()
		e.operands = append(e.operands, p.nested(p.choice))
	}
	p.expect(")")
	if takesOne := e.text == "len" || e.text == "abs"; takesOne && len(e.operands) > 1 {
		at.fail("%s takes one value", e.text)
	} else if !takesOne && len(e.operands) < 2 {
		at.fail("%s takes two numbers or more", e.text)
	}
	return e
}

func (c compiler) call(e *expr) numberFunc {
	if e.text == "len" {
		return c.length(e)
	}
	operands := make([]*operand, len(e.operands))
	for i, o := range e.operands {
		operands[i] = c.operand(o)
	}
	if e.text == "abs" {
		return func(b board) float64 { return math.Abs(operands[0].read(b)) }
	}
	choose := math.Max
	if e.text == "min" {
		choose = math.Min
	}
	return func(b board) float64 {
		x := operands[0].read(b)
		for _, o := range operands[1:] {
			x = choose(x, o.read(b))
		}
		return x
	}
}

func (c compiler) length(e *expr) numberFunc {
	part, at := c.part(e.operands[0]), c.site(e)
	return func(b board) float64 {
		v, simple := part(b)
		switch {
		case simple.Kind() == value.Text:
			return float64(utf8.RuneCountInString(simple.Text()))
		case v.Kind() == reflect.String:
			return float64(utf8.RuneCountInString(v.String()))
		case v.Kind() == reflect.Slice, v.Kind() == reflect.Array, v.Kind() == reflect.Map:
			return float64(v.Len())
		}
		at.fail("%s has no length", describe(v, simple))
		return 0
	}
}
