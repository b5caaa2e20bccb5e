package viewer

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/serve/live"
)

// Recording reads a recording to its end. If it is damaged, the page shows the ticks before the
// damage, and the error is returned too. The files that it names are never opened.
func Recording(title string, source record.Source) (*Viewer, error) {
	v := newViewer("recording", title, recordingWindow)
	v.begin(source.Header(), nil, nil)
	ticks := record.WithLastHalt(source)
	for {
		t, err := ticks.Next()
		if err == nil {
			v.run.history.Add(t)
			continue
		}
		v.status.notes, v.status.file = source.Notes(), statusOf(source)
		if errors.Is(err, io.EOF) {
			return v, nil
		}
		v.status.problem = err.Error()
		return v, err
	}
}

// A fileStatus is what a recording says of itself besides its ticks.
type fileStatus struct {
	isLog bool // it has only changes of status
	goals []record.Goal
	runs  string // which of its runs this is, if it has several
}

func statusOf(source record.Source) fileStatus {
	s := fileStatus{isLog: record.IsLog(source), goals: record.GoalsOf(source)}
	if taken, runs := record.RunsOf(source); len(runs) > 1 {
		s.runs = record.OtherRuns(taken, runs)
	}
	return s
}

// OpenAt makes the page of a recording open at a moment. Call it before the first request.
func (v *Viewer) OpenAt(m moment.Moment) (err error) {
	v.opensAt, err = v.find(m)
	return err
}

// A Peer is a link to another program, as package groot2 makes one.
type Peer interface {
	live.Hooks
	Connected() (bool, error)
	Withheld() live.Withheld
	Close()
}

// Connection follows the program at an address.
func Connection[P Peer](addr string, control bool, connect func(string, func(live.Update)) P) *Viewer {
	v := newViewer("connection", addr, liveWindow)
	v.status = status{playing: true, notes: []string{
		"The Groot2 protocol reports status changes, not ticks, so these ticks are a reconstruction.",
	}}
	client := connect(addr, func(u live.Update) {
		if u.Header != nil {
			v.begin(*u.Header, nil, nil)
		}
		if u.Tick != nil {
			v.add(*u.Tick)
		}
	})
	v.peer, v.stop = client, client.Close
	v.can.Hooks, v.hooks = control, client // an onlooker too must see that another client holds the tree
	return v
}

// Instance follows a live instance. If token is "", the Viewer makes one. The caller closes the Tap.
func Instance(tap *live.Tap, control bool, token string) *Viewer {
	h := tap.Header()
	v := newViewer("instance", cmp.Or(h.Tree, "Behavior tree"), liveWindow)
	v.token, v.status.playing = cmp.Or(token, v.token), true
	v.begin(h, nil, nil)
	feed := tap.FeedFromStart(func(u live.Update) {
		if u.Header != nil { // it comes first too, so the tree's files are read off the ticking goroutine
			v.begin(*u.Header, nil, sourceLines(*u.Header))
		}
		if u.Tick != nil {
			v.add(*u.Tick)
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
