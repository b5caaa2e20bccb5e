package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var constantSwitch = &rule{
	name: "constant-switch",
	help: "Without braces a Switch's variable is a literal. If its cases are literals too, it always takes the same child. A literal that equals a case may force that child on purpose, and is only a note.",
	bad:  "<Switch2 variable=\"mode\" case_1=\"go\" case_2=\"look\">\n  <Drive/>\n  <Locate/>\n  <Beep/>\n</Switch2>",
	good: "<Switch2 variable=\"{mode}\" case_1=\"go\" case_2=\"look\">\n  <Drive/>\n  <Locate/>\n  <Beep/>\n</Switch2>",
	check: func(p *pass, n *node) {
		if !n.is(spec.Switch) {
			return
		}
		subject, text := n.Attr(n.rules.NameFor(spec.Subject)), n.rules.Text(spec.Subject)
		varies := func(text string) bool { return text == "=" || strings.ContainsAny(text, "{$") }
		var cases []string
		for _, name := range n.rules.NamesFor(spec.Case) {
			cases = append(cases, strings.TrimSpace(n.rules.Given(name)))
		}
		if subject == nil || text == "" || varies(text) || slices.ContainsFunc(cases, varies) {
			return
		}
		entry := p.outline.Resolve(n.scope, text)
		uses := p.entries.uses[entry]
		isEntry := len(uses) > 0 || p.entries.isGiven(entry) || entry.Scope != n.scope
		severity, advice := Warning, "name an entry in braces"
		if isName(text) {
			advice = fmt.Sprintf(`for the entry, write %s="{%s}"`, subject.Name, text)
		}
		if slices.Contains(cases, text) && !isEntry {
			severity = Note
		}
		finding := source.Errorf(subject.Pos, "this %s compares the literal %q with other literals, so it always takes the same child; %s", n.Type, text, advice)
		if len(uses) > 0 {
			finding = finding.Relate(uses[0].Pos, "the entry %q is used here", text)
		}
		if isEntry && !slices.Contains(cases, text) {
			finding = finding.WithFix(subject.Braced())
		}
		p.add(n, severity, finding)
	},
}
