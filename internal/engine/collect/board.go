package collect

import (
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
)

// A board is the blackboard as a tape has told it so far.
type board struct {
	cells   []cell         // by slot
	changed []int32        // the slots that were written since the last tick's end
	former  map[string]any // nil for the name of each entry that a replacement or a gap may have unset
	untold  bool           // no tick has listed those yet
}

type cell struct {
	name    string // "" for a slot that the tape has not named
	plain   any
	simple  bool // it is a number or a text, or unset
	changed bool
	written int // the number of the last tick in which it was
}

func (b *board) cell(slot int32) *cell {
	b.cells = append(b.cells, make([]cell, max(0, int(slot)+1-len(b.cells)))...)
	return &b.cells[slot]
}

func (b *board) hold(item tape.Item) {
	v, simple := tape.Decode(item.Data)
	c := b.cell(item.ID)
	c.plain, c.simple = record.Plain(v), simple
}

func (b *board) write(slot int32) *cell {
	c := b.cell(slot)
	if !c.changed {
		c.changed, b.changed = true, append(b.changed, slot)
	}
	return c
}

// forget is for entries that were replaced, or that changed unseen.
func (b *board) forget() {
	for _, c := range b.cells {
		if c.name != "" {
			put(&b.former, c.name, nil)
		}
	}
	b.cells, b.changed, b.untold = b.cells[:0], b.changed[:0], true
}

func put(entries *map[string]any, name string, v any) {
	if *entries == nil {
		*entries = map[string]any{}
	}
	(*entries)[name] = v
}

// takeChanges returns the entries that were written or unset since the last call.
func (b *board) takeChanges() (set map[string]any) {
	if b.untold {
		set, b.untold = b.everything(), false
	}
	for _, slot := range b.changed {
		c := &b.cells[slot]
		put(&set, c.name, c.plain)
		c.changed = false
	}
	b.changed = b.changed[:0]
	return set
}

// everything returns every entry that is set or ever was.
func (b *board) everything() (set map[string]any) {
	for name := range b.former {
		put(&set, name, nil)
	}
	for _, c := range b.cells {
		if c.name != "" {
			put(&set, c.name, c.plain)
		}
	}
	return set
}

// values returns the numbers and texts that a node read. It leaves out those that were written in the
// tick of a number, which may no longer hold what it read.
func (b *board) values(reads []read, stale int) (values map[string]any) {
	for _, r := range reads {
		if c := b.cell(r.slot); c.name == "" || c.simple && c.written != stale {
			put(&values, r.name, c.plain)
		}
	}
	return values
}
