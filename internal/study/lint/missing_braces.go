package lint

import (
	"regexp"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
)

var missingBraces = &rule{
	name: "missing-braces",
	help: "A node that has no model is given a bare name, and a later one reads the entry of that name, which nothing else can have written. The first was most likely meant to write it, and in version 4 that needs braces.",
	bad:  "<Sequence>\n  <Plan path=\"route\"/>\n  <Drive path=\"{route}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Plan path=\"{route}\"/>\n  <Drive path=\"{route}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		if p.isVersion3(n) {
			return
		}
		for reader := range p.firstUses(n) {
			e, entry := p.entries, reader.entry
			if len(e.bareNames[entry]) == 0 || e.explained[entry] || !e.lacksWriter(entry) || !isName(entry.Key) {
				continue
			}
			// Of two ports that nothing describes, the first may write what the second reads.
			isRead := reader.Reads || reader.Unsure && !slices.ContainsFunc(e.uses[entry], func(a *access) bool { return a != reader && a.Port != reader.Port })
			var writer *access
			for _, bare := range e.bareNames[entry] {
				couldWrite := bare.Port == reader.Port && bare.node.Type != n.Type || !takesText.MatchString(bare.Port) && (reader.Reads || len(e.uses[entry]) == 1)
				if couldWrite && bare.node.index < n.index && !bare.node.Impl.IsDescribed() {
					writer = bare
				}
			}
			if isRead && writer != nil {
				e.explained[entry] = true
				p.add(writer.node, Warning, source.Errorf(writer.Pos, `%s=%q is a literal, but %s then uses {%s}, which nothing else writes; if this port is an output, write %[1]s="{%[2]s}"`,
					writer.Port, writer.Key, n, reader.Key).
					Relate(reader.Pos, "the entry is used here"))
			}
		}
	},
}

// takesText matches the names of ports whose text is an entry's name on purpose, or only happens to be one.
var takesText = regexp.MustCompile(`(?i)(key|name|entry|var|variable|topic|service|action|frame|link|text|message|msg|label|type|mode|param|parameter|(^|_)id)s?(_|$)`)
