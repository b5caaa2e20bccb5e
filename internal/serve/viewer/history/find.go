package history

import (
	"sort"

	"github.com/ticktree/ticktree/internal/record/moment"
)

// Find returns the number of the last tick at or before a moment. The History must not be empty.
func (h *History) Find(m moment.Moment) (int, error) {
	place := m.In(h.header, h.ticks[0].Tick)
	if err := place.Check(h.ticks[len(h.ticks)-1].Tick); err != nil {
		return 0, err
	}
	after := sort.Search(len(h.ticks), func(i int) bool { return place.Compare(&h.ticks[i].Tick) > 0 })
	found := h.ticks[max(after-1, 0)].Tick
	if after == len(h.ticks) {
		return found.Number, nil
	}
	return found.Number, place.CheckGap(found, h.ticks[after].Tick)
}
