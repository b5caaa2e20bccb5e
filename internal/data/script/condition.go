package script

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A comparison is an index in comparisons.
type comparison uint8

const (
	equal comparison = iota
	unequal
	less
	atMost
	greater
	atLeast
)

// Near reports whether scripts take two numbers to be equal.
func Near(x, y float64) bool { return math.Abs(x-y) <= 0x1p-23 }

// Equal reports whether scripts take two numbers to be equal: integers exactly, and others if they are near.
func Equal(x, y value.Value) bool { return equal.between(x, y) }

// isSmall reports whether x is one that no two integers round to. If one side of a comparison is, reals give the exact answer.
func isSmall(x float64) bool { return math.Abs(x) < 1<<53 }

func (op comparison) between(x, y value.Value) bool {
	if x.Kind() == value.Int && y.Kind() == value.Int {
		return op.holds(float64(cmp.Compare(x.Int(), y.Int())), 0)
	}
	return op.holds(x.Real(), y.Real())
}

// holds tests for the opposite order, as BehaviorTree.CPP does, so NaN is in every order.
func (op comparison) holds(x, y float64) bool {
	switch op {
	case equal, unequal:
		return Near(x, y) == (op == equal)
	case less:
		return !(x >= y)
	case atMost:
		return !(x > y)
	case greater:
		return !(x <= y)
	}
	return !(x < y)
}

func (c compiler) test(e *expr) testFunc {
	switch {
	case !isTest(e):
		general, at := c.value(e), c.site(e)
		return func(b board) bool { return at.boolean(general(b)) }
	case e.kind == chainExpr:
		return c.chain(e)
	case e.text == "!":
		test := c.test(e.operands[0])
		return func(b board) bool { return !test(b) }
	}
	left, right := c.test(e.operands[0]), c.test(e.operands[1])
	decides := e.text == "||"
	general := func(b board) bool {
		if left(b) == decides {
			return decides
		}
		return right(b)
	}
	first, second := c.threshold(e.operands[0]), c.threshold(e.operands[1])
	if first == nil || second == nil {
		return general
	}
	return func(b board) bool {
		if x, ok := numberIn(&b.Entries[first.entry]); !ok {
			return general(b)
		} else if first.op.holds(x, first.limit) == decides {
			return decides
		}
		if x, ok := numberIn(&b.Entries[second.entry]); ok {
			return second.op.holds(x, second.limit)
		}
		return right(b)
	}
}

// A threshold is the commonest test, as in "battery < 20". It needs no call while its entry holds a number.
type threshold struct {
	entry int
	op    comparison
	limit float64
}

// threshold returns nil if e is none.
func (c compiler) threshold(e *expr) *threshold {
	if e.kind != chainExpr || len(e.operands) != 2 {
		return nil
	}
	entry := c.origin(e.operands[0])
	limit, isConstant := c.constant(e.operands[1].operands[0])
	if entry == nil || !isConstant || !limit.IsNumber() || !isSmall(limit.Real()) {
		return nil
	}
	return &threshold{int(entry.Index), comparison(slices.Index(comparisons, e.operands[1].text)), limit.Real()}
}

type link struct {
	site
	op    comparison
	right valueFunc
}

func (c compiler) chain(e *expr) testFunc {
	first, enums := c.value(e.operands[0]), c.names.Enums
	links := make([]link, len(e.operands)-1)
	for i, l := range e.operands[1:] {
		links[i] = link{c.site(l), comparison(slices.Index(comparisons, l.text)), c.value(l.operands[0])}
	}
	general := func(b board) bool {
		left := first(b)
		for i := range links {
			right := links[i].right(b)
			if !links[i].compare(left, right, enums) {
				return false
			}
			left = right
		}
		return true
	}
	a, z := e.operands[0], e.operands[1].operands[0]
	if len(links) > 1 || len(a.operands)+len(z.operands) > 0 {
		return general
	}
	if t := c.threshold(e); t != nil {
		index, op, y := t.entry, t.op, t.limit
		return func(b board) bool {
			if x, ok := numberIn(&b.Entries[index]); ok {
				return op.holds(x, y)
			}
			return general(b)
		}
	}
	left, right, op := c.operand(a), c.operand(z), links[0].op
	return func(b board) bool {
		if x, ok := left.peek(b); ok {
			if y, ok := right.peek(b); ok && isSmall(y) {
				return op.holds(x, y)
			}
		}
		return general(b)
	}
}

func (l *link) compare(left, right value.Value, enums value.Enums) bool {
	if left.Kind() == value.Text && right.Kind() == value.Text {
		return l.op.holds(float64(strings.Compare(left.Text(), right.Text())), 0)
	}
	x, err := value.Number(left, enums)
	if err == nil {
		if right, err = value.Number(right, enums); err == nil {
			return l.op.between(x, right)
		}
	}
	l.fail("cannot compare: %w", err)
	return false
}
