package lint

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/def"
	"github.com/ticktree/ticktree/internal/outline"
	"github.com/ticktree/ticktree/internal/script"
	"github.com/ticktree/ticktree/internal/source"
)

var neverWritten = &rule{
	name: "never-written",
	help: "A subtree sees none of its caller's keys unless they are remapped, so reading one that nothing in the subtree writes fails. In the main tree this is only a note, since the program may set the key.",
	bad:  "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pase}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pace}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for _, a := range n.accesses() {
			entry := p.outline.Resolve(n.scope, a.key)
			if !a.reads || p.written[entry] {
				continue
			}
			if entry.Scope == 0 {
				p.report(n, a.pos, Note, "nothing in the tree writes %q; the program must set it before this is read", entry.Key)
				continue
			}
			p.report(n, a.pos, Warning, "%q is read, but nothing in the subtree %q writes it, and a call does not pass it in; add %s=\"{%[3]s}\" to the <SubTree>",
				a.key, p.outline.Nodes[p.outline.Scopes[entry.Scope].Caller].Callee, entry.Key)
		}
	},
}

type access struct {
	key           string
	pos           source.Pos
	reads, writes bool
}

// mayBeEnum reports whether a name is spelled as programs spell their enums.
func mayBeEnum(name string) bool { return name != "" && unicode.IsUpper(rune(name[0])) }

// accesses lists the entries that n certainly reads or may write.
func (n *node) accesses() (all []access) {
	for _, a := range n.Attrs {
		port := n.port(a.Name)
		key, isKey := a.Key()
		switch {
		case a.IsScript() || port != nil && port.IsScript && !isKey:
			if code, err := script.Parse(a.Text); err == nil {
				for _, use := range code.Uses() {
					all = append(all, access{use.Name, a.PosAt(use.Offset), use.Reads && !mayBeEnum(use.Name), use.Writes})
				}
			}
		case !a.IsPort() || n.IsSubTree():
		case port != nil && port.IsKey:
			all = append(all, access{cmp.Or(key, strings.TrimSpace(a.Text)), a.Pos, a.Name == "entry", n.kind == "SetBlackboard"})
		case isKey:
			all = append(all, access{key, a.Pos, port != nil && port.Direction == def.Input, port == nil || port.Direction != def.Input})
		case n.kind == "" && (port == nil || port.Direction != def.Input):
			// Some nodes take the name of the entry that they write.
			all = append(all, access{key: a.Text, writes: true})
		}
	}
	if n.model == nil {
		return all
	}
	for _, port := range n.model.Ports {
		byDefault := def.Attr{Name: port.Name, Text: port.Default}
		if key, ok := byDefault.Key(); ok && port.Direction != def.Input && !n.has(port.Name) {
			all = append(all, access{key: key, writes: true})
		}
	}
	return all
}

func (p *pass) writtenEntries() map[outline.Entry]bool {
	written := map[outline.Entry]bool{}
	for i := range p.nodes {
		for _, a := range p.nodes[i].accesses() {
			if a.writes {
				written[p.outline.Resolve(p.nodes[i].scope, a.key)] = true
			}
		}
	}
	for i, s := range p.outline.Scopes {
		for _, a := range s.Literals {
			written[outline.Entry{Scope: int32(i), Key: a.Name}] = true
		}
	}
	return written
}
