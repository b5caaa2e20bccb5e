package script

// A Use is one mention of a name, which may be an entry or an enum.
type Use struct {
	Name          string
	Offset        int
	Reads, Writes bool
}

// Uses lists the names in s, in the order in which they are evaluated.
func (s *Script) Uses() []Use {
	var uses []Use
	var visit func(*expr)
	visit = func(e *expr) {
		switch e.kind {
		case nameExpr:
			uses = append(uses, Use{Name: e.text, Offset: e.offset, Reads: true})
		case assignExpr:
			target := e.operands[0]
			visit(e.operands[1])
			uses = append(uses, Use{target.text, target.offset, e.text != ":=" && e.text != "=", true})
		default:
			for _, operand := range e.operands {
				visit(operand)
			}
		}
	}
	for _, statement := range s.statements {
		visit(statement)
	}
	return uses
}

// IsEmpty reports whether s has no statement.
func (s *Script) IsEmpty() bool { return len(s.statements) == 0 }

// IsTest reports whether s is one comparison or logical operation, and so gives true or false.
func (s *Script) IsTest() bool { return len(s.statements) == 1 && isTest(s.statements[0]) }

// Operator returns the outermost operator of s if it is one binary operation, and otherwise "".
func (s *Script) Operator() string {
	if len(s.statements) != 1 || s.statements[0].kind != binaryExpr {
		return ""
	}
	return s.statements[0].text
}
