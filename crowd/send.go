package crowd

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/roster"
)

// Send is how a node sends an event to another agent, with its own Context as from. The event is delivered when
// the frame ends, in an order that does not depend on the workers. If the agent's queue is full,
// TickAt returns [bt.ErrQueueFull] for it. Between frames, use [bt.Instance.Send].
func (c *Crowd) Send(from *bt.Context, to *bt.Instance, event string, payload any) {
	l := letter{sender: noSeat, to: to, event: event, payload: payload}
	if seat := hook.Engine.SeatOf(from); c.frame.roster.Has(seat) {
		l.sender = seat.Number()
	}
	post := &c.frame.post
	post.mu.Lock()
	defer post.mu.Unlock()
	post.letters = append(post.letters, l)
}

type letter struct {
	sender  int // its seat
	to      *bt.Instance
	event   string
	payload any
}

type post struct {
	mu      sync.Mutex
	letters []letter
}

func (p *post) deliver(r *roster.Roster) (refused []*AgentError) {
	p.mu.Lock()
	defer p.mu.Unlock()
	slices.SortStableFunc(p.letters, func(a, b letter) int { return cmp.Compare(a.sender, b.sender) })
	for _, l := range p.letters {
		if err := l.deliver(r); err != nil {
			refused = append(refused, &AgentError{Instance: l.to, Err: err, seat: l.sender})
		}
	}
	clear(p.letters)
	p.letters = p.letters[:0]
	return refused
}

func (l *letter) deliver(r *roster.Roster) error {
	switch {
	case l.to == nil:
		return errNil
	case r.Has(hook.Engine.Seat(l.to)):
		return l.to.Send(l.event, l.payload)
	}
	return l.to.Inbox().Send(l.event, l.payload) // another goroutine may be ticking it
}
