// Package growing follows a recording that is still being written.
//
// The readers of recordings take the end of their input for the end of the run: they report a half-written line,
// and work out a log's last tick. So a file that grows is read through a tail, which waits at its end. When the writer
// pauses, the tail gives up, and the reader's last ticks count as tentative. If the file then grows again, it is read from
// its start, and only the ticks that are new are passed on.
package growing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

const (
	leastPatience = 2 * time.Second        // of a tail; it has more where reading again would take long
	stillTime     = 30 * time.Second       // after which a file no longer counts as growing
	benefitTime   = 500 * time.Millisecond // that a fresh file has to show that it is not damaged, but growing
)

// A Sink is told what a Follower reads.
type Sink interface {
	// Begin starts a run. Why says what became of the one before, and is "" for the first.
	Begin(h record.Header, why string)
	// Add gives the next tick. If its number is not after those of the tentative ones, it takes their place.
	Add(t record.Tick, isTentative bool)
	Tell(Status)
}

// A Status is what a Follower knows besides the ticks.
type Status struct {
	Grows   bool
	IsLog   bool
	Notes   []string
	Problem error
	Run     int // as [record.RunsOf] gives them
	Runs    []string
}

// An Opener reads a recording as far as the first tick of a run, which counts from 1. It must not read the runs after that.
type Opener func(in io.Reader, run int) (source record.Source, done func(), err error)

// A Follower reads one recording. It belongs to one goroutine.
type Follower struct {
	Open Opener
	Sink Sink
	Run  int // the one to stay with, or 0 to go on to each that follows

	tail    *tail
	source  record.Source // nil until it is open
	status  Status
	atRest  Status // what is so if nothing more is written
	isSpent bool   // what may be appended is of no use

	header      *record.Header // of the Sink's run
	number      int            // of that run in the file
	firm, last  int            // its last tick that is not tentative, and its last
	isOtherFile bool           // and no tick of that has shown yet whether it goes on with the run
}

// Stream reads a pipe to its end.
func (f *Follower) Stream(in io.Reader) Status {
	f.status.Grows, f.number = true, f.Run
	f.read(readFunc(func(buffer []byte) (int, error) {
		f.tellSoFar()
		return in.Read(buffer)
	}), f.Run == 0)
	f.Sink.Tell(f.atRest)
	return f.atRest
}

type readFunc func([]byte) (int, error)

func (r readFunc) Read(buffer []byte) (int, error) { return r(buffer) }

// Start reads what a file holds so far. It returns an error if that is neither a recording nor the beginning of one.
// Otherwise, call Follow.
func (f *Follower) Start(ctx context.Context, path string) (_ Status, err error) {
	if f.tail, err = openTail(ctx, path); err != nil {
		return Status{}, fmt.Errorf("cannot read the trace %s: %w", path, errors.Unwrap(err))
	}
	f.number = f.Run
	f.read(f.tail, false)
	endsBadly := f.atRest.Problem != nil || !slices.Equal(f.atRest.Notes, f.status.Notes)
	switch {
	case f.tail.offset == 0 && f.tail.hasEnded, endsBadly && f.tail.hasEnded && f.tail.isFresh() && f.tail.await(benefitTime) != unchanged:
		f.status.Grows = true
	case f.header == nil:
		_ = f.tail.file.Close()
		return Status{}, f.atRest.Problem
	default:
		f.status = f.atRest
	}
	f.Sink.Tell(f.status)
	return f.status, nil
}

// Follow passes on what is written to the file, or to another that takes its name, until the context of Start ends.
func (f *Follower) Follow() {
	defer func() { _ = f.tail.file.Close() }()
	for ctx := f.tail.ctx; ctx.Err() == nil; {
		switch f.tail.await(stillTime) {
		case unchanged:
			if f.status.Grows && f.tail.offset > 0 {
				f.status = f.atRest
				f.Sink.Tell(f.status)
			}
			continue
		case grown:
			if f.isSpent {
				f.tail.skipToEnd()
				continue
			}
		case rewritten, replaced:
			other, err := openTail(ctx, f.tail.path)
			if err != nil {
				f.status.Problem = err
				f.Sink.Tell(f.status)
				continue
			}
			_ = f.tail.file.Close()
			f.tail, f.number, f.isOtherFile = other, 1, f.header != nil
		}
		f.readAgain()
	}
}

func (f *Follower) readAgain() {
	t, began, hasCaughtUp := f.tail, time.Now(), false
	t.rewind()
	t.patience, t.atEnd = leastPatience, func() {
		if !hasCaughtUp {
			t.patience, hasCaughtUp = min(max(leastPatience, 10*time.Since(began)), stillTime), true
		}
		f.tellSoFar()
	}
	f.status.Grows, f.status.Problem = true, nil
	if f.read(t, f.Run == 0); f.isSpent {
		f.status = f.atRest
	}
	f.Sink.Tell(f.status)
}

func (f *Follower) tellSoFar() {
	if f.source != nil {
		f.status.Notes = slices.Clone(f.source.Notes())
	}
	f.Sink.Tell(f.status)
}

// read goes through the input once, and leaves its outcome in atRest.
func (f *Follower) read(in io.Reader, followsSwaps bool) {
	hasEnded := false
	watched := readFunc(func(buffer []byte) (int, error) {
		n, err := in.Read(buffer)
		if err != nil && !hasEnded && f.source != nil {
			f.status.Notes = slices.Clone(f.source.Notes()) // before the reader has seen the end
		}
		hasEnded = err != nil
		return n, err
	})
	source, done, err := f.Open(watched, max(f.number, 1))
	if f.isSpent = err != nil && !hasEnded; err != nil {
		f.atRest = Status{Problem: err}
		return
	}
	defer done()
	for err = f.readRun(source, &hasEnded); err == nil && followsSwaps; err = f.readRun(source, &hasEnded) {
		next, nextErr := record.NextRun(source)
		if nextErr != nil {
			err = ignoreEOF(nextErr)
			break
		}
		source, f.number = next, max(f.number, 1)+1
		f.begin(source.Header(), "The program has swapped to another tree.")
	}
	f.source = nil
	end := record.EndOf(source)
	f.isSpent = err != nil && !hasEnded || end.Reason == record.Swapped && f.Run != 0
	if f.tail != nil {
		f.tail.patience = 0 // the runs that follow are only counted
	}
	f.atRest = Status{IsLog: f.status.IsLog, Notes: source.Notes(), Problem: err}
	f.atRest.Run, f.atRest.Runs = record.RunsOf(source)
	if end.Reason == record.Closed {
		f.status = f.atRest
	}
}

func (f *Follower) readRun(source record.Source, hasEnded *bool) error {
	f.source, f.status.IsLog = source, record.IsLog(source)
	f.status.Run, f.status.Runs = record.RunsOf(source)
	h := source.Header()
	if f.header == nil {
		f.begin(h, "")
	} else if f.isOtherFile && !isSameRun(h, *f.header) {
		f.begin(h, writtenAnew)
	}
	for ticks, isFirst := record.WithLastHalt(source), true; ; isFirst = false {
		t, err := ticks.Next()
		if err != nil {
			return ignoreEOF(err)
		}
		if f.isOtherFile && t.Number <= f.last {
			f.begin(h, writtenAnew)
		}
		if f.isOtherFile = false; t.Number <= f.firm {
			continue
		}
		if isFirst && f.last > 0 { // after a rotation, the ticks before it are not lost
			t.Lost = max(0, t.Number-f.last-1)
		}
		if f.last = t.Number; !*hasEnded {
			f.firm = t.Number
		}
		f.Sink.Add(t, *hasEnded)
	}
}

const writtenAnew = "The file has been written anew."

func (f *Follower) begin(h record.Header, why string) {
	f.header, f.firm, f.last, f.isOtherFile = &h, 0, 0, false
	f.Sink.Begin(h, why)
}

func isSameRun(a, b record.Header) bool {
	return a.Began.Equal(b.Began) && slices.EqualFunc(a.Nodes, b.Nodes, func(m, n record.Node) bool {
		return m.Parent == n.Parent && m.Type == n.Type && m.Name == n.Name && maps.Equal(m.Attrs, n.Attrs)
	})
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
