// Package history holds a run compactly, and answers for any of its ticks without replaying it.
//
// A tick's events are packed into about two bytes each, and ticks that did the same share them. Beside
// the ticks there are two indexes, which change only where the run does: for each node, the spans
// of ticks in which it did the same, and for each entry, its writes. So every span and every write is
// a checkpoint, and the state at a tick is a binary search for each node and each entry.
package history

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
)

// A Window bounds a History. When either bound is passed, the oldest eighth of the ticks is dropped.
// The zero Window keeps everything.
type Window struct {
	Ticks int
	Bytes int // as estimated
}

// A History is the ticks of one run. Goroutines may share it while none calls Add.
type History struct {
	header record.Header
	window Window

	ticks   []*packed
	dropped int // A tick's position is its index plus this, and so never changes.
	bytes   int

	lanes   []lane // by UID; the first is for all nodes together
	touched []int  // the lanes with a deed in the last tick
	entries map[string][]write

	gaps         []Gap
	firstDamaged int // the number of the first tick after a damaged line, or 0
}

type write struct {
	position int
	value    any
}

// notKnown is the value of an entry that a damaged line may have written.
const notKnown = "<not known>"

// New returns the empty history of a tree.
func New(h record.Header, w Window) *History {
	return &History{header: h, window: w, lanes: make([]lane, len(h.Nodes)+1), entries: map[string][]write{}}
}

var beforeFirst packed

// Add appends a tick, whose UIDs must be the tree's. It keeps the tick's maps.
func (h *History) Add(t record.Tick) {
	position := h.dropped + len(h.ticks)
	previous := &beforeFirst
	if len(h.ticks) > 0 {
		previous = h.ticks[len(h.ticks)-1]
	}
	t.Number = max(t.Number, previous.Number+1)
	h.noteGap(previous.Number, &t)
	p := pack(t, previous)
	if t.Lost > 0 || t.Reset {
		p.since = position
	}
	p.bytes += h.extendLanes(&t, position)
	if t.Damaged {
		for key, writes := range h.entries {
			if writes[len(writes)-1].value != notKnown {
				h.entries[key] = append(writes, write{position, notKnown})
			}
		}
	}
	for key, value := range t.Set {
		h.entries[key] = append(h.entries[key], write{position, value})
	}
	h.ticks, h.bytes = append(h.ticks, p), h.bytes+p.bytes
	for h.window != (Window{}) && len(h.ticks) > 1 && (len(h.ticks) > h.window.Ticks || h.bytes > h.window.Bytes) {
		h.drop(max(1, len(h.ticks)/8))
	}
}

func (h *History) drop(count int) {
	for i := range count {
		h.bytes -= h.ticks[i].bytes
	}
	h.ticks, h.dropped = slices.Clone(h.ticks[count:]), h.dropped+count // a snapshot may share them
	h.gaps = slices.DeleteFunc(slices.Clone(h.gaps), func(g Gap) bool { return g[1] < h.ticks[0].Number })
	for i := range h.lanes {
		l := &h.lanes[i]
		if at := l.find(h.dropped); at > 0 {
			l.spans = slices.Clone(l.spans[at:])
		}
	}
	for key, writes := range h.entries {
		if at := findWrite(writes, h.dropped); at > 0 {
			h.entries[key] = slices.Clone(writes[at:])
		}
	}
}

// Range returns the numbers of the first and last ticks held, or zeros.
func (h *History) Range() (first, last int) {
	if len(h.ticks) == 0 {
		return 0, 0
	}
	return h.ticks[0].Number, h.ticks[len(h.ticks)-1].Number
}

// Dropped counts the ticks that have left the window.
func (h *History) Dropped() int { return h.dropped }

// from returns the position of the first tick whose number is n or more.
func (h *History) from(n int) int {
	i, _ := slices.BinarySearchFunc(h.ticks, n, func(p *packed, n int) int { return cmp.Compare(p.Number, n) })
	return h.dropped + i
}

// nearest returns the position of tick n, or of the last one before it, or else of the first.
func (h *History) nearest(n int) int {
	position := h.from(n)
	if position == h.dropped+len(h.ticks) || h.at(position).Number != n {
		position--
	}
	return max(position, h.dropped)
}

func (h *History) at(position int) *packed { return h.ticks[position-h.dropped] }

// Tick returns tick n or, if that is not held, the last one before it, or else the first. So do
// the other methods choose. The History must not be empty.
func (h *History) Tick(n int) record.Tick { return h.at(h.nearest(n)).unpack() }

// Board returns the entries that are set after tick n.
func (h *History) Board(n int) map[string]any {
	board, position := map[string]any{}, h.nearest(n)
	for key, writes := range h.entries {
		if at := findWrite(writes, position); at >= 0 && writes[at].value != nil {
			board[key] = writes[at].value
		}
	}
	return board
}

// findWrite returns the index of the last write at or before a position, or -1.
func findWrite(writes []write, position int) int {
	i, _ := slices.BinarySearchFunc(writes, position+1, func(w write, p int) int { return cmp.Compare(w.position, p) })
	return i - 1
}
