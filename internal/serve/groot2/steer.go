package groot2

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var _ live.Hooks = (*Client)(nil)

// steering is what a client knows of hooks. Polling is a heartbeat to the program, whether or not anybody
// still sits at the viewer. So the client takes its hooks out when its own heartbeat fails, and they
// stay out until they are set again.
type steering struct {
	nodes     int
	dumped    []live.Hook // all that the program has
	mine      []live.Hook
	lapsed    []live.Hook
	deserted  bool // the heartbeat has failed, and mine have yet to lapse
	withdrawn bool // mine are not in the program
	heard     time.Time
	deaf      error // why there are no notifications
	pause
}

func samePlace(a live.Hook) func(live.Hook) bool {
	return func(b live.Hook) bool { return a.UID == b.UID && a.After == b.After }
}

// Heartbeat keeps this client's hooks in the program for another [live.Patience].
func (c *Client) Heartbeat() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deserted, c.heard = c.isDeserted(), time.Now()
}

func (s *steering) isDeserted() bool { return s.deserted || time.Since(s.heard) >= live.Patience }

// Hooks lists the program's hooks, whichever client set them, and those of this client that have lapsed.
// Without a connection none is known to act.
func (c *Client) Hooks() []live.Hook {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := slices.Clone(c.dumped)
	for _, h := range c.mine {
		if i := slices.IndexFunc(all, samePlace(h)); i < 0 {
			all = append(all, h)
		} else if all[i].Break {
			all[i].Result = h.Result // the program lists that of the last Resume, which was for one time only
		}
	}
	for i := range all {
		all[i].Enabled = all[i].Enabled && c.connected
	}
	for _, h := range c.lapsed {
		if !slices.ContainsFunc(all, samePlace(h)) {
			all = append(all, h)
		}
	}
	live.Sort(all)
	return all
}

// command does something that the user asked for.
func (c *Client) command(do func() error) error {
	c.talking.Lock()
	defer c.talking.Unlock()
	if c.link == nil {
		return errNotConnected
	}
	c.Heartbeat()
	defer c.endSilence()
	if err := c.tendHooks(); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return c.readHooks()
}

// SetHook adds or updates a hook in the program.
func (c *Client) SetHook(h live.Hook) error {
	return c.command(func() error {
		if err := c.vet(h); err != nil {
			return err
		}
		if _, paused := c.Paused(); !paused || !h.Break {
			c.clearHit(h.UID)
		}
		if _, err := c.link.ask(askInsert, encodeJSON(toJSON(h))); err != nil {
			return err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.mine, c.lapsed = append(slices.DeleteFunc(c.mine, samePlace(h)), h), slices.DeleteFunc(c.lapsed, samePlace(h))
		return nil
	})
}

// vet refuses a hook that could harm the program, and a breakpoint at which the program could wait without our knowing.
func (c *Client) vet(h live.Hook) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h.UID < 1 || h.UID > c.nodes {
		return fmt.Errorf("%w: %d", live.ErrNoNode, h.UID)
	}
	if h.After && c.withheld.AfterHooks != "" {
		return errors.New(c.withheld.AfterHooks)
	}
	for _, other := range c.dumped {
		if other.UID == h.UID && other.After != h.After && (h.Break || other.Break) {
			return errors.New("a node with a breakpoint can have no other hook, since the program does not say which one it has reached")
		}
	}
	if h.Break {
		return c.deaf
	}
	return nil
}

// RemoveHook removes a hook from the program.
func (c *Client) RemoveHook(uid int, after bool) error {
	return c.command(func() error {
		h := live.Hook{UID: uid, After: after}
		if c.dropLapsed(h) {
			return nil
		}
		if !slices.ContainsFunc(c.Hooks(), samePlace(h)) {
			return live.ErrNoHook
		}
		c.clearHit(uid)
		_, err := c.link.ask(askRemove, encodeJSON(toJSON(h)))
		return err
	})
}

func (c *Client) dropLapsed(h live.Hook) (dropped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	had := len(c.lapsed)
	c.lapsed = slices.DeleteFunc(c.lapsed, samePlace(h))
	return len(c.lapsed) < had
}

// Resume lets the waiting tick go on. Success or Failure is imposed on the node.
func (c *Client) Resume(result spec.Status) error {
	return c.command(func() error {
		h, paused := c.Breakpoint()
		if !paused {
			return live.ErrNotPaused
		}
		c.clearHit(h.UID) // first, since the next hit may overtake the reply
		h.Result = result
		unlock := toJSON(h)
		unlock.Remove = new(false)
		_, err := c.link.ask(askUnlock, encodeJSON(unlock))
		return err
	})
}

// forget is for a new run of the program, which nobody has asked to steer.
func (c *Client) forget(nodes int, withheld live.Withheld) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nodes, c.withheld, c.dumped, c.mine, c.lapsed = nodes, withheld, nil, nil, nil
}

// The caller of the following methods holds c.talking, which keeps mine and withdrawn from changing.

func (c *Client) tendHooks() (err error) {
	c.mu.Lock()
	deserted, attended := c.isDeserted(), time.Since(c.heard) < live.Patience
	c.mu.Unlock()
	if deserted {
		err = c.lapse()
	}
	if err == nil && attended && c.withdrawn {
		err = c.sendMine(askInsert)
	}
	if err != nil {
		return err
	}
	return c.readHooks()
}

func (c *Client) lapse() error {
	if !c.withdrawn {
		if err := c.withdraw(); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range c.mine {
		h.Enabled, h.Lapsed = false, true
		c.lapsed = append(c.lapsed, h)
	}
	c.mine, c.deserted = nil, false
	return nil
}

// letHooksSleep must be the first to speak after a silence. The program disables the hooks of a client
// that has vanished, but enables them again just after anybody's next request, so that merely
// watching would stop or steer the tree.
func (c *Client) letHooksSleep(l *link) error {
	found, err := askForHooks(l)
	if err != nil || len(found) == 0 || slices.ContainsFunc(found, func(h live.Hook) bool { return h.Enabled }) {
		return err
	}
	time.Sleep(pollEvery) // BehaviorTree.CPP looks for a heartbeat every 10 ms
	_, err = l.ask(askDisableAll)
	for _, h := range found {
		c.clearHit(h.UID)
	}
	return err
}

func (c *Client) withdraw() error { return c.sendMine(askRemove) }

func (c *Client) sendMine(kind byte) error {
	for _, h := range c.mine {
		c.clearHit(h.UID)
		if _, err := c.link.ask(kind, encodeJSON(toJSON(h))); err != nil && !isRefusal(err) {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.withdrawn = kind == askRemove
	return nil
}

func (c *Client) readHooks() error {
	dumped, err := askForHooks(c.link)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dumped = dumped; !c.withdrawn {
		c.mine = slices.DeleteFunc(c.mine, func(h live.Hook) bool { return !slices.ContainsFunc(dumped, samePlace(h)) })
	}
	return nil
}

func askForHooks(l *link) (hooks []live.Hook, err error) {
	text, err := l.ask(askHooks)
	if err != nil {
		return nil, err
	}
	var dump []hookJSON
	if err := json.Unmarshal(text, &dump); err != nil {
		return nil, fmt.Errorf("the program's list of hooks: %w", err)
	}
	for _, j := range dump {
		h := j.hook()
		if !h.Imposes() {
			h.Result = spec.Idle
		}
		hooks = append(hooks, h)
	}
	return hooks, nil
}
