// Package trace records the run of a live instance, and reads it back.
//
// A trace is JSON Lines: a header that describes the tree, then a line per tick. The commands
// bt why, bt stats and bt replay work on it.
package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/record"
)

// What [Recorder.Err] may wrap, besides an error from writing.
var (
	ErrLost    = errors.New("trace: ticks were lost")
	ErrSwapped = errors.New("trace: the instance swapped to another tree, which ended the recording")
)

// A Recorder writes an instance's ticks from a goroutine of its own, so a tick never waits for it.
// If writing falls behind by about 16 MB, ticks are dropped, and the trace marks the gap.
// A write that fails is tried again from where it stopped. Any goroutine may call its methods.
type Recorder struct {
	wake    chan struct{}
	closing chan struct{}
	close   func() error

	mu       sync.Mutex
	queue    []queued
	weight   int // of the ticks that are queued or being written
	gap      int // ticks dropped since the last one that was queued
	lost     int
	ended    string // a record.End's reason, once no more ticks are taken
	writeErr error  // of the last write
}

type queued struct {
	tick   record.Tick
	weight int
	at     time.Time
}

// An Option sets up a Recorder, in [Create] or [Record]. There is none yet but the zero Option, which does nothing.
type Option struct{ _ extensible }

// Create records an instance in a new file, or in place of an old one. It is otherwise as [Record].
func Create(in *bt.Instance, path string, _ ...Option) (*Recorder, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	return start(in, file, file.Close), nil
}

// Record writes the instance's ticks to w, from the next one until [Recorder.Close], which leaves w open.
// Call it on the goroutine that ticks, or before there is one. The trace says how long nodes took
// if the instance has [bt.WithTiming].
func Record(in *bt.Instance, w io.Writer, _ ...Option) *Recorder {
	return start(in, w, func() error { return nil })
}

func start(in *bt.Instance, w io.Writer, closeWriter func() error) *Recorder {
	r := &Recorder{wake: make(chan struct{}, 1), closing: make(chan struct{})}
	tree, done := in.Tree(), make(chan struct{})
	r.close = sync.OnceValue(func() error {
		r.end(record.Closed)
		close(r.closing)
		<-done
		return errors.Join(r.Err(), closeWriter())
	})
	r.observe(in)
	go func() {
		defer close(done)
		(&writer{Recorder: r, w: w}).run(collect.Header(tree))
	}()
	return r
}

// observe detaches itself once the recording has ended, since only the instance's goroutine may.
func (r *Recorder) observe(in *bt.Instance) {
	var collector *collect.Collector
	var stop func()
	tree := in.Tree()
	collector = collect.Ticks(in, func(t record.Tick) {
		if !r.add(t, collector) {
			collector.Stop()
			stop()
		}
	})
	stop = in.Observe(func(e bt.Event) {
		if e.Kind == bt.EventReplace && in.Tree() != tree {
			r.end(record.Swapped)
			stop()
		} else if overrun, ok := e.Err.(*bt.Overrun); ok && e.Kind == bt.EventOverrun { //nolint:errorlint // the event holds it unwrapped
			r.addOverrun(overrun)
		}
	})
}

const maxWeight = 16 << 20

// add queues a tick or drops it, and reports whether the recording goes on.
func (r *Recorder) add(t record.Tick, collector *collect.Collector) bool {
	r.mu.Lock()
	ended, gap, weight := r.ended != "", r.gap, r.weight
	// Waiting for half the room gives a few long gaps, and not one after every tick.
	full := weight > maxWeight || gap > 0 && weight > maxWeight/2
	if full && !ended {
		r.gap++
		r.lost++
	}
	r.mu.Unlock()
	if ended || full {
		return !ended
	}
	if gap > 0 {
		t.Lost, t.Set = gap, collector.Everything() // calls users' methods, so not under the lock
	}
	q := queued{t, weigh(t), time.Now()}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended == "" {
		r.queue, r.weight, r.gap = append(r.queue, q), r.weight+q.weight, 0
		r.signal()
	}
	return r.ended == ""
}

func (r *Recorder) addOverrun(o *bt.Overrun) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) > 0 && r.gap == 0 && r.ended == "" {
		t := &r.queue[len(r.queue)-1].tick
		t.Took, t.Overran = float64(o.Took)/float64(time.Second), float64(o.Period)/float64(time.Second)
	}
}

func (r *Recorder) end(reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended == "" {
		r.ended = reason
	}
	r.signal()
}

func (r *Recorder) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Err returns nil if the trace is whole so far. Otherwise it wraps [ErrLost], [ErrSwapped], and the
// error of a write that has yet to succeed, as they apply. It never waits for the disk.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []error
	if r.lost > 0 {
		all = append(all, fmt.Errorf("%w: %d", ErrLost, r.lost))
	}
	if r.ended == record.Swapped {
		all = append(all, ErrSwapped)
	}
	if r.writeErr != nil {
		all = append(all, fmt.Errorf("trace: %w", r.writeErr))
	}
	return errors.Join(all...)
}

// Close ends the recording, waits until the rest is written or a write fails, and returns
// [Recorder.Err]. Later calls return the same.
func (r *Recorder) Close() error { return r.close() }

// weigh estimates the bytes that a tick holds.
func weigh(t record.Tick) int {
	weight := 200 + 100*cap(t.Events) + weighValue(t.Set) + weighValue(t.Given)
	for _, e := range t.Events {
		weight += len(e.Reason) + weighValue(e.Values) + weighValue(e.Wrote)
	}
	for _, f := range t.Faults {
		weight += len(f.Message)
	}
	return weight
}

func weighValue(v any) (weight int) {
	switch v := v.(type) {
	case string:
		return 32 + len(v)
	case []any:
		for _, item := range v {
			weight += weighValue(item)
		}
		return 40 + weight
	case map[string]any:
		if v == nil {
			return 0
		}
		for key, item := range v {
			weight += 32 + len(key) + weighValue(item)
		}
		return 300 + weight
	default:
		return 48
	}
}
