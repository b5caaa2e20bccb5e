package lint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An access is one mention of a key. A write that needs the entry to be set already counts as a read alone.
type access struct {
	key           string
	pos           source.Pos
	reads, writes bool
	unsure        bool // no model says which
	assigns       bool // with a script's =, which needs an entry that is set or bound to a port
	inScript      bool
}

// mayBeEnum reports whether a name is spelled as programs spell their enums.
func mayBeEnum(name string) bool { return name != "" && unicode.IsUpper(rune(name[0])) }

// accesses lists the entries that n certainly reads or may write.
func (n *node) accesses() (all []access) {
	for _, a := range n.Attrs {
		port := n.rules.Port(a.Name)
		key, isKey := a.Key()
		isInput := port != nil && port.Direction == spec.Input
		switch {
		case a.IsScript() || port != nil && port.IsScript() && !isKey:
			if code, err := script.Parse(a.Text); err == nil {
				for _, use := range code.Uses() {
					assigns := use.Writes && strings.HasPrefix(strings.TrimSpace(a.Text[use.Offset+len(use.Name):]), "=")
					all = append(all, access{
						key: use.Name, pos: a.PosAt(use.Offset), inScript: true,
						reads: use.Reads && !mayBeEnum(use.Name), writes: use.Writes && !use.Reads, assigns: assigns,
					})
				}
			}
		case !a.IsPort() || n.IsSubTree():
		case port != nil && port.IsKey():
			all = append(all, access{key: cmp.Or(key, strings.TrimSpace(a.Text)), pos: a.Pos, reads: port.Role == spec.Watches, writes: port.Role == spec.Sets})
		case isKey:
			all = append(all, access{key: key, pos: a.Pos, reads: isInput, writes: !isInput, unsure: port == nil})
		case !n.Impl.HasCode() && !isInput:
			// Some nodes take the name of the entry that they write.
			all = append(all, access{key: a.Text, writes: true})
		}
	}
	for _, port := range n.rules.Ports {
		byDefault := def.Attr{Name: port.Name, Text: port.Default}
		if key, ok := byDefault.Key(); ok && port.Direction != spec.Input && !n.has(port.Name) {
			all = append(all, access{key: key, writes: true})
		}
	}
	return all
}

// entries is what a whole tree does with its blackboard.
type entries struct {
	written  map[outline.Entry]bool
	created  map[outline.Entry]bool // by a port or a :=
	uses     map[outline.Entry]int
	literals map[outline.Entry]def.Attr // those that a <SubTree> gives
	unread   map[int32][]string         // by scope: the keys that are set, and used nowhere else
}

func (p *pass) surveyEntries() entries {
	e := entries{
		written: map[outline.Entry]bool{}, created: map[outline.Entry]bool{}, uses: map[outline.Entry]int{},
		literals: map[outline.Entry]def.Attr{}, unread: map[int32][]string{},
	}
	var certain []outline.Entry
	for i := range p.nodes {
		for _, a := range p.nodes[i].accesses() {
			entry := p.outline.Resolve(p.nodes[i].scope, a.key)
			e.uses[entry]++
			if !a.inScript || a.writes && !a.assigns {
				e.created[entry] = true
			}
			if a.writes {
				e.written[entry] = true
				if !a.unsure && !a.assigns && a.pos != (source.Pos{}) {
					certain = append(certain, entry)
				}
			}
		}
	}
	for _, key := range p.setup.Settings.Entries {
		entry := outline.Entry{Key: key}
		e.written[entry], e.created[entry] = true, true
		e.uses[entry]++
		certain = append(certain, entry)
	}
	for i, s := range p.outline.Scopes {
		for _, a := range s.Literals {
			entry := outline.Entry{Scope: int32(i), Key: a.Name}
			e.literals[entry] = a
			e.uses[entry]++
			certain = append(certain, entry)
		}
	}
	for _, entry := range certain {
		if e.uses[entry] == 1 && len(e.unread[entry.Scope]) < mostSuggestions {
			e.unread[entry.Scope] = append(e.unread[entry.Scope], entry.Key)
		}
	}
	return e
}

// mostSuggestions keeps the search for typos linear in the size of the tree.
const mostSuggestions = 50

// suggest offers a key of the same scope that is set in vain, and that the entry's may be a typo for.
func (e entries) suggest(entry outline.Entry) string {
	return source.Suggest(entry.Key, slices.Values(e.unread[entry.Scope]))
}

// isEnum reports whether a name in a script is an enum that the project or a model lists.
func (u *unit) isEnum(a access) bool {
	_, isListed := u.Enums[a.key]
	return a.inScript && isListed
}
