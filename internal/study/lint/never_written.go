package lint

import (
	"cmp"
	"fmt"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

var neverWritten = &rule{
	name: "never-written",
	help: "A subtree sees none of its caller's keys unless they are remapped, so reading one that nothing in the subtree writes fails. In the main tree this is only a note, since the program may set the key.",
	bad:  "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pase}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pace}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for _, a := range n.accesses() {
			entry := p.outline.Resolve(n.scope, a.key)
			_, given := p.entries.literals[entry]
			switch {
			case given:
			case a.unsure && entry.Scope != 0 && p.entries.uses[entry] == 1:
				p.report(n, a.pos, Note, "nothing else in the subtree %q uses %q, and a call does not pass it in; if this port is an input, add %s=\"{%[3]s}\" to the <SubTree>",
					p.callee(entry), a.key, entry.Key)
			case a.assigns && entry.Scope != 0 && !p.entries.created[entry]:
				p.report(n, a.pos, Warning, "%q does not exist in the subtree %q, and = cannot create it; use :=, or add %s=\"{%[3]s}\" to the <SubTree>",
					a.key, p.callee(entry), entry.Key)
			case !a.reads || p.entries.written[entry]:
			case p.isEnum(a):
			case entry.Scope == 0 && p.setup.Settings.Entries != nil:
				p.add(n, Warning, source.Errorf(a.pos, "nothing in the tree writes %q, and it is not among the entries of %s%s", entry.Key, p.setup.Settings.File, p.entries.suggest(entry)))
			case entry.Scope == 0:
				p.report(n, a.pos, Note, "nothing in the tree writes %q%s", entry.Key, cmp.Or(p.entries.suggest(entry), "; the program must set it before this is read"))
			default:
				p.report(n, a.pos, Warning, "%q is read, but nothing in the subtree %q writes it, and a call does not pass it in%s",
					a.key, p.callee(entry), cmp.Or(p.entries.suggest(entry), fmt.Sprintf(`; add %s="{%[1]s}" to the <SubTree>`, entry.Key)))
			}
		}
	},
}

// callee is the ID of the subtree that owns an entry.
func (p *pass) callee(e outline.Entry) string {
	return p.outline.Nodes[p.outline.Scopes[e.Scope].Caller].Callee
}
