package script

// A Use is one mention of a name, which may be an entry or an enum.
type Use struct {
	Name          string
	Offset        int
	Reads, Writes bool
	Inside        bool // it reads the value's fields, elements or length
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
			uses = append(uses, Use{Name: target.text, Offset: target.offset, Reads: e.text != ":=" && e.text != "=", Writes: true})
		default:
			first := len(uses)
			for _, operand := range e.operands {
				visit(operand)
			}
			for i := first; i < len(uses) && e.looksInside(); i++ {
				uses[i].Inside = true
			}
		}
	}
	for _, statement := range s.statements {
		visit(statement)
	}
	return uses
}

func (e *expr) looksInside() bool {
	return e.kind == fieldExpr || e.kind == indexExpr || e.kind == callExpr && e.text == "len"
}

// Extension returns the first thing in s that BehaviorTree.CPP's scripts lack, in words, or "".
func (s *Script) Extension() (what string, offset int) {
	var visit func([]*expr)
	visit = func(all []*expr) {
		for _, e := range all {
			switch visit(e.operands); {
			case what != "":
			case e.kind == fieldExpr:
				what, offset = "fields, as in "+e.text, e.offset
			case e.kind == indexExpr:
				what, offset = "elements in brackets", e.offset
			case e.kind == callExpr:
				what, offset = "the function "+e.text, e.offset
			}
		}
	}
	visit(s.statements)
	return what, offset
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
