package history

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
)

// AddLive is Add for a run that may go on after a last halt. What follows that has its number, and takes its place.
func (h *History) AddLive(t record.Tick) {
	if _, last := h.Range(); last >= t.Number && len(h.ticks) > 1 {
		if halt := h.Tick(last); halt.IsLastHalt() {
			h.takeBackLast()
		}
	}
	h.Add(t)
}

// takeBackLast is for a tick that wrote no entry. It clips what it shortens, which a reader may share.
func (h *History) takeBackLast() {
	kept := len(h.ticks) - 1
	h.bytes -= h.ticks[kept].bytes
	h.ticks, h.touched = slices.Clip(h.ticks[:kept]), h.touched[:0]
	for uid := range h.lanes {
		l, before := &h.lanes[uid], deeds(0)
		at := l.find(h.dropped + kept - 1)
		if l.spans = slices.Clip(l.spans[:at+1]); at >= 0 {
			before = l.spans[at].deeds()
		}
		if l.now, l.due = before&leftRunning, before&^leftRunning != 0; l.due {
			h.touched = append(h.touched, uid)
		}
	}
}
