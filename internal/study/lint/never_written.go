package lint

import (
	"cmp"
	"fmt"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var neverWritten = &rule{
	name: "never-written",
	help: "A subtree sees none of its caller's keys unless they are remapped, so reading one that nothing in the subtree writes fails. In the main tree this is only a note, since the program may set the key.",
	bad:  "<Sequence>\n  <Beep/>\n  <Drive speed=\"{pace}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pace}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for _, a := range n.accesses {
			switch entry := a.entry; {
			case a.IsBare || p.entries.isGiven(entry) || p.entries.explained[entry]:
			case a.Unsure && entry.Scope != 0 && len(p.entries.uses[entry])+len(p.entries.bareNames[entry]) == 1:
				p.report(n, a.Pos, Note, "nothing else in the subtree %q uses %q, and a call does not pass it in; if this port is an input, add %s to the <SubTree>",
					p.callee(entry), a.Key, p.remapping(entry))
			case a.Assigns && entry.Scope != 0 && !p.entries.created[entry]:
				p.report(n, a.Pos, Warning, "%q does not exist in the subtree %q, and = cannot create it; use :=, or add %s to the <SubTree>",
					a.Key, p.callee(entry), p.remapping(entry))
			case !a.Reads || p.entries.written[entry]:
			case entry.Scope == 0 && p.setup.Settings.Entries != nil && !p.isCalled:
				p.report(n, a.Pos, Warning, "nothing in the tree writes %q, and it is not among the entries of %s%s", entry.Key, p.setup.Settings.File, p.entries.suggest(entry))
			case entry.Scope == 0:
				p.report(n, a.Pos, Note, "nothing in the tree writes %q%s", entry.Key, cmp.Or(p.entries.suggest(entry), "; the program must set it before this is read"))
			case a.isEditorsDefault():
				p.add(n, Note, n.causedByPort(a.Port, source.Errorf(a.Pos, "nothing in the subtree %q writes %q, which is only the default of %s's input %s; pass it in, or correct the model if the port is an output",
					p.callee(entry), a.Key, n.Type, a.Port)))
			default:
				p.report(n, a.Pos, Warning, "%q is read, but nothing in the subtree %q writes it, and a call does not pass it in%s",
					a.Key, p.callee(entry), cmp.Or(p.entries.suggest(entry), "; add "+p.remapping(entry)+" to the <SubTree>"))
			}
		}
	},
}

// isEditorsDefault reports whether a port spells out the default of a model that was written by hand, as editors do unasked.
func (a *access) isEditorsDefault() bool {
	port := a.node.rules.Port(a.Port)
	return port != nil && !a.node.isCompiled() && a.node.Impl.Origin == spec.Program && port.Default == a.node.rules.Given(a.Port)
}

// caller is the <SubTree> whose scope owns an entry.
func (p *pass) caller(e outline.Entry) *node { return &p.nodes[p.outline.Scopes[e.Scope].Caller] }

// callee is the ID of the subtree that owns an entry.
func (p *pass) callee(e outline.Entry) string { return p.caller(e).Callee }

// remapping spells the attribute of a <SubTree> that passes an entry in.
func (p *pass) remapping(e outline.Entry) string {
	if p.isVersion3(p.caller(e)) {
		return fmt.Sprintf(`%s="%[1]s"`, e.Key)
	}
	return fmt.Sprintf(`%s="{%[1]s}"`, e.Key)
}
