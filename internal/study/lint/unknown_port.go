package lint

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
)

var unknownPort = &rule{
	name: "unknown-port",
	help: "The node's model has no port of that name, so the program will refuse the tree, or the model is out of date. Without --model, this is a warning only for what looks like a typo, and otherwise a note.",
	bad:  `<Drive sped="2"/>`,
	good: `<Drive speed="2"/>`,
	check: func(p *pass, n *node) {
		if n.isCompiled() || !n.Impl.IsDescribed() {
			return
		}
		unset := slices.DeleteFunc(slices.Collect(n.rules.PortNames()), n.has)
		for _, a := range n.Attrs {
			if !a.IsPort() || n.rules.Port(a.Name) != nil {
				continue
			}
			severity, hint := Note, source.Suggest(a.Name, slices.Values(unset))
			if p.given != nil || slices.ContainsFunc(unset, func(name string) bool { return isSlip(a.Name, name) }) {
				severity = Warning
			}
			p.report(n, a.Pos, severity, "the model of %s has no port %q%s", n.Type, a.Name, cmp.Or(hint, "; remove it, or add it to the model"))
		}
	},
}
