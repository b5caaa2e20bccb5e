package crowd

import (
	"cmp"
	"math"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
)

// A change is to one agent's place in the crowd. During a frame, it waits for the frame's end.
type change struct {
	in   *bt.Instance
	how  func(*frame, *bt.Instance)
	adds bool
}

func (c *Crowd) change(ch change) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ch.adds {
		if err := c.admits(ch.in); err != nil {
			return err
		}
	}
	if c.inFrame {
		c.deferred = append(c.deferred, ch)
	} else {
		ch.how(&c.frame, ch.in)
	}
	return nil
}

// makeDeferred makes the changes of a frame. Their order decides who sits where, and so the order of later events,
// so it must not be that in which the workers happened to ask.
func (c *Crowd) makeDeferred() (refused []error) {
	streams := map[*bt.Instance]uint64{}
	for _, ch := range c.deferred {
		if (ch.adds || c.seatOf(ch.in) != noSeat) && c.admits(ch.in) == nil { // another goroutine may be ticking any other
			streams[ch.in] = hook.Engine.Stream(ch.in)
		}
	}
	slices.SortStableFunc(c.deferred, func(a, b change) int {
		return cmp.Or(cmp.Compare(c.seatOf(a.in), c.seatOf(b.in)), cmp.Compare(streams[a.in], streams[b.in]))
	})
	for _, ch := range c.deferred {
		if err := c.admits(ch.in); err == nil {
			ch.how(&c.frame, ch.in)
		} else if ch.adds { // another crowd has taken it meanwhile
			refused = append(refused, &AgentError{Instance: ch.in, Err: err})
		}
	}
	clear(c.deferred)
	c.deferred = c.deferred[:0]
	return refused
}

const noSeat = math.MaxInt

func (c *Crowd) seatOf(in *bt.Instance) int {
	if seat := hook.Engine.Seat(in); c.frame.roster.Has(seat) {
		return seat.Number()
	}
	return noSeat
}
