package lint

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var literalOutput = &rule{
	name: "literal-output",
	help: "An output port needs an entry to write to. Without braces its text is a literal, and the result goes nowhere. Version 3 takes the text for the entry's name, so the rule passes over its files.",
	bad:  `<Locate pose="here"/>`,
	good: `<Locate pose="{here}"/>`,
	check: func(p *pass, n *node) {
		if n.isCompiled() || p.isVersion3(n) {
			return
		}
		for _, a := range n.Attrs {
			_, isKey := a.Key()
			port := n.rules.Port(a.Name)
			switch {
			case port == nil || port.Direction != spec.Output || isKey || a.IsBlank() || a.Text == "=":
			case isName(strings.TrimSpace(a.Text)):
				p.add(n, Warning, n.causedByPort(a.Name, source.Errorf(a.Pos, "%s is an output of %s, and cannot write to the literal %q; name an entry in braces", a.Name, n.Type, a.Text).
					WithFix(p.bracedOutput(n, a))))
			default:
				severity := Warning
				if a.Text == port.Default || a.Text == "{}" { // an editor filled it in, or the writer wants no result
					severity = Note
				}
				p.add(n, severity, n.causedByPort(a.Name+" value", source.Errorf(a.Pos,
					"%s is an output of %s, so the value %q does nothing; remove it if nothing needs the result, or correct the model if the port is an input", a.Name, n.Type, a.Text)))
			}
		}
	},
}

// bracedOutput is safe only if the tree itself lacks that entry, since a model may take an input for an output.
func (p *pass) bracedOutput(n *node, a def.Attr) *source.Fix {
	if entry := p.outline.Resolve(n.scope, a.Text); !p.entries.isUnread(entry) && p.entries.lacksWriter(entry) {
		return a.Braced().AsSafe()
	}
	return a.Braced()
}
