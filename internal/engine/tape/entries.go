package tape

import (
	"bytes"
	"encoding/binary"

	"github.com/ticktree/ticktree/internal/data/value"
)

// The engine only counts each entry's writes, which keeps a tick that nobody watches fast. A Writer finds
// the writes by comparing those counts with its own, and so knows their author from when it was asked to look.

// A Board is an instance's entries. A nil slot is a node's private memory.
type Board struct {
	Slots   []*value.Slot
	Entries []value.Entry
}

const nobody Author = -1

type entries struct {
	shadows []shadow // by slot
	author  Author   // of the last write of this frame
	spell   func(any) []byte
	scratch []byte
}

// A shadow is an entry as the tape has it.
type shadow struct {
	writes  uint32
	kind    value.Kind  // since unsetting is no write
	slot    *value.Slot // nil until the tape has named it
	encoded []byte
	plan    *plan // for the type of its last box
}

// LookAtAll writes down each entry that has changed.
func (w *Writer) LookAtAll(b Board, by Author) {
	w.grow(b)
	for i := range b.Entries {
		if e, s := &b.Entries[i], &w.shadows[i]; e.Writes != s.writes || e.Kind() != s.kind {
			w.write(b.Slots[i], e, s, by)
		}
	}
}

// LookAt is LookAtAll for some slots.
func (w *Writer) LookAt(b Board, slots []int32, by Author) {
	w.grow(b)
	for _, i := range slots {
		if e, s := &b.Entries[i], &w.shadows[i]; e.Writes != s.writes || e.Kind() != s.kind {
			w.write(b.Slots[i], e, s, by)
		}
	}
}

func (w *Writer) grow(b Board) {
	if missing := len(b.Entries) - len(w.shadows); missing > 0 {
		w.shadows = append(w.shadows, make([]shadow, missing)...)
	}
}

func (w *Writer) write(slot *value.Slot, e *value.Entry, s *shadow, by Author) {
	wasSet := s.kind != value.Unset
	if s.writes, s.kind = e.Writes, e.Kind(); slot == nil || !wasSet && s.kind == value.Unset && by == Program {
		return
	}
	if s.slot == nil {
		if s.slot, w.Data = slot, appendName(w.Data, slot); isInitial(slot, e) {
			by = Tree
		}
	}
	if w.scratch = w.encode(w.scratch[:0], e.Value(), s); !bytes.Equal(w.scratch, s.encoded) {
		s.encoded = append(s.encoded[:0], w.scratch...)
		w.Data = appendData(w.Data, Value, slot.Index, s.encoded)
	}
	if by != w.author {
		w.Data, w.author = appendWord(w.Data, By, 0, int32(by)), by
	}
	w.Data = appendWord(w.Data, Write, 0, slot.Index)
}

// isInitial reports whether an entry holds what the tree itself put there.
func isInitial(slot *value.Slot, e *value.Entry) bool {
	return slot.Initial.Kind() != value.Unset && (e.Writes == 1 || slot.Scope != 0 && e.Value() == slot.Initial)
}

func appendName(to []byte, slot *value.Slot) []byte {
	const scopeBytes = 4
	to = binary.AppendUvarint(appendWord(to, Name, 0, slot.Index), uint64(scopeBytes+len(slot.Key)))
	return append(order.AppendUint32(to, uint32(slot.Scope)), slot.Key...)
}
