package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	flightBytes = 16 << 20
	restAfter   = 10 * time.Second // a save, so that a tree which fails in every tick does not fill the disk
)

// A FlightRecorder keeps an instance's last ticks in memory, at so little cost that it can always be on.
// It writes them as an ordinary trace on request, and by itself under [SaveOnFault] and [SaveOnFailure].
//
// It saves from a goroutine of its own, at most once in 10 seconds for each of those two causes. Of what goes wrong
// sooner, the first and the last are saved later, or by Close. Any goroutine may call its methods.
type FlightRecorder struct {
	settings
	reel    *collect.Reel
	savers  []*saver
	closing chan struct{}
	close   func() error

	mu    sync.Mutex
	saved series
	err   error // of the first save that failed
}

// A saver saves the incidents of one cause.
type saver struct {
	path    string
	applies func(tape.Frame) bool
	waiting chan incident // with room for one, which is the first since the last save
	more    atomic.Bool   // others came after that
}

type incident struct {
	reel *collect.Reel
	at   time.Time
}

// NewFlightRecorder watches an instance from its next tick on, through swaps. Call it on the goroutine that ticks,
// or before there is one. Its error is that of making a folder to save in.
func NewFlightRecorder(in *bt.Instance, opts ...Option) (*FlightRecorder, error) {
	s := settingsOf(opts)
	f := &FlightRecorder{settings: s, saved: series{most: s.files}, closing: make(chan struct{})}
	if err := errors.Join(
		f.addSaver("fault", s.faultDir, func(fr tape.Frame) bool { return fr.Faulted }),
		f.addSaver("failure", s.failureDir, func(fr tape.Frame) bool { return fr.Status == spec.Failure && (!fr.Faulted || s.faultDir == "") }),
	); err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	f.reel = collect.NewReel(in, collect.ReelOptions{Bytes: cmp.Or(max(s.bytes, 0), flightBytes), Ticks: max(s.ticks, 0), After: f.judge})
	var running sync.WaitGroup
	for _, s := range f.savers {
		running.Go(func() { f.run(s) })
	}
	f.close = sync.OnceValue(func() error {
		f.reel.Close()
		close(f.closing)
		running.Wait()
		return f.Err()
	})
	return f, nil
}

func (f *FlightRecorder) addSaver(cause, dir string, applies func(tape.Frame) bool) error {
	if dir == "" {
		return nil
	}
	name := cause + ".jsonl"
	if f.compress {
		name += ".gz"
	}
	path, err := filepath.Abs(filepath.Join(dir, name))
	f.savers = append(f.savers, &saver{path: path, applies: applies, waiting: make(chan incident, 1)})
	return errors.Join(err, os.MkdirAll(dir, 0o777))
}

// judge takes a copy at once, since later ticks could push the incident out before it is saved.
func (f *FlightRecorder) judge(frame tape.Frame) {
	for _, s := range f.savers {
		if !s.applies(frame) {
			continue
		}
		isFirst := len(s.waiting) == 0
		if s.more.Store(!isFirst); isFirst {
			s.waiting <- incident{f.reel.Copy(), time.Now()}
		}
	}
}

func (f *FlightRecorder) run(s *saver) {
	for {
		i, found := f.next(s)
		if !found {
			return
		}
		f.save(s.path, i)
		select {
		case <-time.After(restAfter):
		case <-f.closing:
		}
	}
}

// next waits for an incident, until Close.
func (f *FlightRecorder) next(s *saver) (incident, bool) {
	if len(s.waiting) == 0 && s.more.Swap(false) {
		return incident{f.reel.Copy(), time.Now()}, true
	}
	select {
	case i := <-s.waiting:
		return i, true
	case <-f.closing:
		if len(s.waiting) == 0 {
			return incident{}, false
		}
		return <-s.waiting, true
	}
}

func (f *FlightRecorder) save(path string, i incident) {
	file, err := f.saved.create(path, i.at)
	if err == nil {
		_, err = f.write(file, i.reel)
		err = errors.Join(err, file.Sync(), file.Close())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		f.saved.add(file.Name())
	} else if f.err == nil {
		f.err = fmt.Errorf("trace: %w", err)
	}
}

func (f *FlightRecorder) write(to io.Writer, copied *collect.Reel) (int64, error) {
	skip := 0
	if f.ticks > 0 {
		skip = max(0, copied.Count()-f.ticks)
	}
	w := &writer{out: to, compress: f.compress}
	copied.Play(skip, false).Read(w)
	w.finish()
	return w.written, w.err
}

// WriteTo writes the ticks that it has now as a trace, and keeps them. It also works after Close.
func (f *FlightRecorder) WriteTo(w io.Writer) (int64, error) { return f.write(w, f.reel.Copy()) }

// Err returns the error of the first save that failed, or nil.
func (f *FlightRecorder) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// Close stops watching, saves what has yet to be saved, and returns [FlightRecorder.Err]. Later calls return the same.
func (f *FlightRecorder) Close() error { return f.close() }
