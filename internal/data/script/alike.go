package script

import "slices"

// Alike reports whether two scripts differ only in layout, and in names that sameName accepts.
func Alike(a, b *Script, sameName func(inA, inB string) bool) bool {
	var alike func(x, y *expr) bool
	alike = func(x, y *expr) bool {
		switch {
		case x.kind != y.kind:
			return false
		case x.kind == nameExpr:
			return sameName(x.text, y.text)
		case x.kind == literalExpr:
			return x.literal.Any() == y.literal.Any()
		}
		return x.text == y.text && slices.EqualFunc(x.operands, y.operands, alike)
	}
	return slices.EqualFunc(a.statements, b.statements, alike)
}
