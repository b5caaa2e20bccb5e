package script

import (
	"fmt"

	"github.com/ticktree/ticktree/internal/data/value"
)

// An expression compiles to the form that its user wants, so that no Value is built only to be taken apart.
type (
	board      = *value.Board
	valueFunc  = func(board) value.Value
	numberFunc = func(board) float64
	testFunc   = func(board) bool
	effectFunc = testFunc // always true, so that one statement is a Program as it stands
)

// Names binds the names in a script.
type Names struct {
	Enums value.Enums
	Slot  func(key string) *value.Slot
}

// A Program is a script bound to slots. Goroutines may share it.
// A Program that cannot be evaluated panics with an [*Error], which the engine turns into a fault.
type Program func(*value.Board) bool

// Compile returns a Program that runs s for its effects, and returns true.
func (s *Script) Compile(names Names) (program Program, err error) {
	defer catch(&err)
	return sequence(compiler{s.Code, names}.effects(s.statements)), nil
}

// CompileTest returns a Program that runs s and reports whether its last value is true.
func (s *Script) CompileTest(names Names) (program Program, err error) {
	defer catch(&err)
	c, last := compiler{s.Code, names}, len(s.statements)-1
	if last < 0 {
		c.fail(&expr{}, "a condition needs a value")
	}
	return sequence(append(c.effects(s.statements[:last]), c.test(s.statements[last]))), nil
}

// sequence runs statements in order, and returns what the last does.
func sequence(statements []testFunc) Program {
	switch len(statements) {
	case 1:
		return statements[0]
	case 2:
		first, second := statements[0], statements[1]
		return func(b board) bool { first(b); return second(b) }
	}
	return func(b board) bool {
		result := true
		for _, statement := range statements {
			result = statement(b)
		}
		return result
	}
}

// Try runs p outside the engine, and returns its panic as an error.
func (p Program) Try(b *value.Board) (result bool, err error) {
	defer catch(&err)
	return p(b), nil
}

type compiler struct {
	code  string
	names Names
}

func (c compiler) fail(e *expr, format string, args ...any) {
	site{c.code, e.offset}.fail(format, args...)
}

// A site is the place that a closure blames.
type site struct {
	code   string
	offset int
}

func (s site) fail(format string, args ...any) {
	panic(&Error{s.code, s.offset, fmt.Errorf(format, args...)})
}

func (c compiler) site(e *expr) site { return site{c.code, e.offset} }

func (c compiler) effects(statements []*expr) []effectFunc {
	effects := make([]effectFunc, len(statements))
	for i, e := range statements {
		if e.kind == assignExpr {
			effects[i] = c.assign(e)
		} else {
			evaluate := c.value(e)
			effects[i] = func(b board) bool { evaluate(b); return true }
		}
	}
	return effects
}

// constant returns the value of a literal or an enum.
func (c compiler) constant(e *expr) (value.Value, bool) {
	if n, ok := c.names.Enums[e.text]; ok && e.kind == nameExpr {
		return value.OfInt(n), true
	}
	return e.literal, e.kind == literalExpr
}

// isTest reports whether e gives 1 or 0.
func isTest(e *expr) bool {
	return e.kind == chainExpr || e.kind == prefixExpr && e.text == "!" ||
		e.kind == binaryExpr && (e.text == "&&" || e.text == "||")
}

// isReal reports whether e gives a real whatever the entries hold.
func (c compiler) isReal(e *expr) bool {
	if e.kind == binaryExpr && e.text == "+" {
		return c.isNumber(e.operands[1]) || c.isNumber(e.operands[0])
	}
	return isTest(e) || e.kind == prefixExpr || e.kind == callExpr || e.kind == binaryExpr && e.text != ".."
}

// isNumber looks at one level only, which keeps a long sum linear.
func (c compiler) isNumber(e *expr) bool {
	if v, ok := c.constant(e); ok {
		return v.IsNumber()
	}
	return e.text != "+" && c.isReal(e)
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (c compiler) value(e *expr) valueFunc {
	if v, ok := c.constant(e); ok {
		return func(board) value.Value { return v }
	}
	if c.isReal(e) {
		number := c.arithmetic(e)
		return func(b board) value.Value { return value.OfReal(number(b)) }
	}
	switch e.kind {
	case nameExpr:
		return c.entry(e)
	case fieldExpr, indexExpr:
		return c.partValue(e)
	case choiceExpr:
		return c.choice(e)
	case assignExpr:
		assign, read := c.assign(e), c.entry(e.operands[0])
		return func(b board) value.Value { assign(b); return read(b) }
	}
	left, right, at := c.value(e.operands[0]), c.value(e.operands[1]), c.site(e)
	if e.text == "+" {
		xFrom, yFrom := c.origin(e.operands[0]), c.origin(e.operands[1])
		return func(b board) value.Value { return at.add(left(b), right(b), xFrom, yFrom) }
	}
	return func(b board) value.Value { return at.join(at.printed(left(b)), at.printed(right(b))) }
}

func (c compiler) entry(e *expr) valueFunc {
	index, at, name := c.names.Slot(e.text).Index, c.site(e), e.text
	return func(b board) value.Value {
		v := b.Entries[index].Value()
		if v.Kind() == value.Unset {
			at.fail("%w", &value.UnsetError{Key: name})
		}
		return v
	}
}

// origin returns the entry that e names, or nil.
func (c compiler) origin(e *expr) *value.Slot {
	if _, isConstant := c.constant(e); isConstant || e.kind != nameExpr {
		return nil
	}
	return c.names.Slot(e.text)
}

func (c compiler) choice(e *expr) valueFunc {
	condition, yes, no, at := c.value(e.operands[0]), c.value(e.operands[1]), c.value(e.operands[2]), c.site(e)
	return func(b board) value.Value {
		v := condition(b)
		if v.Kind() == value.Text && v.Text() != "" || v.Kind() != value.Text && at.number(v, nil) != 0 {
			return yes(b)
		}
		return no(b)
	}
}
