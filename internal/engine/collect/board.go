package collect

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A board works out who wrote what. The engine only counts each entry's writes, which keeps an
// unobserved tick fast. So the board keeps its own count of the writes that it has accounted for:
// one that is left over at a node's event is that node's, and one left over between ticks is the
// program's. Post scripts run after their node's event, so their writes are counted in advance.
type board struct {
	instance *bt.Instance
	outline  *outline.Outline
	uses     []*uses        // by node
	passing  map[int32]bool // slots that a guard or a built-in writes on the way down to a leaf

	tracks   []track         // by slot
	everSet  map[string]bool // by name
	replaced bool            // the tracks are new since the last line
}

type track struct {
	name      string   // "" until it is first needed, since a deep subtree's is long
	listed    sighting // as the last line left it
	accounted uint32   // writes
	isSet     bool     // when it was last accounted for
	atBegin   uint32   // writes when the tick began
}

// A sighting has the value too because unsetting is no write.
type sighting struct {
	writes uint32
	value  value.Value
}

// Past so many entries, only those that a node's ports name are searched for its writes.
const searchAllUpTo = 1024

func newBoard(instance *bt.Instance) board {
	b := board{instance: instance, outline: inside.Outline(instance.Tree()), everSet: map[string]bool{}}
	b.uses, b.passing = findUses(instance)
	return b
}

// forget is for an instance whose entries were replaced, counts and all.
func (b *board) forget() { b.tracks, b.replaced = nil, true }

func (b *board) look() ([]*value.Slot, []value.Entry) {
	slots, entries := inside.Entries(b.instance)
	for i := len(b.tracks); i < len(slots); i++ {
		var t track
		if slot, e := slots[i], &entries[i]; slot != nil && isInitial(slot, e) {
			t.account(e)
		}
		b.tracks = append(b.tracks, t)
	}
	return slots, entries
}

func (b *board) name(t *track, slot *value.Slot) string {
	if t.name == "" {
		t.name = b.outline.Qualify(slot.Scope, slot.Key)
	}
	return t.name
}

// isInitial reports whether an entry holds what the tree itself put there.
func isInitial(slot *value.Slot, e *value.Entry) bool {
	return slot.Initial.Kind() != value.Unset && (e.Writes == 1 || slot.Scope != 0 && e.Value() == slot.Initial)
}

// account reports whether the entry has changed since the last call.
func (t *track) account(e *value.Entry) bool {
	isSet := e.Kind() != value.Unset
	changed := e.Writes != t.accounted && isSet || t.isSet && !isSet
	t.accounted, t.isSet = e.Writes, isSet
	return changed
}

func put(entries *map[string]any, name string, e *value.Entry) {
	if *entries == nil {
		*entries = map[string]any{}
	}
	(*entries)[name] = record.Plain(e.Value().Any())
}

// given returns what was written between ticks.
func (b *board) given() (given map[string]any) {
	slots, entries := b.look()
	for i, slot := range slots {
		t := &b.tracks[i]
		if t.atBegin = entries[i].Writes; t.account(&entries[i]) && slot != nil {
			put(&given, b.name(t, slot), &entries[i])
		}
	}
	return given
}

// claim accounts for the writes of a node that has just run, and returns them if it is a program's own.
func (b *board) claim(u *uses) (wrote map[string]any) {
	slots, entries := b.look()
	claim := func(i int32) {
		t, e := &b.tracks[i], &entries[i]
		once := e.Writes == t.accounted+1
		if t.account(e) && u.custom && slots[i] != nil && (!once || !b.passing[i]) {
			put(&wrote, b.name(t, slots[i]), e)
		}
	}
	if len(slots) > searchAllUpTo {
		for _, i := range u.bound {
			claim(i)
		}
		return wrote
	}
	for i := range slots {
		claim(int32(i))
	}
	return wrote
}

// expect accounts for the writes of a script that is about to run.
func (b *board) expect(slots []int32) {
	for _, i := range slots {
		if int(i) < len(b.tracks) {
			b.tracks[i].accounted++
		}
	}
}

// values returns the numbers and texts that a node read. If its children have run since, an entry
// that was written in this tick may no longer hold what it read, and is left out.
func (b *board) values(reads []read, childrenRan bool) (values map[string]any) {
	if len(reads) == 0 {
		return nil
	}
	_, entries := b.look()
	for _, r := range reads {
		if e := &entries[r.slot]; e.Kind() != value.Boxed && (!childrenRan || e.Writes == b.tracks[r.slot].atBegin) {
			put(&values, r.name, e)
		}
	}
	return values
}

// changes returns the entries that were written or unset since the last line, or else all of them.
func (b *board) changes(all bool) (set map[string]any) {
	slots, entries := b.look()
	if all = all || b.replaced; all {
		for name := range b.everSet {
			put(&set, name, new(value.Entry))
		}
	}
	b.replaced = false
	for i, slot := range slots {
		t, e := &b.tracks[i], &entries[i]
		t.account(e)
		now := sighting{e.Writes, e.Value()}
		if slot == nil || now == t.listed && (!all || !t.isSet) {
			continue
		}
		if t.listed.value.Kind() == value.Unset {
			b.everSet[b.name(t, slot)] = true
		}
		t.listed = now
		put(&set, b.name(t, slot), e)
	}
	return set
}
