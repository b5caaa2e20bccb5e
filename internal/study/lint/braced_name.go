package lint

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var bracedName = &rule{
	name: "braced-name",
	help: "SetBlackboard and UnsetBlackboard take the name of an entry. Here it may be in braces, but BehaviorTree.CPP 4 then reads the name from that entry, and throws if it is not set. If the entry does seem to hold a name, this is only a note.",
	bad:  `<SetBlackboard output_key="{pace}" value="2"/>`,
	good: `<SetBlackboard output_key="pace" value="2"/>`,
	check: func(p *pass, n *node) {
		if n.Impl.Origin != spec.BTCPP || p.isVersion3(n) || !p.mayBeForRobot(n) {
			return
		}
		for _, a := range n.accesses {
			if !a.isBracedName() {
				continue
			}
			attr, uses := n.Attr(a.Port), p.entries.uses[a.entry]
			uses = uses[:min(len(uses), mostSuggestions)]
			isSet := p.entries.isGiven(a.entry) || slices.ContainsFunc(uses, func(use *access) bool { return use.Writes && !use.isBracedName() })
			isRead := slices.ContainsFunc(uses, func(use *access) bool { return use.Reads || use.Unsure })
			severity := Warning
			if isSet && !isRead && n.rules.Port(a.Port).Role == spec.Sets || p.entries.isGiven(a.entry) {
				severity = Note
			}
			finding := source.Errorf(a.Pos, "BehaviorTree.CPP 4 takes %s=%q to mean the entry whose name is stored in %q, and throws if that is not set; write %[1]s=%[3]q",
				a.Port, attr.Text, a.Key)
			if start := attr.PosAt(0); severity == Warning && (!isSet || n.rules.Port(a.Port).Role == spec.Sets) && isRead && strings.HasPrefix(start.Rest(), attr.Text) {
				finding = finding.WithFix(source.Replace("Remove the braces", start.Cover(len(attr.Text)), a.Key))
			}
			p.add(n, severity, causedBy(source.Pos{}, n.Type, finding))
		}
	},
}

// isBracedName reports whether a is a key in braces, in a port that takes the name of the entry to set or unset.
func (a *access) isBracedName() bool {
	port, attr := a.node.rules.Port(a.Port), a.node.Attr(a.Port)
	if port == nil || attr == nil || port.Role != spec.Sets && port.Role != spec.Unsets {
		return false
	}
	_, isKey := attr.Key()
	return isKey
}
