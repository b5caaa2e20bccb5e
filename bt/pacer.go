package bt

import "time"

// Within one window, a tree that asks for tick after tick gets at most so many, and such a share of the time.
const (
	busyWindow = 100 * time.Millisecond
	busyTicks  = 1000
	busyShare  = 4 // one in four

	// freeStarts keeps one slow tick from delaying the result of the Async node that it started.
	freeStarts = 10
)

// A pacer says how long Run waits for the next tick.
type pacer struct {
	period         time.Duration
	next           time.Time // of the regular ticks
	yields, starts budget
}

// after returns the wait after a tick that may have yielded, or served an Async node's yield.
// If the tree is restarting Async nodes too fast, rest is for how long their results must wait.
// If yields have used up their share, the wait is a pause, which no Async node's yield may end.
func (p *pacer) after(began time.Time, yielded, asyncYielded, startedAsync bool) (wait, rest time.Duration, paused bool) {
	now := time.Now()
	if late := began.Sub(p.next); late >= 0 {
		p.next = p.next.Add((late/p.period + 1) * p.period)
	}
	wait = p.untilPeriodFrom(now)
	if yielded || asyncYielded {
		owed := p.yields.spend(began, now, min(p.period, busyWindow))
		if paused = owed > 0; yielded || paused {
			wait = min(wait, owed)
		}
	}
	if startedAsync {
		if owed := p.starts.spend(began, now, busyWindow); p.starts.ticks > freeStarts {
			rest = owed
		}
	}
	return wait, rest, paused
}

func (p *pacer) untilPeriod() time.Duration { return p.untilPeriodFrom(time.Now()) }

// untilPeriodFrom leaves out the regular ticks whose time has passed.
func (p *pacer) untilPeriodFrom(now time.Time) time.Duration {
	if late := now.Sub(p.next); late > 0 {
		p.next = p.next.Add((late/p.period + 1) * p.period)
	}
	return p.next.Sub(now)
}

// A budget is what ticks of one kind have used of the current window.
type budget struct {
	end   time.Time
	ticks int
	spent time.Duration
}

// spend counts a tick, and returns the pause that is owed for it.
func (b *budget) spend(began, now time.Time, window time.Duration) time.Duration {
	if !began.Before(b.end) {
		*b = budget{end: began.Add(window)}
	}
	b.ticks++
	b.spent += now.Sub(began)
	if b.ticks < busyTicks && b.spent < window/busyShare {
		return 0
	}
	return max(b.end.Sub(now), b.spent*(busyShare-1))
}
