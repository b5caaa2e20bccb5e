package recorded

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
)

// A Run is one call of a node, with the entries that it met.
type Run struct {
	Event   *record.Event // of kind "fault" for a call that did not end
	Entries []Access
}

// An Access is what one stage of a Run found in an entry, and left there.
type Access struct {
	Use
	Found Value  // when the stage began
	Wrote *Value // nil if it wrote nothing
	Maybe bool   // it may have written nothing
}

// Runs returns the tick's last calls of a node, at most so many, and how many there were.
func (a *Account) Runs(uid, most int) (runs []Run, count int) {
	for _, c := range slices.Backward(a.calls) {
		if c.UID != uid {
			continue
		}
		if count++; count <= most {
			runs = append(runs, Run{c.Event, a.accesses(c)})
		}
	}
	slices.Reverse(runs)
	return runs, count
}

func (a *Account) accesses(c call) (all []Access) {
	uses := slices.Clone(a.uses[c.UID])
	for _, entry := range slices.Sorted(maps.Keys(c.Wrote)) {
		if !slices.ContainsFunc(uses, func(u Use) bool { return u.Entry == entry && u.script() == "" }) {
			uses = append(uses, Use{Key: entry, Entry: entry})
		}
	}
	for _, u := range uses {
		if s, ran := a.stageOf(c, u.script()); ran && u.Entry != "" && (s.certain || c.Kind != record.Halt) {
			all = append(all, a.access(c, u, s))
		}
	}
	return all
}

func (a *Account) access(c call, u Use, s stage) Access {
	isOwn := func(w write) bool { return w.call == c.Event && w.script == u.script() }
	found := Access{Use: u, Found: a.heldIn(u.Entry, s.reads, isOwn)}
	writes := a.writesOf(u.Entry)
	own := slices.IndexFunc(writes, isOwn)
	if own >= 0 && (u.writes || u.script() == "" && a.isProgramsOwn(c.UID)) {
		found.Wrote, found.Maybe = &Value{}, !writes[own].certain
		if !found.Maybe {
			*found.Wrote = writes[own].value
		}
	}
	// The values of an event are taken down at its end, and by then it may have written them itself.
	if v, has := c.Values[u.Key]; has && own < 0 && !found.Found.Known && u.script() == c.Guard && c.earliest == c.index {
		found.Found = known(v)
	}
	return found
}
