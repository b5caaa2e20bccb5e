package collect

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// ReelOptions say how much a Reel keeps, and who hears from it. The functions are called on the goroutine that ticks.
type ReelOptions struct {
	Bytes  int            // at most, unless a few ticks alone are more
	Ticks  int            // 0 for no limit
	Header *record.Header // of the first tree, if it is not to come from the tree

	Before  func()           // a tick or a halt
	After   func(tape.Frame) // that is on the Reel
	Swapped func()
}

// A Reel keeps the last part of an instance's tape, through swaps. Once it is full, it allocates nothing.
// Any goroutine may call its methods.
type Reel struct {
	ReelOptions
	closed atomic.Bool

	// Only the instance's goroutine uses these.
	instance *bt.Instance
	writer   *tape.Writer

	mu       sync.Mutex
	segments []*segment // at least one, the oldest first
	bytes    int        // that they have room for
	spare    *segment   // to be used again
	players  []*Player
	last     Last
}

// Last is how an instance's last tick ended, or the halt that followed it.
type Last struct {
	At              time.Time // zero before the first tick
	Status          spec.Status
	Halted, Faulted bool
}

// A segment is a stretch of tape that can be decoded alone, since it begins with the state of the entries.
type segment struct {
	*part
	number  int // among the Reel's segments
	before  int // ticks of its part
	serial  int // ticks of the Reel before it
	ticks   int
	data    []byte // which only grows
	readers int    // while there are any, its bytes are not used again
}

// NewReel takes down what an instance does from now on. Call it on the goroutine that ticks, or before there is one.
func NewReel(in *bt.Instance, o ReelOptions) *Reel {
	r := &Reel{ReelOptions: o, instance: in, segments: []*segment{{part: newPart(in.Tree(), o.Header)}}}
	r.writer = tape.NewWriter(reelSink{r}, spell)
	inside.Tape(in, r.writer)
	return r
}

type reelSink struct{ *Reel }

func (r reelSink) Ready() bool {
	if r.Before != nil {
		r.Before()
	}
	return !r.closed.Load()
}

func (r reelSink) Take(f tape.Frame) {
	if swapped := r.add(f); swapped && r.Swapped != nil {
		r.Swapped()
	}
	if r.After != nil {
		r.After(f)
	}
}

func (r *Reel) add(f tape.Frame) (swapped bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed.Load() {
		return false
	}
	r.noteLast(f)
	s := r.newest()
	if swapped = r.instance.Tree() != s.tree; swapped { // the frame says no more than that
		r.writer.Restart()
		r.begin(newPart(r.instance.Tree(), nil), 0)
	} else {
		room := cap(s.data)
		s.data = append(s.data, f.Data...)
		if r.bytes += cap(s.data) - room; f.Status != spec.Idle {
			s.ticks++
		}
		if f.Status != spec.Idle && len(s.data)+len(f.Data) > max(r.segmentBytes(), cap(s.data)) {
			r.begin(s.part, s.before+s.ticks)
		}
	}
	r.wake()
	return swapped
}

func (r *Reel) noteLast(f tape.Frame) {
	if f.CleanupsOnly { // the root's end is still the news
		r.last.At, r.last.Faulted = r.writer.At, r.last.Faulted || f.Faulted
		return
	}
	if f.Status != spec.Idle {
		r.last = Last{At: r.writer.At, Status: f.Status, Faulted: f.Faulted}
		return
	}
	for item := range tape.Items(f.Data) {
		if item.Op == tape.Halt {
			r.last = Last{At: r.writer.At, Halted: true, Faulted: f.Faulted}
			return
		}
	}
}

// Last needs no decoding.
func (r *Reel) Last() Last {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}

func (r *Reel) newest() *segment { return r.segments[len(r.segments)-1] }

// segmentBytes is small enough that little is dropped at a time.
func (r *Reel) segmentBytes() int { return min(64<<10, r.Bytes/8) }

// begin adds a segment, and drops those that are then too many.
func (r *Reel) begin(p *part, before int) {
	last := r.newest()
	serial := last.serial + last.ticks
	for len(r.segments) > 1 && (r.bytes+cap(last.data) > r.Bytes || r.Ticks > 0 && serial-r.segments[1].serial >= r.Ticks) {
		r.dropOldest()
	}
	s := r.spare
	if r.spare = nil; s == nil {
		s = new(segment)
	}
	*s = segment{part: p, number: last.number + 1, before: before, serial: serial, data: r.writer.AppendState(s.data[:0])}
	s.data = slices.Grow(s.data, max(r.segmentBytes()-len(s.data), len(s.data))) // so that the state is at most half
	r.segments, r.bytes = append(r.segments, s), r.bytes+cap(s.data)
}

func (r *Reel) dropOldest() {
	s := r.segments[0]
	if r.segments, r.bytes = slices.Delete(r.segments, 0, 1), r.bytes-cap(s.data); s.readers == 0 && cap(s.data) <= 2*cap(r.newest().data) {
		r.spare = s
	}
}

func (r *Reel) wake() {
	for _, p := range r.players {
		select {
		case p.news <- struct{}{}:
		default:
		}
	}
}

// Header describes the tree that the instance has now.
func (r *Reel) Header() record.Header {
	r.mu.Lock()
	p := r.newest().part
	r.mu.Unlock()
	return p.header()
}

// Unfinished returns the events of the tick that is under way. Only the instance's goroutine may call it.
func (r *Reel) Unfinished() (events []record.Event) {
	for item := range tape.Items(r.writer.Data) {
		if item.Op <= tape.Halt {
			events = append(events, record.Event{UID: int(item.ID) + 1, Kind: eventKinds[item.Op], Status: item.Status})
		}
	}
	return events
}

// Count returns how many ticks the Reel has been given.
func (r *Reel) Count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.newest().serial + r.newest().ticks
}

// Copy returns a closed Reel with what this one has now. The two share their bytes.
func (r *Reel) Copy() *Reel {
	r.mu.Lock()
	defer r.mu.Unlock()
	copied := &Reel{ReelOptions: r.ReelOptions}
	for _, s := range r.segments {
		s.readers++
		copied.segments = append(copied.segments, new(*s))
	}
	copied.closed.Store(true)
	return copied
}

// Close takes down no more. The instance is rid of the Reel at its next tick.
func (r *Reel) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed.Store(true)
	r.wake()
}
