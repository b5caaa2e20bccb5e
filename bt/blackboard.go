package bt

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// privateScope holds the entries that belong to one node, which no key can name.
const privateScope = -1

// A keyTable gives each entry its slot. A tree has one, which its instances share. An instance that meets
// a key that the tree did not foresee gets a table of its own, which continues the tree's.
type keyTable struct {
	slots  []*value.Slot
	named  []*value.Slot // slots, with nil for each private one
	slotOf map[outline.Entry]*value.Slot

	continues *keyTable                     // nil in a tree's
	programs  map[dynamicScript]boundScript // scripts that came from entries
}

type dynamicScript struct {
	code   string
	scope  int32
	isTest bool
}

type boundScript struct {
	run   script.Program
	slots []int32 // that it mentions

	// One that is not yet bound cannot, since binding changes the keys, and nor can one that may follow a pointer.
	canBeRehearsed bool
}

func (k *keyTable) find(name outline.Entry) *value.Slot {
	if k.continues != nil {
		if slot := k.continues.slotOf[name]; slot != nil {
			return slot
		}
	}
	return k.slotOf[name]
}

func (k *keyTable) add(name outline.Entry) *value.Slot {
	slot := &value.Slot{Index: int32(len(k.slots)), Scope: name.Scope, Key: name.Key}
	k.slots, k.slotOf[name] = append(k.slots, slot), slot
	if name.Scope == privateScope {
		k.named = append(k.named, nil)
	} else {
		k.named = append(k.named, slot)
	}
	return slot
}

func rootName(key string) outline.Entry { return outline.Entry{Key: strings.TrimPrefix(key, "@")} }

// A blackboard is one instance's entries, of all scopes, by slot.
type blackboard struct {
	value.Board
	keys *keyTable
}

func newBlackboard(t *Tree) blackboard {
	b := blackboard{value.Board{Entries: make([]value.Entry, len(t.keys.slots))}, &t.keys}
	for i, slot := range t.keys.slots {
		b.Entries[i].Set(slot.Initial.Clone())
	}
	return b
}

func (b *blackboard) entry(slot *value.Slot) *value.Entry { return &b.Entries[slot.Index] }

// root returns an entry of the root scope, and makes it if it is new.
func (b *blackboard) root(key string) *value.Entry { return b.entry(b.slot(rootName(key))) }

func (b *blackboard) rootValue(key string) value.Value {
	if slot := b.keys.find(rootName(key)); slot != nil {
		return b.entry(slot).Value()
	}
	return value.Value{}
}

// slot returns the slot of an entry, and makes one if the tree has none.
func (b *blackboard) slot(name outline.Entry) *value.Slot {
	if slot := b.keys.find(name); slot != nil {
		return slot
	}
	b.Entries = append(b.Entries, value.Entry{})
	return b.ownKeys().add(name)
}

func (b *blackboard) ownKeys() *keyTable {
	if shared := b.keys; shared.continues == nil {
		b.keys = &keyTable{
			slots: slices.Clip(shared.slots), named: slices.Clip(shared.named),
			slotOf: map[outline.Entry]*value.Slot{}, continues: shared,
		}
	}
	return b.keys
}

func (b *blackboard) resetSubtrees() {
	for i, slot := range b.keys.slots {
		if slot.Scope != 0 {
			b.Entries[i].Set(slot.Initial.Clone())
		}
	}
}

func (b *blackboard) takeRootEntries(from blackboard) {
	for i, slot := range from.keys.slots {
		if slot.Scope == 0 && from.Entries[i].Kind() != value.Unset {
			*b.root(slot.Key) = from.Entries[i]
		}
	}
}

// compile binds a script that was not known when the tree was compiled.
func (b *blackboard) compile(t *Tree, s dynamicScript) (bound boundScript, err error) {
	const maxPrograms = 256
	keys := b.ownKeys()
	if known, ok := keys.programs[s]; ok {
		return known, nil
	}
	parsed, err := script.Parse(s.code)
	if err != nil {
		return bound, err
	}
	var slots []int32
	run, err := bindScript(parsed, s.isTest, script.Names{Enums: t.enums, Slot: func(key string) *value.Slot {
		slot := b.slot(t.outline.Resolve(s.scope, key))
		slots = append(slots, slot.Index)
		return slot
	}})
	if err != nil {
		return bound, err
	}
	if keys.programs == nil || len(keys.programs) == maxPrograms {
		keys.programs = map[dynamicScript]boundScript{}
	}
	extension, _ := parsed.Extension()
	keys.programs[s] = boundScript{run, slots, extension == ""}
	return keys.programs[s], nil
}

// runCode runs such a script in the running node's scope.
func runCode(c *Context, code string, isTest bool) bool {
	s := dynamicScript{code, c.program.outline.Nodes[c.node].Scope, isTest}
	if c.phase == rehearsing && !c.board.keys.programs[s].canBeRehearsed {
		rehearsalOf(c).wake()
		return false
	}
	bound, err := c.board.compile(c.program.Tree, s)
	if err != nil {
		c.raise(err)
	}
	result := bound.run(&c.board.Board)
	c.noteWrites(bound.slots...)
	return result
}
