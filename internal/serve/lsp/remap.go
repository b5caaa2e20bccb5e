package lsp

import (
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// How an entry reaches from tree to tree. The rules are those of outline.Resolve, but over all calls at once,
// since an editor has no main tree.

// A call is one <SubTree>.
type call struct {
	from, to             *tree             // to has no file if it was not found
	outer                map[string]string // by the callee's key; "" for a literal
	autoRemaps, isShared bool
}

func newCall(from, to *tree, e *xmldoc.Element) *call {
	return &call{from, to, map[string]string{}, isTrue(e.Get(def.AutoRemap)), isTrue(e.Get(def.SharedBlackboard))}
}

// shares reports whether a key is the same entry on both sides, without being written in the call.
func (c *call) shares(key string) bool {
	_, isGiven := c.outer[key]
	return isGlobal(key) || c.isShared || c.autoRemaps && !isGiven && !strings.HasPrefix(key, "_")
}

func isGlobal(key string) bool { return strings.HasPrefix(key, "@") }

// sharedUp lists the entries of callers that must have e's name.
func (e entry) sharedUp() (all []entry) {
	if isGlobal(e.key) && len(e.tree.callers) == 0 {
		return []entry{{e.tree, e.key[1:]}}
	}
	for _, c := range e.tree.callers {
		if c.shares(e.key) {
			all = append(all, entry{c.from, e.key})
		}
	}
	return all
}

// sharedDown lists the entries of callees that must have e's name.
func (e entry) sharedDown() (all []entry) {
	if !isGlobal(e.key) && len(e.tree.callers) == 0 && e.tree.file != nil {
		all = append(all, entry{e.tree, "@" + e.key})
	}
	for _, c := range e.tree.calls {
		if c.shares(e.key) && (c.to.file != nil || !isGlobal(e.key)) {
			all = append(all, entry{c.to, e.key})
		}
	}
	return all
}

func (e entry) up() []entry {
	all := e.sharedUp()
	for _, c := range e.tree.callers {
		if outer := c.outer[e.key]; outer != "" {
			all = append(all, entry{c.from, outer})
		}
	}
	return all
}

func (e entry) down() []entry {
	all := e.sharedDown()
	for _, c := range e.tree.calls {
		for inner, outer := range c.outer {
			if outer == e.key {
				all = append(all, entry{c.to, inner})
			}
		}
	}
	return all
}

// aliases lists all the names that e goes by in some run.
func (e entry) aliases() []entry { return closure(closure([]entry{e}, entry.up), entry.down) }

// namesakes lists the entries that must be renamed together with e.
func (e entry) namesakes() []entry {
	return closure([]entry{e}, func(e entry) []entry { return append(e.sharedUp(), e.sharedDown()...) })
}

// mentionsOf returns the mentions of some entries, in the order of the files.
func (x *index) mentionsOf(entries []entry) (all []mention) {
	for _, e := range entries {
		all = append(all, x.mentions[e]...)
	}
	slices.SortStableFunc(all, func(a, b mention) int {
		if a.doc != b.doc {
			return strings.Compare(a.doc.path, b.doc.path)
		}
		return a.start - b.start
	})
	return all
}

// writers returns the places that write an entry, or may, under any of its names.
func (x *index) writers(e entry) []mention {
	return slices.DeleteFunc(x.mentionsOf(e.aliases()), func(m mention) bool { return m.access < mayWrite })
}

// keysAround lists the keys that a tree names, and those that it shares with its callers and callees.
func (t *tree) keysAround() (keys []string) {
	trees := closure([]*tree{t}, func(t *tree) (next []*tree) {
		for _, c := range slices.Concat(t.calls, t.callers) {
			if c.autoRemaps || c.isShared {
				next = append(next, c.from, c.to)
			}
		}
		return next
	})
	for _, other := range trees {
		keys = slices.AppendSeq(keys, maps.Keys(other.keys))
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool {
		return !t.keys[key] && !slices.ContainsFunc(entry{t, key}.namesakes(), func(e entry) bool { return e.key == key && e.tree.keys[key] })
	})
}
