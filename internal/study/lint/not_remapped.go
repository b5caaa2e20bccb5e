package lint

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

var notRemapped = &rule{
	name:   "not-remapped",
	help:   "A subtree uses a key that nothing in it is known to write, while its caller has written an entry of that name and does not pass it in. The two are different entries, and the subtree's is empty.",
	bad:    "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <SubTree ID=\"Cruise\"/>\n</Sequence>",
	good:   "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <SubTree ID=\"Cruise\" pace=\"{pace}\"/>\n</Sequence>",
	callee: "<BehaviorTree ID=\"Cruise\">\n  <Glide speed=\"{pace}\"/>\n</BehaviorTree>",
	check: func(p *pass, n *node) {
		for use := range p.firstUses(n) {
			e, entry := p.entries, use.entry
			// Where every use is known to be a read, never-written says so.
			if entry.Scope == 0 || !use.Unsure || e.explained[entry] || len(e.bareNames[entry]) > 0 || !e.lacksWriter(entry) || strings.HasPrefix(entry.Key, "_") {
				continue
			}
			call := p.caller(entry)
			outer, written, found := p.writtenBefore(call, entry.Key)
			if !found {
				continue
			}
			// Otherwise each may have an entry of its own, which its first port writes.
			severity := Note
			if e.isUnread(outer) || len(e.uses[entry]) == 1 || p.isPassedElsewhere(outer, use) {
				severity = Warning
			}
			e.explained[entry] = true
			p.add(n, severity, causedBy(use.Pos, "", source.Errorf(use.Pos, "the subtree %q uses %q, which its caller writes but does not pass in; add %s to the <SubTree> (%s:%d)",
				call.Callee, entry.Key, p.remapping(entry), filepath.Base(call.Pos.File()), call.Pos.Line()).
				Relate(call.Pos, "the call").Relate(written, "the caller's entry is written here")))
		}
	},
}

// writtenBefore finds the nearest entry of a name that is surely written before a call, in the scopes around that.
func (p *pass) writtenBefore(call *node, key string) (entry outline.Entry, at source.Pos, found bool) {
	for {
		entry = p.outline.Resolve(call.scope, key)
		if given, ok := p.entries.literals[entry]; ok {
			return entry, given.Pos, true
		}
		if p.entries.listed[entry] {
			return entry, source.Place(p.setup.Settings.File, 0, 0), true
		}
		uses := p.entries.uses[entry]
		for _, a := range uses[:min(len(uses), mostSuggestions)] {
			if a.surelyWrites() && a.node.index <= call.index {
				return entry, a.Pos, true
			}
		}
		if len(uses) > 0 || entry.Scope == 0 {
			return entry, at, false
		}
		call = p.caller(entry)
	}
}

// isPassedElsewhere reports whether another call of use's subtree does give it the outer entry.
func (p *pass) isPassedElsewhere(outer outline.Entry, use *access) bool {
	uses := p.entries.uses[outer]
	return slices.ContainsFunc(uses[:min(len(uses), mostSuggestions)], func(a *access) bool { return a.Pos == use.Pos })
}
