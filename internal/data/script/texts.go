package script

import "github.com/ticktree/ticktree/internal/data/value"

// TextsAssignedAt lists the literal texts that the assignment to the name at an offset may write as they stand.
func (s *Script) TextsAssignedAt(offset int) (texts []string) {
	var visit func(e *expr, isWritten bool)
	visit = func(e *expr, isWritten bool) {
		if isWritten && e.kind == literalExpr && e.literal.Kind() == value.Text {
			texts = append(texts, e.literal.Text())
		}
		assigns := e.kind == assignExpr && e.operands[0].offset == offset && (e.text == ":=" || e.text == "=")
		for i, operand := range e.operands {
			visit(operand, i > 0 && (assigns || isWritten && e.kind == choiceExpr))
		}
	}
	for _, statement := range s.statements {
		visit(statement, false)
	}
	return texts
}
