package lint

import (
	"iter"
	"slices"

	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// entries is what a whole tree does with its blackboard.
type entries struct {
	written   map[outline.Entry]bool
	mayBeRead map[outline.Entry]bool
	created   map[outline.Entry]bool      // by a port or a :=
	uses      map[outline.Entry][]*access // in pre-order
	literals  map[outline.Entry]def.Attr  // those that a <SubTree> gives
	unread    map[int32][]string          // by scope: the keys that are set, and used nowhere else
	order     []outline.Entry             // those that have uses, by their first

	listed    map[outline.Entry]bool      // the project file says that the program sets them
	bareNames map[outline.Entry][]*access // the literals that may name an entry to write
	explained map[outline.Entry]bool      // a rule has said why they lack a value
}

func (p *pass) surveyEntries() entries {
	e := entries{
		written: map[outline.Entry]bool{}, mayBeRead: map[outline.Entry]bool{}, created: map[outline.Entry]bool{}, uses: map[outline.Entry][]*access{},
		literals: map[outline.Entry]def.Attr{}, unread: map[int32][]string{},
		listed: map[outline.Entry]bool{}, bareNames: map[outline.Entry][]*access{}, explained: map[outline.Entry]bool{},
	}
	for i := range p.nodes {
		n := &p.nodes[i]
		mentions := wiring.Mentions(n.Node, p.Enums)
		n.accesses = make([]access, len(mentions))
		for k, m := range mentions {
			a := &n.accesses[k]
			*a = access{m, n, p.outline.Resolve(n.scope, m.Key)}
			if !a.InScript || a.Writes && !a.Assigns {
				e.created[a.entry] = true
			}
			if a.Writes {
				e.written[a.entry] = true
			}
			if !a.surelyWrites() && !a.IsBare {
				e.mayBeRead[a.entry] = true
			}
			if a.IsBare {
				e.bareNames[a.entry] = append(e.bareNames[a.entry], a)
			} else if e.uses[a.entry] = append(e.uses[a.entry], a); len(e.uses[a.entry]) == 1 {
				e.order = append(e.order, a.entry)
			}
		}
	}
	addUnread := func(entry outline.Entry) {
		if len(e.unread[entry.Scope]) < mostSuggestions {
			e.unread[entry.Scope] = append(e.unread[entry.Scope], entry.Key)
		}
	}
	for _, key := range p.setup.Settings.Entries {
		entry := outline.Entry{Key: key}
		e.written[entry], e.created[entry], e.listed[entry] = true, true, true
		addUnread(entry)
	}
	for i, s := range p.outline.Scopes {
		for _, a := range s.Literals {
			entry := p.outline.Resolve(int32(i), a.Name)
			if e.literals[entry] = a; len(e.uses[entry]) == 0 {
				addUnread(entry)
			}
		}
	}
	for _, entry := range e.order {
		if uses := e.uses[entry]; len(uses) == 1 && uses[0].surelyWrites() && !uses[0].Assigns {
			addUnread(entry)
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

// isGiven reports whether an entry has its first value from elsewhere than the tree's nodes.
func (e entries) isGiven(entry outline.Entry) bool {
	_, given := e.literals[entry]
	return given || e.listed[entry]
}

// lacksWriter reports whether nothing is known to give an entry a value.
func (e entries) lacksWriter(entry outline.Entry) bool {
	return !e.isGiven(entry) && !slices.ContainsFunc(e.uses[entry], (*access).surelyWrites)
}

// isUnread reports whether all that is done to an entry is surely to write it.
func (e entries) isUnread(entry outline.Entry) bool {
	return !e.mayBeRead[entry]
}

// firstUses lists the accesses of n that are the first to their entries, so that a rule judges each entry once.
func (p *pass) firstUses(n *node) iter.Seq[*access] {
	return func(yield func(*access) bool) {
		for i := range n.accesses {
			if a := &n.accesses[i]; !a.IsBare && p.entries.uses[a.entry][0] == a && !yield(a) {
				return
			}
		}
	}
}
