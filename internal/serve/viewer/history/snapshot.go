package history

import (
	"iter"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
)

// Snapshot returns a History of the same ticks that later calls of Add leave alone, so that long work on it
// needs no lock. Its cost grows with the nodes and the entries, and not with the ticks.
func (h *History) Snapshot() *History {
	s := *h
	s.ticks, s.lanes, s.touched = slices.Clip(h.ticks), slices.Clone(h.lanes), slices.Clone(h.touched)
	for i := range s.lanes {
		s.lanes[i].spans = slices.Clip(s.lanes[i].spans)
	}
	s.entries = make(map[string][]write, len(h.entries))
	for key, writes := range h.entries {
		s.entries[key] = slices.Clip(writes)
	}
	return &s
}

// end is the position after the last tick.
func (h *History) end() int { return h.dropped + len(h.ticks) }

// Since returns a Snapshot without the ticks before tick n, which must be held.
func (h *History) Since(n int) *History {
	s := h.Snapshot()
	s.drop(h.from(n) - h.dropped)
	return s
}

// Ticks yields those that are held, in order.
func (h *History) Ticks() iter.Seq[record.Tick] {
	return func(yield func(record.Tick) bool) {
		for _, p := range h.ticks {
			if !yield(p.unpack()) {
				return
			}
		}
	}
}
