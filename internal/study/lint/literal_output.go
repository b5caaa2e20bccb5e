package lint

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var literalOutput = &rule{
	name: "literal-output",
	help: "An output port needs an entry to write to. Without braces its text is a literal, and the result goes nowhere.",
	bad:  `<Locate pose="here"/>`,
	good: `<Locate pose="{here}"/>`,
	check: func(p *pass, n *node) {
		if n.isCompiled() {
			return
		}
		for _, a := range n.Attrs {
			_, isKey := a.Key()
			if port := n.rules.Port(a.Name); port != nil && port.Direction == spec.Output && !isKey && !a.IsBlank() && a.Text != "=" {
				p.add(n, Warning, source.Errorf(a.Pos, "%s is an output of %s, and cannot write to the literal %q; name an entry in braces", a.Name, n.Type, a.Text).
					WithFix(a.Braced()))
			}
		}
	},
}
