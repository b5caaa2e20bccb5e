package history

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/recorded"
)

// A Gap is the numbers of the first and last of some ticks that are missing.
type Gap [2]int

// noteGap follows the tick of a number with the next one that is held.
func (h *History) noteGap(previous int, t *record.Tick) {
	if t.Number > previous+1 {
		h.gaps = append(h.gaps, Gap{previous + 1, t.Number - 1})
	}
	if t.Damaged && h.firstDamaged == 0 {
		h.firstDamaged = t.Number
	}
}

// Gaps returns those before and among the ticks that are held. Ticks that were dropped are no Gap.
func (h *History) Gaps() []Gap { return slices.Clip(h.gaps) }

// HasEntries reports whether any entry was ever set.
func (h *History) HasEntries() bool { return len(h.entries) > 0 }

// Keys yields every entry that the run mentions.
func (h *History) Keys() iter.Seq[string] { return maps.Keys(h.entries) }

// HasEntry reports whether the run ever mentions an entry.
func (h *History) HasEntry(key string) bool { return h.entries[key] != nil }

// Around returns what an entry held before tick n, and after it.
func (h *History) Around(n int, key string) (before, after recorded.Value) {
	position := h.nearest(n)
	_, wasSet := h.at(position).Set[key]
	if position > h.dropped {
		before = h.valueAt(position-1, key)
	} else if !wasSet {
		before = h.valueAt(position, key)
	}
	return before, h.valueAt(position, key)
}

func (h *History) valueAt(position int, key string) recorded.Value {
	writes := h.entries[key]
	switch at := findWrite(writes, position); {
	case at < 0:
		return recorded.Value{Known: h.firstDamaged == 0 || h.at(position).Number < h.firstDamaged}
	case writes[at].value == notKnown:
		return recorded.Value{}
	default:
		return recorded.Value{Held: writes[at].value, Known: true}
	}
}

// LastListed returns the number of the last tick, up to tick n, that says anything of an entry. It is 0 if there is none.
// If that tick was dropped, it is the first one held.
func (h *History) LastListed(n int, key string) int {
	writes := h.entries[key]
	at := findWrite(writes, h.nearest(n))
	if at < 0 {
		return 0
	}
	return h.at(max(writes[at].position, h.dropped)).Number
}

// Changes are the ticks after which a value is another than before. The first tick held is one if the value is set then.
type Changes struct {
	Ticks   []int `json:"ticks"`
	Numbers []any `json:"numbers"` // the value from each on, or nil if it is no number
	Through int   `json:"through"` // the last tick that was looked at
}

// Changes lists those of an entry, or of the part of it at a path, that come after a tick. It looks at so many writes at most.
func (h *History) Changes(key string, path []string, after, most int) Changes {
	c := Changes{Ticks: []int{}, Numbers: []any{}}
	_, c.Through = h.Range()
	writes, from := h.entries[key], 0
	var last any
	if position := h.from(after + 1); position > h.dropped {
		if from = findWrite(writes, position-1) + 1; from > 0 {
			last = partOf(writes[from-1].value, path)
		}
	}
	end := min(from+most, len(writes))
	for end < len(writes) && writes[end].position == writes[end-1].position { // a damaged tick may have two
		end++
	}
	for i := from; i < end; i++ {
		w := writes[i]
		if i+1 < len(writes) && writes[i+1].position == w.position {
			continue
		}
		if v := partOf(w.value, path); !record.Same(v, last) {
			c.Ticks, c.Numbers, last = append(c.Ticks, h.at(max(w.position, h.dropped)).Number), append(c.Numbers, numberOrNil(v)), v
		}
	}
	if end < len(writes) {
		c.Through = h.at(writes[end].position).Number - 1
	}
	return c
}

// partOf follows the names of fields and the indexes of lists. It returns nil if there is no such part.
func partOf(v any, path []string) any {
	for _, step := range path {
		switch whole := v.(type) {
		case map[string]any:
			v = whole[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(whole) {
				return nil
			}
			v = whole[i]
		default:
			return nil
		}
	}
	return v
}

func numberOrNil(v any) any {
	switch v.(type) {
	case int, int64, float64, json.Number:
		return v
	}
	return nil
}

var ran, started = where(func(code) bool { return true }), withKind(record.Start)

// LastRan returns the number of the last tick, up to tick n, in which a node had an event or faulted. It is 0 if there is none.
func (h *History) LastRan(n, uid int) int {
	return h.lastWith(h.nearest(n), uid, ran|faulted, h.dropped)
}

// LastStarted is like LastRan for the node's starts, but looks no further back than a gap or a reset.
func (h *History) LastStarted(n, uid int) int {
	position := h.nearest(n)
	return h.lastWith(position, uid, started, max(h.dropped, h.at(position).since))
}

func (h *History) lastWith(position, uid int, sought deeds, floor int) int {
	l := &h.lanes[uid]
	for i := l.find(position); i >= 0 && position >= floor; i-- {
		if l.spans[i].deeds()&sought != 0 {
			return h.at(position).Number
		}
		position = l.spans[i].position() - 1
	}
	return 0
}
