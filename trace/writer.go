package trace

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

const chunkBytes = 64 << 10

// A writer spells what a Player reads as a trace.
type writer struct {
	out      io.Writer
	file     *rotating // out, if it is a file of ours
	compress bool
	tryAgain func(err error, attempt int) bool // is told how each write went; nil to try once

	header  record.Header
	opened  bool           // the header is written, which waits for the time of the first tick
	entries map[string]any // all of them, for the first tick of the next file

	zipper    *gzip.Writer
	pending   bytes.Buffer // for out
	unflushed int          // bytes of text
	ticks     int          // among those
	written   int64
	err       error // on which it gave up
	abandoned int   // ticks
}

func (w *writer) Tree(h record.Header) { w.header, w.opened, w.entries = h, false, map[string]any{} }

func (w *writer) Tick(t record.Tick, began time.Time) {
	if w.header.Began = began; w.err == nil && w.file.rotates() {
		maps.Copy(w.entries, t.Set)
		if w.opened && w.file.isFull() {
			w.finish()
			w.try(w.file.rotate)
			w.opened, t.Lost, t.Set = false, t.Number-1, w.entries
		}
		w.file.note(w.header.At(t))
	}
	if w.open(); w.err != nil {
		w.abandoned++
		return
	}
	w.ticks++
	_ = t.Write(w) // flush keeps the error
}

func (w *writer) End(e record.End) {
	w.open()
	if e.Reason != record.Closed || e.Lost+len(e.Events)+len(e.Faults) > 0 {
		_ = e.Write(w)
	}
}

func (w *writer) open() {
	if !w.opened {
		w.opened = true
		_ = w.header.Write(w)
	}
}

// Write takes a line, or a piece of a header.
func (w *writer) Write(text []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	if !w.compress {
		w.pending.Write(text)
	} else {
		if w.zipper == nil {
			w.zipper = gzip.NewWriter(&w.pending)
		}
		_, _ = w.zipper.Write(text) // to a buffer
	}
	if w.unflushed += len(text); w.unflushed >= w.file.chunk() {
		w.flush()
	}
	return len(text), nil
}

// flush goes on from the byte at which a write failed, so no line is ever broken in the middle of the file.
func (w *writer) flush() {
	if w.zipper != nil && w.unflushed > 0 {
		_ = w.zipper.Flush() // so that a reader has every line that was written, even after a crash
	}
	if w.pending.Len() > 0 {
		w.try(func() error {
			n, err := w.pending.WriteTo(w.out)
			w.written += n
			return err
		})
	}
	if w.err != nil {
		w.abandoned += w.ticks
	}
	w.ticks, w.unflushed = 0, 0
}

func (w *writer) try(write func() error) {
	for attempt := 0; w.err == nil; attempt++ {
		if err := write(); w.tryAgain == nil || !w.tryAgain(err, attempt) {
			w.err = err
			return
		}
	}
}

// finish makes what has been written a whole trace.
func (w *writer) finish() {
	if w.zipper != nil {
		_ = w.zipper.Close()
		w.zipper = nil
	}
	w.flush()
}

// close returns only the error of closing a file.
func (w *writer) close() error {
	if w.finish(); w.file != nil {
		return w.file.Close()
	}
	return nil
}
