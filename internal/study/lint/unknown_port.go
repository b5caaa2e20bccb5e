package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var unknownPort = &rule{
	name: "unknown-port",
	help: "The node's model has no port of that name, so the program will refuse the tree, or the model is out of date. Without --model, this is a warning only for what looks like a typo, and otherwise a note.",
	bad:  `<Drive sped="2"/>`,
	good: `<Drive speed="2"/>`,
	check: func(p *pass, n *node) {
		// With no target, the compiler lets Nav2's gates have the ports of any release.
		isLenient := n.Impl.Origin == spec.Nav2 && n.Impl.OtherPorts && !p.Catalog.Target().In(spec.WithNav2)
		if n.isCompiled() && !isLenient || !n.Impl.IsDescribed() {
			return
		}
		unset := slices.DeleteFunc(slices.Collect(n.rules.PortNames()), n.has)
		for _, a := range n.Attrs {
			if !a.IsPort() || n.rules.Port(a.Name) != nil {
				continue
			}
			severity := Note
			isFromTarget := n.Impl.Origin == spec.Nav2 && !isLenient
			if p.given != nil && !isLenient || isFromTarget || slices.ContainsFunc(unset, func(name string) bool { return isSlip(a.Name, name) }) {
				severity = Warning
			}
			finding := source.Errorf(a.Pos, "the model of %s has no port %q", n.Type, a.Name).Suggest(a.Name, slices.Values(unset), "; remove it, or add it to the model")
			if target := p.Catalog.Target(); n.Impl == nav2leaves.Models(target)[n.Type] {
				finding = source.Errorf(a.Pos, "in %v, %s has no port %q", target, n.Type, a.Name)
				if where := nav2leaves.Where(n.Type, a.Name); where != 0 {
					finding = source.Errorf(a.Pos, "%w, which is in %v; remove it", finding.Err, where)
				} else {
					finding = finding.Suggest(a.Name, slices.Values(unset), "; remove it")
				}
			}
			p.add(n, severity, n.causedByPort(a.Name, finding))
		}
	},
}
