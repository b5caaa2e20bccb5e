package live

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/record"
)

// An Update is a new tree, a tick, or a halt that no tick has followed yet.
type Update struct {
	Header *record.Header // first of all, and when the tree has changed
	Tick   *record.Tick
	Halt   *record.Tick // it has the number of the next tick, which will repeat its events
	At     time.Time    // when the tick was, by the wall clock
}

// A Feed gives a Tap's updates to a function, when it is asked to. Until then it costs nothing.
// The first tick's Set has every entry, and so has that of a tick with Lost set, which follows those that
// the Tap no longer had. Any goroutine may call its methods.
type Feed struct {
	mu       sync.Mutex // held while it reads
	player   *collect.Player
	listener listener
}

// FeedFromStart returns a Feed that begins with the oldest tick that the Tap has of the present tree.
func (t *Tap) FeedFromStart(f func(Update)) *Feed {
	return &Feed{player: t.reel.Play(0, true), listener: listener{deliver: f}}
}

// CatchUp gives the updates that there are now, and reports whether more may come.
func (f *Feed) CatchUp() (more bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	more = f.player.Read(&f.listener)
	f.listener.tellOfHalt(f.player.SinceLastTick())
	return more
}

// News has a message whenever there may be updates, and is closed by Stop.
func (f *Feed) News() <-chan struct{} { return f.player.News() }

// Stop does not wait for a call that is under way.
func (f *Feed) Stop() {
	f.listener.stopped.Store(true)
	f.player.Stop()
}

// Subscribe calls f with the header and then with each new tick, on a goroutine of its own, as a Feed would.
func (t *Tap) Subscribe(f func(Update)) (stop func()) {
	feed := &Feed{player: t.reel.Play(t.reel.Count(), true), listener: listener{deliver: f}}
	feed.listener.missedFirst = feed.player.Earlier
	go func() {
		for range feed.News() {
			if !feed.CatchUp() {
				return
			}
		}
	}()
	return feed.Stop
}

type listener struct {
	deliver     func(Update)
	missedFirst func() int // nil if the Feed begins with whatever is left
	stopped     atomic.Bool
	ticked      bool
	began       time.Time
	last        int // the number of the tree's last tick
	halts       int // the events and faults that have been told since
}

func (l *listener) tell(u Update) {
	if !l.stopped.Load() {
		l.deliver(u)
	}
}

func (l *listener) Tree(h record.Header) {
	l.last, l.halts = 0, 0
	l.tell(Update{Header: &h})
}

func (l *listener) tellOfHalt(e record.End) {
	if count := len(e.Events) + len(e.Faults); count > l.halts && l.last > 0 {
		t := e.AsLastHalt(l.last)
		l.halts = count
		l.tell(Update{Halt: &t, At: record.Header{Began: l.began}.At(t)})
	}
}

func (l *listener) Tick(t record.Tick, began time.Time) {
	switch { // ticks that came before the Feed began are not lost
	case l.ticked:
	case l.missedFirst == nil:
		t.Lost = 0
	default:
		t.Lost = min(t.Lost, l.missedFirst())
	}
	l.ticked, l.began, l.last, l.halts = true, began, t.Number, 0
	l.tell(Update{Tick: &t, At: record.Header{Began: began}.At(t)})
}

func (*listener) End(record.End) {}
