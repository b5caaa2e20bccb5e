package groot2

import (
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A pause is what a client knows of a waiting tick. The protocol tells of one only as it begins,
// and never of its end.
type pause struct {
	hit    int           // the node of the last notification, until the tick is known to have left it
	unsure bool          // a breakpoint was there on connecting and nothing has happened since, so a tick may be waiting
	since  time.Time     // of that notification, or of connecting
	path   []spec.Status // of the node and its ancestors, if the breakpoint is another client's
}

// settleTime is long enough to have polled for what led up to a pause.
const settleTime = 4 * pollEvery

// Paused returns the node at which the program waits.
func (c *Client) Paused() (uid int, ok bool) {
	h, ok := c.Breakpoint()
	return h.UID, ok
}

// Breakpoint returns the hook at which it does, with the result that this client has forced there.
func (c *Client) Breakpoint() (live.Hook, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range c.dumped {
		if h.UID == c.hit && h.Break && h.Enabled && c.connected {
			h.Result = spec.Idle
			if i := slices.IndexFunc(c.mine, samePlace(h)); i >= 0 {
				h.Result = c.mine[i].Result
			}
			return h, true
		}
	}
	return live.Hook{}, false
}

func (c *Client) clearHit(uid int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hit == uid {
		c.hit = 0
	}
}

// checkPause ends a pause from which another client has released the tick. It follows a poll, whose
// transitions all came after the one before. The caller holds c.talking.
func (c *Client) checkPause(f *follower, pollBefore time.Time) (err error) {
	_, paused := c.Paused()
	c.mu.Lock()
	c.unsure = c.unsure && !f.moved && !f.doubting &&
		slices.ContainsFunc(c.dumped, func(h live.Hook) bool { return h.Break && h.Enabled })
	was := c.pause
	c.mu.Unlock()
	if !paused || pollBefore.Sub(was.since) < pollEvery {
		return nil
	}
	// The other client may take the transitions, so statuses must tell. But a thread can change one while
	// the tick waits, which must not cost the user a breakpoint of their own.
	var path []spec.Status
	if !slices.ContainsFunc(c.mine, func(h live.Hook) bool { return h.UID == was.hit }) {
		if path, err = f.askForPath(c.link, was.hit); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.since.Equal(was.since): // another notification has come
	case f.moved && f.statuses[1] == spec.Idle, was.path != nil && path != nil && !slices.Equal(path, was.path):
		c.hit = 0
	default:
		c.path = path
	}
	return nil
}

// interval is the time to the next poll. If the program may be waiting at another client's breakpoint,
// and nobody here can release it, that is long enough for the program to notice if that client has gone.
func (c *Client) interval() time.Duration {
	_, paused := c.Paused()
	c.mu.Lock()
	defer c.mu.Unlock()
	unattended := c.withdrawn && time.Since(c.heard) >= live.Patience
	unheard := c.unsure && (unattended || len(c.mine) == 0)
	if (paused && unattended || unheard) && time.Since(c.since) >= settleTime {
		return live.Patience + time.Second
	}
	return pollEvery
}

// endSilence brings the next poll forward. A command or a notification shows that somebody is steering.
func (c *Client) endSilence() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}
