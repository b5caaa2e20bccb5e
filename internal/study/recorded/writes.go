package recorded

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Value is what an entry held, if that is Known. A nil Held is unset.
type Value struct {
	Held  any  `json:"value"`
	Known bool `json:"known"`
}

func known(v any) Value { return Value{v, true} }

func (v Value) differs(other Value) bool {
	return v.Known && other.Known && !record.Same(v.Held, other.Held)
}

// An Author made a write. The zero Author is not known.
type Author struct {
	Program bool   `json:"program,omitempty"` // between ticks
	UID     int    `json:"uid,omitempty"`
	Attr    string `json:"attr,omitempty"` // its port, guard or post script, if that can be told
}

// An Account says what happened to the entries within one tick.
//
// A trace has the values that the program and its nodes wrote, and each entry's last value. The writes of scripts and
// built-in nodes follow from the tree and the order of the events, and so do their values, unless another write came after.
type Account struct {
	*Flow
	tick    record.Tick
	calls   []call
	around  func(entry string) (before, after Value)
	written map[string][]write
}

// Account reads a tick. Around gives what an entry held after the tick before, and after this one.
func (f *Flow) Account(t record.Tick, around func(entry string) (before, after Value)) *Account {
	return &Account{f, t, f.callsOf(&t), around, map[string][]write{}}
}

// A write was made, or may have been, at some time in its period.
type write struct {
	period
	Author
	call    *record.Event
	script  string // of that call; "" for the node itself
	certain bool
	value   Value
}

// listsAll reports whether the tick's Set has entries that were not written in it.
func (a *Account) listsAll() bool {
	return a.tick.Number == 1 || a.tick.Reset || a.tick.Lost > 0 && !a.tick.Damaged
}

// writesOf lists an entry's writes in the order of their ends.
func (a *Account) writesOf(entry string) []write {
	writes, done := a.written[entry]
	last, isSet := a.tick.Set[entry]
	if done || !isSet {
		return writes
	}
	writes = slices.Concat(a.givenWrites(entry), a.treeWrites(entry))
	whole := period{at(-1, 0), at(len(a.tick.Events)+1, 0)}
	if len(a.tick.Faults) > 0 && a.mayBeCutShort(entry) {
		writes = append(writes, write{period: period{at(stoppedAt(&a.tick), stepsPerEvent-2), whole.to}})
	}
	slices.SortStableFunc(writes, func(x, y write) int { return cmp.Compare(x.to, y.to) })
	switch lasts := possibleLasts(writes, last); {
	case len(lasts) == 0 && (len(writes) > 0 || !a.listsAll()): // something wrote that the header does not foretell
		writes = append(writes, write{period: whole, certain: true, value: known(last)})
	case len(lasts) == 1 && (!a.listsAll() || slices.ContainsFunc(writes, isCertain) || a.first(entry).differs(known(last))):
		lasts[0].certain, lasts[0].value = true, known(last)
	}
	a.written[entry] = writes
	return writes
}

func isCertain(w write) bool { return w.certain }

// possibleLasts returns the writes that can have left a value.
func possibleLasts(writes []write, left any) (lasts []*write) {
	overwritten := at(-2, 0) // all that had ended by then
	for _, w := range writes {
		if w.certain {
			overwritten = max(overwritten, w.from)
		}
	}
	for i := range writes {
		if w := &writes[i]; w.to >= overwritten && !w.value.differs(known(left)) {
			lasts = append(lasts, w)
		}
	}
	return lasts
}

func (a *Account) givenWrites(entry string) []write {
	t := &a.tick
	v, isGiven := t.Given[entry]
	if !isGiven {
		return nil
	}
	w := write{period: period{at(-1, 0), at(0, givenStep)}, Author: Author{Program: true}, certain: true, value: known(v)}
	haltsOwnNode := slices.ContainsFunc(t.Events[:t.Before], func(e record.Event) bool { return a.isProgramsOwn(e.UID) })
	if haltsOwnNode { // what that wrote is listed as given too
		w.Author = Author{}
	}
	if haltsOwnNode || slices.Contains(t.Late, entry) {
		w.to = at(t.Before, givenStep)
	}
	return []write{w}
}

func (f *Flow) isProgramsOwn(uid int) bool { return f.tree.Nodes[uid].Rules().Flow == spec.Unknown }

func (a *Account) treeWrites(entry string) (writes []write) {
	for _, c := range a.calls {
		if v, wrote := c.Wrote[entry]; wrote {
			writes = append(writes, write{a.ownStage(c).period, Author{UID: c.UID, Attr: a.onlyPort(c.UID, entry)}, c.Event, "", true, known(v)})
		}
		for _, u := range a.uses[c.UID] {
			if !u.writes || u.Entry != entry && u.Entry != "" {
				continue
			}
			s, ran := a.stageOf(c, u.script())
			if !ran {
				continue
			}
			w := write{period: s.period, Author: Author{UID: c.UID, Attr: u.Attr}, call: c.Event, script: u.script()}
			if w.script == "" {
				w.certain = a.tree.IsLeaf(c.UID) && (u.always && c.Status != spec.Idle || u.role != "" && c.Status == spec.Success)
			} else {
				w.certain = s.certain && u.always && !a.hasFaulted(c.UID)
			}
			if u.role == spec.Unsets {
				w.value = known(nil)
			}
			writes = append(writes, w)
		}
	}
	return writes
}

// onlyPort returns the port of a node that leads to an entry, if there is just one.
func (f *Flow) onlyPort(uid int, entry string) (port string) {
	for _, u := range f.uses[uid] {
		if u.Entry == entry && u.script() == "" {
			if port != "" {
				return ""
			}
			port = u.Attr
		}
	}
	return port
}

func (a *Account) hasFaulted(uid int) bool {
	return slices.ContainsFunc(a.tick.Faults, func(f record.Fault) bool { return f.UID == uid })
}

// mayBeCutShort reports whether a fault may have hidden a write: one by a node that did not end, or one in a runaway tick.
func (a *Account) mayBeCutShort(entry string) bool {
	given, isGiven := a.tick.Given[entry]
	return !isGiven || !record.Same(given, a.tick.Set[entry])
}

// first returns what an entry held before all of the tick's writes.
func (a *Account) first(entry string) Value {
	_, isLiteral := a.literals[entry]
	switch before, _ := a.around(entry); {
	case a.tick.Number == 1 && !a.tick.Reset && !isLiteral && !strings.Contains(entry, "/"):
		return known(nil)
	case a.listsAll() || a.tick.Lost > 0:
		return Value{}
	default:
		return before
	}
}

// heldIn returns what an entry held throughout a period, before the reader's own writes.
func (a *Account) heldIn(entry string, p period, own func(write) bool) Value {
	var earlier []write
	later := false
	for _, w := range a.writesOf(entry) {
		switch {
		case own(w) || w.from >= p.to:
			later = true
		case w.to < p.from:
			earlier = append(earlier, w)
		default:
			return Value{}
		}
	}
	switch n := len(earlier); {
	case !later:
		_, after := a.around(entry)
		return after
	case n == 0:
		return a.first(entry)
	case earlier[n-1].certain && (n == 1 || earlier[n-2].to < earlier[n-1].from):
		return earlier[n-1].value
	}
	return Value{}
}

// Authors returns those who may have made the tick's last write of an entry. With one, it is that one.
// It returns none if the value is from before the tick, which may be from a tick that is missing.
func (a *Account) Authors(entry string) (authors []Author) {
	writes := a.writesOf(entry)
	for _, w := range possibleLasts(writes, a.tick.Set[entry]) {
		if !slices.Contains(authors, w.Author) {
			authors = append(authors, w.Author)
		}
	}
	if !a.listsAll() || slices.ContainsFunc(writes, isCertain) || a.first(entry).differs(known(a.tick.Set[entry])) {
		return authors
	}
	if call, isLiteral := a.literals[entry]; isLiteral && a.tick.Number == 1 && !a.tick.Reset {
		return append(authors, call)
	}
	if len(authors) > 0 {
		return append(authors, Author{})
	}
	return nil
}
