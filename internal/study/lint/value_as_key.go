package lint

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var valueAsKey = &rule{
	name: "value-as-key",
	help: `In version 3 every value on a <SubTree> is the name of an entry, so speed="0.25" passes an entry called 0.25, which nothing sets. Only a <SubTreePlus> passes literals. A number in braces names an entry in any version.`,
	bad:  `<Drive speed="{0.25}"/>`,
	good: `<Drive speed="0.25"/>`,
	check: func(p *pass, n *node) {
		for _, a := range n.Attrs {
			key, isKey := a.Key()
			if !isKey || !a.IsPort() || wiring.LooksLikeObject(a.Text) || isName(key) {
				continue
			}
			entry := p.outline.Resolve(n.scope, key)
			uses := p.entries.uses[entry]
			if len(uses) == 0 || p.entries.isGiven(entry) || slices.ContainsFunc(uses[:min(len(uses), mostSuggestions)], (*access).surelyWrites) {
				continue
			}
			_, isNumber := value.ParseNumber(key)
			switch wasBare := !strings.HasPrefix(strings.TrimLeft(a.PosAt(0).Rest(), " $"), "{"); {
			case wasBare && n.IsSubTree() && !p.Catalog.Target().In(spec.Version4):
				p.entries.explained[entry] = true
				p.add(n, Warning, causedBy(source.Pos{}, n.Callee+" "+a.Name, source.Errorf(a.Pos,
					"in version 3 a <SubTree> passes no literals, so %s is an entry called %q, which nothing writes; use a <SubTreePlus>, on which entries are in braces", a.Name, key).
					Relate(uses[0].Pos, "it is read here")))
			case !wasBare && isNumber && len(p.entries.bareNames[entry]) == 0 && (n.IsSubTree() || uses[0].Reads):
				p.entries.explained[entry] = true
				p.report(n, a.Pos, Warning, "the braces make %s an entry called %q, which nothing writes; for the number, remove them", a.Name, key)
			}
		}
	},
}
