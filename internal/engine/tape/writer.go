package tape

import (
	"errors"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Sink is given a tape, on the goroutine that ticks.
type Sink interface {
	// Ready is asked before each tick or halt. If it says no, the Writer is taken off its instance.
	Ready() bool
	// Take is given a whole tick, or something that happened between two. It must not keep the Frame's bytes.
	Take(Frame)
}

// A Frame is the items of one tick, halt or replacement.
type Frame struct {
	Data    []byte
	Status  spec.Status // Idle if it is no tick
	Faulted bool

	CleanupsOnly bool
}

// ErrEndless marks the fault that stops a runaway tick.
var ErrEndless = errors.New("the tick does not seem to end")

// Endless is the Status of a Begin whose tick was stopped with ErrEndless.
const Endless = spec.Failure

// A Writer follows one instance, on the goroutine that ticks it.
type Writer struct {
	Frame
	Sink
	entries

	At time.Time // of the last tick, or of what has followed it

	reason  string // the last of this frame
	beginAt int    // the offset of the tick's Begin

	ticked bool
	origin time.Duration // the time of the first tick
	began  time.Time
}

// NewWriter returns a Writer. Spell gives the JSON of a value that cannot be copied as it is; see [Decode].
func NewWriter(sink Sink, spell func(any) []byte) *Writer {
	return &Writer{Sink: sink, entries: entries{spell: spell, author: nobody}}
}

// Restart is for an instance that has another tree now: what follows is a tape of its own.
func (w *Writer) Restart() { w.ticked, w.shadows = false, nil }

// Event writes the end of a node's tick or halt.
func (w *Writer) Event(op Op, node int32, s spec.Status) {
	x := word(op, s, node)
	w.Data = append(w.Data, byte(x), byte(x>>8), byte(x>>16), byte(x>>24)) // in this form, only the length is stored
}

// Details writes what the next event has besides, if anything.
func (w *Writer) Details(guard string, reason error, took time.Duration) {
	if guard != "" {
		w.Data = appendData(w.Data, GuardName, 0, guard)
	}
	if took != 0 {
		w.Data = appendTime(w.Data, Took, 0, took)
	}
	if reason == nil {
		return
	}
	if text := textOf(reason); text == w.reason && text != "" { // each ancestor that fails repeats it
		w.Data = appendWord(w.Data, SameReason, 0, 0)
	} else {
		w.Data, w.reason = appendData(w.Data, Reason, 0, text), text
	}
}

// textOf is Error, but for an error whose method panics.
func textOf(err error) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprint(err)
		}
	}()
	return err.Error()
}

// Fault writes a fault of the node that has a UID, or of none.
func (w *Writer) Fault(uid int, cause error) {
	if w.Faulted = true; errors.Is(cause, ErrEndless) {
		order.PutUint32(w.Data[w.beginAt:], word(Begin, Endless, 0))
	}
	w.Data = appendData(w.Data, Fault, int32(uid), textOf(cause))
}

// Drew writes the outcome of a node's draw.
func (w *Writer) Drew(node int32, outcome int64) {
	var data [8]byte
	w.Data = appendData(w.Data, Drew, node, order.AppendUint64(data[:0], uint64(outcome)))
}

// Begin opens a tick.
func (w *Writer) Begin(cleanupsOnly bool) {
	w.beginAt, w.Data = len(w.Data), appendWord(w.Data, Begin, 0, 0)
	if w.CleanupsOnly = cleanupsOnly; cleanupsOnly {
		w.Data = appendWord(w.Data, NoRoot, 0, 0)
	}
}

// End closes a tick.
func (w *Writer) End(s spec.Status, now time.Duration, at time.Time) {
	if !w.ticked {
		w.ticked, w.origin, w.began = true, now, at
		w.Data = w.appendBegan(w.Data)
	}
	w.Status = s
	w.appendTimes(End, now, at)
}

// Pause closes what happened between two ticks.
func (w *Writer) Pause(now time.Duration, at time.Time) {
	if w.ticked {
		w.appendTimes(Pause, now, at)
	}
}

func (w *Writer) appendTimes(op Op, now time.Duration, at time.Time) {
	w.At = at
	if wall := at.Sub(w.began); wall != now-w.origin {
		w.Data = appendTime(w.Data, Wall, 0, wall)
	}
	w.Data = appendTime(w.Data, op, w.Status, now-w.origin)
}

func (w *Writer) appendBegan(to []byte) []byte {
	return appendTime(to, Began, 0, time.Duration(w.began.UnixNano()))
}

// Overrun says that the tick that has just ended outlasted a period.
func (w *Writer) Overrun(took, period time.Duration) {
	w.Data = appendData(w.Data, Overrun, 0, order.AppendUint64(order.AppendUint64(nil, uint64(period)), uint64(took)))
}

// Replace says that the instance's state was replaced.
func (w *Writer) Replace() { w.Data, w.shadows = appendWord(w.Data, Replace, 0, 0), w.shadows[:0] }

// Flush hands the Frame to the Sink.
func (w *Writer) Flush() {
	const roomKept = 1 << 20 // after an unusually long tick
	w.Take(w.Frame)
	data := w.Data[:0]
	if cap(data) > max(roomKept, 8*len(w.Data)) {
		data = nil
	}
	w.Frame, w.reason, w.author = Frame{Data: data}, "", nobody
}

// AppendState appends what a reader needs to begin after the Frame that the Sink is taking.
func (w *Writer) AppendState(to []byte) []byte {
	if w.ticked {
		to = w.appendBegan(to)
	}
	for i := range w.shadows {
		if s := &w.shadows[i]; s.slot != nil {
			to = appendData(appendName(to, s.slot), Value, s.slot.Index, s.encoded)
		}
	}
	return to
}
