// Package trace records the run of a live instance, and reads it back.
//
// A [Recorder] writes every tick. A [FlightRecorder] keeps the last ticks in memory, and writes them when something
// has gone wrong. A trace is JSON Lines: a header that describes the tree, then a line per tick. The commands
// bt view, bt why, bt stats and bt replay work on it.
package trace

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
)

// ErrLost is what [Recorder.Err] may wrap, besides an error from writing.
var ErrLost = errors.New("trace: ticks were lost")

// ErrSwapped is never returned, since a recording goes on across [bt.Instance.Swap].
var ErrSwapped = errors.New("trace: the instance swapped to another tree, which ended the recording")

const (
	backlogBytes = 32 << 20
	linger       = 50 * time.Millisecond // so that one write serves many ticks
	retryAfter   = 250 * time.Millisecond
)

// A Recorder writes an instance's ticks from a goroutine of its own, so a tick never waits for it.
// If writing falls behind by about 32 MB, the oldest unwritten ticks are dropped, and the trace marks the gap.
// A write that fails is tried again from where it stopped. Any goroutine may call its methods.
type Recorder struct {
	player  *collect.Player
	closing chan struct{}
	close   func() error

	mu        sync.Mutex
	abandoned int   // ticks that were read and will never be written
	writeErr  error // of the last write
}

// Create records an instance in a new file, or in place of an old one. It is otherwise as [Record].
func Create(in *bt.Instance, path string, opts ...Option) (*Recorder, error) {
	s := settingsOf(opts)
	file, err := createRotating(path, s)
	if err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	return start(in, &writer{out: file, file: file, compress: s.compress}), nil
}

// Record writes the instance's ticks to w, from the next one until [Recorder.Close], which leaves w open.
// Call it on the goroutine that ticks, or before there is one. The trace says how long nodes took
// if the instance has [bt.WithTiming].
func Record(in *bt.Instance, w io.Writer, opts ...Option) *Recorder {
	return start(in, &writer{out: w, compress: settingsOf(opts).compress})
}

func start(in *bt.Instance, w *writer) *Recorder {
	reel, done := collect.NewReel(in, collect.ReelOptions{Bytes: backlogBytes}), make(chan error, 1)
	r := &Recorder{player: reel.Play(0, false), closing: make(chan struct{})}
	r.player.Discard()
	r.close = sync.OnceValue(func() error {
		reel.Close()
		close(r.closing)
		err := <-done
		return errors.Join(r.Err(), err)
	})
	w.tryAgain = r.tryAgain
	go func() { done <- r.run(w) }()
	return r
}

func (r *Recorder) run(w *writer) error {
	for more := true; more; w.flush() {
		<-r.player.News()
		r.pause(linger)
		more = r.player.Read(w)
	}
	err := w.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandoned = w.abandoned
	return err
}

// tryAgain hears how each write went. It gives up on one only after Close.
func (r *Recorder) tryAgain(err error, attempt int) bool {
	r.mu.Lock()
	r.writeErr = err
	r.mu.Unlock()
	return err != nil && (r.pause(retryAfter) || attempt == 0)
}

// pause reports false, at once, after Close.
func (r *Recorder) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-r.closing:
		return false
	}
}

// Err returns nil if the trace is whole so far. Otherwise it wraps [ErrLost] and the
// error of a write that has yet to succeed, as they apply. It never waits for the disk.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []error
	if lost := r.abandoned + r.player.Missed(); lost > 0 {
		all = append(all, fmt.Errorf("%w: %d", ErrLost, lost))
	}
	if r.writeErr != nil {
		all = append(all, fmt.Errorf("trace: %w", r.writeErr))
	}
	return errors.Join(all...)
}

// Close ends the recording, waits until the rest is written or a write fails, and returns
// [Recorder.Err]. A halt since the last tick is part of the trace. Later calls return the same.
func (r *Recorder) Close() error { return r.close() }
