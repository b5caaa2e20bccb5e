package script

import (
	"math"

	"github.com/ticktree/ticktree/internal/data/value"
)

// An operand is a number that is read in place, without a call, if it is a constant or an entry that holds one.
type operand struct {
	entry    int // the slot index, or one of these
	constant float64
	evaluate numberFunc
}

const (
	constantOperand = -1
	computedOperand = -2
)

func (c compiler) operand(e *expr) *operand {
	v, constant := c.constant(e)
	switch {
	case constant && v.IsNumber():
		return &operand{entry: constantOperand, constant: v.Real()}
	case c.isReal(e):
		return &operand{entry: computedOperand, evaluate: c.arithmetic(e)}
	}
	general, at, from := c.value(e), c.site(e), c.origin(e)
	o := &operand{entry: computedOperand, evaluate: func(b board) float64 { return at.number(general(b), from) }}
	if e.kind == nameExpr {
		o.entry = int(c.names.Slot(e.text).Index)
	}
	return o
}

// peek is the part of reading an operand that the Go compiler can inline. If it fails, call evaluate.
func (o *operand) peek(b board) (float64, bool) {
	if uint(o.entry) >= uint(len(b.Entries)) {
		return o.constant, o.entry == constantOperand
	}
	return numberIn(&b.Entries[o.entry])
}

func numberIn(e *value.Entry) (float64, bool) {
	if e.Kind() == value.Real {
		return e.Real(), true
	}
	return float64(e.Int()), e.Kind() == value.Int
}

func (o *operand) read(b board) float64 {
	if x, ok := o.peek(b); ok {
		return x
	}
	return o.evaluate(b)
}

// arithmetic compiles an expression for which isReal holds.
func (c compiler) arithmetic(e *expr) numberFunc {
	if e.kind == callExpr {
		return c.call(e)
	}
	switch {
	case isTest(e):
		test := c.test(e)
		return func(b board) float64 { return truth(test(b)) }
	case e.kind == prefixExpr && e.text == "-":
		x := c.operand(e.operands[0])
		return func(b board) float64 { return -x.read(b) }
	case e.kind == prefixExpr:
		x, at := c.operand(e.operands[0]), c.site(e)
		return func(b board) float64 { return float64(^at.whole(value.OfReal(math.Trunc(x.read(b))), nil)) }
	case e.text == "|" || e.text == "^" || e.text == "&":
		return c.bitwise(e)
	}
	left, right, operator := c.operand(e.operands[0]), c.operand(e.operands[1]), e.text[0]
	if index, y := left.entry, right.constant; index >= 0 && right.entry == constantOperand {
		return func(b board) float64 {
			x, ok := numberIn(&b.Entries[index])
			if !ok {
				x = left.evaluate(b)
			}
			return calculate(operator, x, y)
		}
	}
	return func(b board) float64 {
		x, ok := left.peek(b)
		if !ok {
			x = left.evaluate(b)
		}
		y, ok := right.peek(b)
		if !ok {
			y = right.evaluate(b)
		}
		return calculate(operator, x, y)
	}
}

func calculate(operator byte, x, y float64) float64 {
	switch operator {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	}
	return x / y
}

func (c compiler) bitwise(e *expr) numberFunc {
	left, right, at, operator := c.value(e.operands[0]), c.value(e.operands[1]), c.site(e), e.text[0]
	xFrom, yFrom := c.origin(e.operands[0]), c.origin(e.operands[1])
	return func(b board) float64 {
		x, y := at.whole(left(b), xFrom), at.whole(right(b), yFrom)
		switch operator {
		case '|':
			return float64(x | y)
		case '^':
			return float64(x ^ y)
		}
		return float64(x & y)
	}
}
