package script

import (
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A Formula is an expression bound to slots, which gives a number and changes nothing. It panics as a [Program] does.
type Formula func(*value.Board) float64

// CompileFormula refuses a script that is not one expression, that assigns, or that is a text.
func (s *Script) CompileFormula(names Names) (formula Formula, err error) {
	defer catch(&err)
	c := compiler{s.Code, names}
	if len(s.statements) != 1 {
		c.fail(&expr{}, "expected one expression that gives a number")
	}
	if i := slices.IndexFunc(s.Uses(), func(u Use) bool { return u.Writes }); i >= 0 {
		c.fail(&expr{offset: s.Uses()[i].Offset}, "this expression may not write an entry")
	}
	e := s.statements[0]
	if v, isConstant := c.constant(e); isConstant && !v.IsNumber() {
		c.fail(e, "%v is not a number", v)
	}
	return c.operand(e).read, nil
}
