package live

import (
	"maps"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

// An Update is a new tree or a tick. Subscribers share what it points to, and must not change that.
type Update struct {
	Header *record.Header // first of all, and when the tree has changed
	Tick   *record.Tick
	At     time.Time // when the tick ended, by the wall clock
}

// maxWeight bounds a queue to roughly 16 MB. One unit is an event, an entry or 100 bytes of text.
const maxWeight = 160_000

// A subscriber is guarded by its Tap's lock.
type subscriber struct {
	wake    chan struct{}
	header  *record.Header // to be told before the ticks
	ticks   []Update
	weight  int
	knowing bool // it has been offered every entry
}

// Subscribe calls f with the header and then with each tick, on a goroutine of its own. The first
// tick's Set has every entry. If f falls far behind it is given the newest tick, with Lost set.
// Stop does not wait for a call that is under way.
func (t *Tap) Subscribe(f func(Update)) (stop func()) {
	s := &subscriber{wake: make(chan struct{}, 1)}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.offerHeader(t.header)
	if t.closed.Load() {
		close(s.wake)
	} else {
		t.subscribers[s] = true
	}
	go func() {
		for range s.wake {
			for u, ok := t.next(s); ok; u, ok = t.next(s) {
				f(u)
			}
		}
	}()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		s.header, s.ticks = nil, nil
		if t.subscribers[s] {
			delete(t.subscribers, s)
			close(s.wake)
		}
	}
}

func (t *Tap) next(s *subscriber) (u Update, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case s.header != nil:
		u.Header, s.header = s.header, nil
	case len(s.ticks) > 0:
		u, s.ticks[0] = s.ticks[0], Update{}
		if s.ticks = s.ticks[1:]; len(s.ticks) == 0 {
			s.weight = 0
		} else {
			s.weight -= weigh(u.Tick)
		}
	default:
		return u, false
	}
	return u, true
}

// offerHeader drops the ticks of the old tree, which nobody would be shown any more.
func (s *subscriber) offerHeader(h *record.Header) {
	s.header, s.ticks, s.weight, s.knowing = h, nil, 0, false
	s.signal()
}

func (s *subscriber) offerTick(tick record.Tick, at time.Time, everything map[string]any) {
	if s.weight > maxWeight {
		tick.Lost = len(s.ticks) + s.ticks[0].Tick.Lost
		s.ticks, s.weight, s.knowing = nil, 0, false
	}
	if !s.knowing {
		tick.Set, s.knowing = maps.Clone(everything), true
	}
	s.ticks = append(s.ticks, Update{Tick: &tick, At: at})
	s.weight += weigh(&tick)
	s.signal()
}

func (s *subscriber) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func weigh(t *record.Tick) int { return 2 + len(t.Events) + weighValue(t.Set) }

func weighValue(v any) int {
	weight := 1
	switch v := v.(type) {
	case string:
		weight += len(v) / 100
	case []any:
		for _, item := range v {
			weight += weighValue(item)
		}
	case map[string]any:
		for _, item := range v {
			weight += weighValue(item)
		}
	}
	return weight
}
