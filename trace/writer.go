package trace

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

const (
	// A tick waits this long, so that one write serves many and its overrun, which is known only
	// afterwards, can join it.
	linger     = 50 * time.Millisecond
	retryAfter = 250 * time.Millisecond
	chunkBytes = 64 << 10
)

// A writer is the Recorder's goroutine.
type writer struct {
	*Recorder
	w       io.Writer
	pending bytes.Buffer // encoded and not yet written
}

func (w *writer) run(header record.Header) {
	if header.Write(w) != nil {
		w.abandon(0)
		return
	}
	for {
		<-w.wake
		w.pause(linger)
		batch, end := w.take()
		if !w.write(batch) {
			return
		}
		if end.Reason != "" {
			if end.Reason != record.Closed || end.Lost > 0 {
				_ = end.Write(&w.pending)
				w.flush()
			}
			return
		}
	}
}

// take returns the ticks that are ready, and the End if no more will come.
func (w *writer) take() ([]queued, record.End) {
	w.mu.Lock()
	defer w.mu.Unlock()
	batch := w.queue
	w.queue = nil
	if last := len(batch) - 1; last >= 0 && w.ended == "" && time.Since(batch[last].at) < linger {
		batch, w.queue = batch[:last], slices.Clone(batch[last:])
		w.signal()
	}
	return batch, record.End{Reason: w.ended, Lost: w.gap}
}

func (w *writer) write(batch []queued) bool {
	weight := 0
	for i, q := range batch {
		_ = q.tick.Write(&w.pending)
		batch[i], weight = queued{}, weight+q.weight
		if left := len(batch) - 1 - i; left == 0 || w.pending.Len() >= chunkBytes {
			if !w.flush() {
				w.abandon(left + bytes.Count(w.pending.Bytes(), []byte("\n")))
				return false
			}
			w.mu.Lock()
			w.weight, weight = w.weight-weight, 0
			w.mu.Unlock()
		}
	}
	return true
}

// Write passes a piece of the header on at once, since all of it may be very long.
func (w *writer) Write(piece []byte) (int, error) {
	if w.pending.Write(piece); !w.flush() {
		return 0, w.Err()
	}
	return len(piece), nil
}

// flush goes on from the byte at which a write failed, so no line is ever broken in the middle of
// the file. It gives up only after Close.
func (w *writer) flush() bool {
	for lastTry := false; ; lastTry = !w.pause(retryAfter) {
		_, err := w.pending.WriteTo(w.w)
		w.mu.Lock()
		w.writeErr = err
		w.mu.Unlock()
		if err == nil || lastTry {
			return err == nil
		}
	}
}

// abandon counts the ticks that will never be written.
func (w *writer) abandon(taken int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lost, w.queue = w.lost+taken+len(w.queue), nil
}

// pause reports false, at once, after Close.
func (w *writer) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-w.closing:
		return false
	}
}
