package history

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/why"
)

// Why explains a node in tick n. An Explainer remembers only each node's latest events, so it is
// shown only the ticks that hold them.
func (h *History) Why(n, uid int) why.Answer {
	x, position := why.New(h.header), h.nearest(n)
	var events, spare []record.Event // the Explainer reads a tick again when it gets the next
	for _, earlier := range h.remembered(position) {
		p := h.at(earlier)
		events, spare = p.appendEvents(spare[:0]), events
		x.Add(record.Tick{Number: p.Number, Time: p.Time, Lag: p.Lag, Status: p.Status, Events: events, Draws: p.Draws})
	}
	x.Add(h.at(position).unpack())
	return x.Explain(uid)
}

// remembered returns, in order, the positions of each node's last event with each code before a position.
func (h *History) remembered(before int) []int {
	found, floor := map[int]bool{}, max(h.dropped, h.at(before).since)
	for uid := 1; uid < len(h.lanes); uid++ {
		l := &h.lanes[uid]
		sought, position := l.ever&^(faulted|leftRunning|overran), before-1
		for i := l.find(position); i >= 0 && position >= floor && sought != 0; i-- {
			if d := l.spans[i].deeds(); d&sought != 0 {
				found[position], sought = true, sought&^d
			}
			position = l.spans[i].position() - 1
		}
	}
	return slices.Sorted(maps.Keys(found))
}
