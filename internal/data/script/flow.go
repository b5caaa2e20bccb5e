package script

import (
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A Read is one place where a script takes an entry's value, with what becomes of that.
type Read struct {
	Name    string
	Purpose Purpose
	Into    string      // the entry that a Copied or Summed value goes to
	Against value.Value // the constant that a Compared value meets

	op      comparison
	flipped bool // the constant is on the left
}

// A Purpose is what a script does with a value.
type Purpose uint8

// The purposes.
const (
	Computed Purpose = iota // anything but the following
	Compared                // with a constant
	Truth                   // it is taken as true or false
	Copied                  // to an entry, as it is
	Summed                  // it reaches an entry through + - * / alone, which no number makes fail
)

// Equals returns the Read that compares a value with a constant by ==.
func Equals(constant value.Value) Read { return Read{Purpose: Compared, Against: constant} }

// Outcome returns what a Compared or Truth read makes of a value, and false if that is a fault.
func (r Read) Outcome(v value.Value, enums value.Enums) (outcome, ok bool) {
	outcome, err := Program(func(board) bool {
		l := link{op: r.op}
		switch {
		case r.Purpose == Truth:
			return l.boolean(v)
		case r.flipped:
			return l.compare(r.Against, v, enums)
		}
		return l.compare(v, r.Against, enums)
	}).Try(nil)
	return outcome, err == nil
}

// A Write is one assignment.
type Write struct {
	Name    string
	Creates bool       // it is :=
	Kind    value.Kind // Real if it surely writes a number, Text if surely a text, and otherwise Unset
}

// Flow lists where s takes and gives the values of entries. In a test, the last statement is taken as true or false.
func (s *Script) Flow(isTest bool, enums value.Enums) ([]Read, []Write) {
	f := flowFinder{compiler: compiler{s.Code, Names{Enums: enums}}}
	for i, e := range s.statements {
		switch {
		case isTest && i == len(s.statements)-1:
			f.visit(e, Read{Purpose: Truth})
		case e.kind == assignExpr:
			f.assignment(e)
		default:
			f.visit(e, Read{})
		}
	}
	return f.reads, f.writes
}

type flowFinder struct {
	compiler
	reads  []Read
	writes []Write
}

// visit is given what becomes of e's value.
func (f *flowFinder) visit(e *expr, as Read) {
	var inner Read
	switch _, isConstant := f.constant(e); {
	case isConstant:
		return
	case e.kind == nameExpr:
		as.Name = e.text
		f.reads = append(f.reads, as)
	case e.kind == assignExpr:
		f.assignment(e)
		f.visit(e.operands[0], as)
		return
	case e.kind == chainExpr:
		f.comparisons(e)
		return
	case e.kind == choiceExpr:
		f.visit(e.operands[0], Read{Purpose: Truth})
		f.visit(e.operands[1], as)
		f.visit(e.operands[2], as)
		return
	case isTest(e):
		inner.Purpose = Truth
	case (as.Purpose == Copied || as.Purpose == Summed) && slices.Contains([]string{"+", "-", "*", "/"}, e.text):
		inner = Read{Purpose: Summed, Into: as.Into}
	}
	for _, operand := range e.operands {
		f.visit(operand, inner)
	}
}

func (f *flowFinder) assignment(e *expr) {
	as := Read{Purpose: Copied, Into: e.operands[0].text}
	if e.text != ":=" && e.text != "=" {
		as.Purpose = Summed
		f.visit(e.operands[0], as)
	}
	f.visit(e.operands[1], as)
	write := Write{Name: as.Into, Creates: e.text == ":="}
	if v, _ := f.constant(e.operands[1]); f.isNumber(e.operands[1]) {
		write.Kind = value.Real
	} else if v.Kind() == value.Text {
		write.Kind = value.Text
	}
	f.writes = append(f.writes, write)
}

func (f *flowFinder) comparisons(chain *expr) {
	terms, ops := []*expr{chain.operands[0]}, []comparison{}
	for _, l := range chain.operands[1:] {
		terms, ops = append(terms, l.operands[0]), append(ops, comparison(slices.Index(comparisons, l.text)))
	}
	for i, term := range terms {
		if term.kind != nameExpr {
			f.visit(term, Read{})
			continue
		}
		if i > 0 {
			f.visit(term, f.against(terms[i-1], ops[i-1], true))
		}
		if i < len(ops) {
			f.visit(term, f.against(terms[i+1], ops[i], false))
		}
	}
}

// against describes the comparison of a value with other.
func (f *flowFinder) against(other *expr, op comparison, flipped bool) Read {
	v, isConstant := f.constant(other)
	if other.kind == prefixExpr && other.text == "-" {
		v, isConstant = f.constant(other.operands[0])
		v, isConstant = value.OfReal(-v.Real()), isConstant && v.IsNumber()
	}
	if !isConstant {
		return Read{}
	}
	return Read{Purpose: Compared, Against: v, op: op, flipped: flipped}
}
