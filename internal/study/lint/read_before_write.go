package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var readBeforeWrite = &rule{
	name: "read-before-write",
	help: "An entry is read by a node that must have run before any node that writes it can. In the main tree this is only a note if the program may be meant to set a first value, which the tree then updates.",
	bad:  "<Sequence>\n  <Drive speed=\"{pace}\"/>\n  <Script code=\"pace := 2\"/>\n</Sequence>",
	good: "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pace}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for read := range p.firstUses(n) {
			e, entry := p.entries, read.entry
			if !read.Reads || read.MayBeLeftOut || e.explained[entry] || e.isGiven(entry) || len(e.bareNames[entry]) > 0 {
				continue
			}
			writes := slices.DeleteFunc(slices.Clone(e.uses[entry]), func(a *access) bool { return !a.Writes })
			if len(writes) == 0 || !writes[0].surelyWrites() || !read.precedes(writes) {
				continue
			}
			severity, advice := Warning, "move one of them"
			if entry.Scope == 0 {
				advice += ", or have the program set it first"
			}
			if write := writes[0]; entry.Scope == 0 && (len(writes) > 1 || write.isUpdate(e.uses[entry]) || !read.isSureToMatter(write, e.uses[entry])) {
				severity = Note
			}
			if !read.InScript && n.isPolledDuring(writes[0].node) { // such a node expects to find nothing at first
				severity = Note
			}
			p.add(n, severity, source.Errorf(read.Pos, "%q is read before %s (line %d), the first node that writes it, can have run; %s",
				read.Key, writes[0].node, writes[0].Pos.Line(), advice).
				Relate(writes[0].Pos, "it is written here"))
		}
	},
}

// isPolledDuring reports whether n is ticked again while a later node runs.
func (n *node) isPolledDuring(later *node) bool {
	for later.index >= n.end {
		n = n.parent
	}
	return n.is(spec.Reactive, spec.Overlap) && later.can.Has(spec.Runs)
}

// isUpdate reports whether a write starts from the entry's old value, or may.
func (a *access) isUpdate(uses []*access) bool {
	if port := a.node.rules.Port(a.Port); a.Assigns || port != nil && port.Direction == spec.InOut {
		return true
	}
	return slices.ContainsFunc(uses, func(use *access) bool { return use.node == a.node && use.Reads })
}

// isSureToMatter reports whether a read needs what a later write gives: a script asks for what a node measures,
// or nothing else could use the value.
func (a *access) isSureToMatter(write *access, uses []*access) bool {
	isMeasured := !write.InScript && !write.node.Impl.IsBuiltin()
	if a.InScript && isMeasured {
		return true
	}
	isLoopState := a.InScript && write.InScript && a.node.restarter() != nil
	return uses[len(uses)-1] == write && !isLoopState
}

// precedes reports whether a read is certain to be made before the first of some writes, which are in pre-order.
func (a *access) precedes(writes []*access) bool {
	n, first, last := a.node, writes[0].node, writes[len(writes)-1].node
	isGuard := slices.Contains(def.Guards, a.Port)
	hasOtherGuard := slices.ContainsFunc(def.Guards, func(guard string) bool { return guard != a.Port && n.has(guard) })
	if first == n || hasOtherGuard || slices.Contains(def.PostScripts, a.Port) {
		return false
	}
	if first.index < n.end && !isGuard && !a.InScript { // a parent may read its port after its child
		return false
	}
	// n cannot return any of these without the read having been made.
	results := spec.Anything
	for ; last.index >= n.end; n = n.parent {
		above := n.parent
		inTurn := above.is(spec.InOrder, spec.Reactive, spec.Overlap) && above.rules.PortFor(spec.StartAt) == nil && !above.rules.GoOn.Has(spec.Runs)
		holdsWrite := first.index < above.end
		switch isFirst := above.children[0] == n; {
		case inTurn && results.Has(above.rules.GoOn) && (results == spec.Anything || !n.can.Has(spec.Skips)):
			// A port that is not set may only fail its node, which is how a Fallback finds that it must be written.
			if holdsWrite && !a.InScript && above.rules.GoOn != spec.Succeeds {
				return false
			}
			if !isFirst || results != spec.Anything {
				results = above.rules.GoOn
			}
		case above.IsSubTree():
		case !isFirst || results != spec.Anything || !a.InScript || !above.is(spec.Branch, spec.Wrap, spec.Repeating, spec.Recover):
			return false
		}
		if last.index >= above.end && slices.ContainsFunc(def.Guards, above.has) {
			return false
		}
	}
	return true
}
