package viewer

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Peer is a link to another program, as package groot2 makes one.
type Peer interface {
	live.Hooks
	Connected() (bool, error)
	Activity() live.Activity
	Withheld() live.Withheld
	Close()
}

// Connection follows the program at an address.
func Connection[P Peer](addr string, control bool, connect func(string, func(live.Update)) P) *Viewer {
	v := newViewer("connection", addr, liveWindow)
	v.status = status{playing: true, notes: notesOfConnection(record.Header{})}
	client := connect(addr, func(u live.Update) {
		if u.Header != nil {
			v.begin(*u.Header, nil, nil)
			v.update(func() { v.status.notes = notesOfConnection(*u.Header) })
		}
		if u.Tick != nil {
			v.add(*u.Tick)
		}
	})
	v.peer, v.stop = client, client.Close
	v.can.Hooks, v.hooks = control, client // an onlooker too must see that another client holds the tree
	return v
}

func notesOfConnection(h record.Header) []string {
	notes := []string{"The Groot2 protocol reports status changes, not ticks, so these ticks are a reconstruction."}
	if h.HasCleanups() {
		notes = append(notes, "Its "+record.CleanupsInALog+".")
	}
	return notes
}

// Instance follows a live instance. If token is "", the Viewer makes one. The caller closes the Tap.
func Instance(tap *live.Tap, control bool, token string) *Viewer {
	v := newViewer("instance", "", liveWindow)
	v.token, v.status.playing, v.tap = cmp.Or(token, v.token), true, tap
	feed := tap.FeedFromStart(func(u live.Update) {
		if u.Header != nil { // it comes first too, so the tree's files are read off the ticking goroutine
			v.begin(*u.Header, nil, sourceLines(*u.Header))
		} else {
			v.update(func() { v.run.history.AddLive(*cmp.Or(u.Tick, u.Halt)) })
		}
	})
	v.stop, v.follow = feed.Stop, func() (stop func()) { return follow(feed) }
	if control {
		v.can, v.hooks = abilities{Set: true, Hooks: true}, tap
		v.obey = func(_ context.Context, c command) error {
			value, err := c.entry()
			if err != nil {
				return err
			}
			return tap.Set(c.Key, value)
		}
	}
	return v
}

// follow catches up with a feed, and keeps up with it until stop is called.
func follow(feed *live.Feed) (stop func()) {
	done, more := make(chan struct{}), feed.CatchUp()
	go func() {
		for more {
			select {
			case _, open := <-feed.News():
				more = open && feed.CatchUp()
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// A programState is what a program is doing besides its ticks. It announces none of this.
type programState struct {
	Activity    live.Activity  `json:"activity"`
	Edits       live.Edits     `json:"edits"`
	Held        map[string]any `json:"held,omitempty"` // the entries at a breakpoint
	PausedAfter bool           `json:"pausedAfter,omitempty"`
	Lapsed      int            `json:"lapsed,omitempty"` // hooks
	Acting      []live.Hook    `json:"-"`
}

func (v *Viewer) lookAtProgram(hooks live.Hooks, was programState) {
	var now programState
	if v.tap != nil {
		now.Activity, now.Edits, now.Held = v.tap.Activity(), v.tap.Edits(), v.tap.Held()
	} else if v.peer != nil {
		now.Activity = v.peer.Activity()
	}
	if hooks != nil {
		at, _ := hooks.Breakpoint()
		now.PausedAfter = at.After
		for _, h := range hooks.Hooks() {
			if h.Lapsed {
				now.Lapsed++
			} else if h.Enabled {
				now.Acting = append(now.Acting, h)
			}
		}
	}
	if !reflect.DeepEqual(now, was) {
		v.update(func() { v.status.program = now })
	}
}

// resume gives the node the result that is forced on it, unless the user has chosen another for this time.
func (v *Viewer) resume(result spec.Status, step bool) error {
	if at, _ := v.hooks.Breakpoint(); result == spec.Idle && !at.Remote && at.Imposes() {
		result = at.Result
	}
	if step && v.tap != nil { // another program can be stopped only at its breakpoints
		return v.tap.Step(result)
	}
	return v.hooks.Resume(result)
}

// settleLapsed turns on the hooks that have lapsed, or removes them.
func (v *Viewer) settleLapsed(turnOn bool) (err error) {
	for _, h := range v.hooks.Hooks() {
		switch {
		case !h.Lapsed:
		case turnOn:
			h.Enabled, h.Lapsed = true, false
			err = errors.Join(err, v.hooks.SetHook(h))
		default:
			err = errors.Join(err, v.hooks.RemoveHook(h.UID, h.After))
		}
	}
	return err
}
