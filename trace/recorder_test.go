package trace_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/trace"
)

var errFull = errors.New("disk full")

// A disk takes only a few bytes of each write while it is full, and none while it is stuck.
type disk struct {
	mu    sync.Mutex
	data  bytes.Buffer
	full  bool
	stuck chan struct{}
}

func (d *disk) Write(p []byte) (int, error) {
	if d.stuck != nil {
		<-d.stuck
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.full && len(p) > 7 {
		d.data.Write(p[:7])
		return 7, errFull
	}
	return d.data.Write(p)
}

func (d *disk) setFull(full bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.full = full
}

func (d *disk) read(t *testing.T) (ticks []trace.Tick, notes string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	r, err := trace.NewReader(bytes.NewReader(d.data.Bytes()), "disk")
	for err == nil {
		var tick trace.Tick
		if tick, err = r.Next(); err == nil {
			ticks = append(ticks, tick)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return ticks, strings.Join(r.Notes(), "; ")
}

func tick(t *testing.T, in *bt.Instance, times int) {
	t.Helper()
	for range times {
		if _, err := in.Tick(); err != nil {
			t.Fatal(err)
		}
	}
}

func wait() {
	time.Sleep(time.Second)
	synctest.Wait()
}

func TestAStuckDiskLeavesAMarkedGap(t *testing.T) {
	for _, goesOn := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			in, d := newCounter(), &disk{stuck: make(chan struct{})}
			r := trace.Record(in, d)
			for range 12 {
				in.Set("scan", strings.Repeat("x", 1<<20))
				tick(t, in, 1)
			}
			in.Set("scan", nil)
			in.Set("mode", "late")
			tick(t, in, 1)
			if !errors.Is(r.Err(), trace.ErrLost) {
				t.Errorf("Err is %v", r.Err())
			}
			close(d.stuck)
			if wait(); goesOn {
				tick(t, in, 1)
			}
			if err := r.Close(); !errors.Is(err, trace.ErrLost) {
				t.Errorf("Close gave %v", err)
			}
			ticks, notes := d.read(t)
			last := ticks[len(ticks)-1]
			if scan, listed := last.Set["scan"]; goesOn && (last.Number != 14 || last.Lost != 5 || last.Set["mode"] != "late" || !listed || scan != nil) {
				t.Errorf("tick %d has %d lost and mode %v", last.Number, last.Lost, last.Set["mode"])
			}
			if !strings.Contains(notes, "5 ticks") {
				t.Errorf("the notes are %q", notes)
			}
		})
	}
}

func TestAFailedWriteSpoilsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, d := newCounter(), &disk{full: true}
		r := trace.Record(in, d)
		tick(t, in, 3)
		if wait(); !errors.Is(r.Err(), errFull) {
			t.Errorf("Err is %v", r.Err())
		}
		d.setFull(false)
		tick(t, in, 2)
		wait()
		if ticks, notes := d.read(t); len(ticks) != 5 || notes != "" || r.Err() != nil {
			t.Errorf("before Close: %d ticks, notes %q, error %v", len(ticks), notes, r.Err())
		}
		d.setFull(true)
		tick(t, in, 1)
		if err := r.Close(); !errors.Is(err, errFull) || !errors.Is(err, trace.ErrLost) {
			t.Errorf("Close gave %v", err)
		}
		if ticks, notes := d.read(t); len(ticks) != 5 || !strings.Contains(notes, "cut short") {
			t.Errorf("after Close: %d ticks, notes %q", len(ticks), notes)
		}
	})
}

func TestASwapEndsTheRecording(t *testing.T) {
	in, d := newCounter(), new(disk)
	r := trace.Record(in, d)
	tick(t, in, 1)
	other, err := bt.Compile(bt.Sequence(bt.Script("a := 1"), bt.Script("b := 2")))
	if err = errors.Join(err, in.Swap(other)); err != nil {
		t.Fatal(err)
	}
	tick(t, in, 2)
	err = r.Close()
	if ticks, notes := d.read(t); !errors.Is(err, trace.ErrSwapped) || len(ticks) != 1 || !strings.Contains(notes, "swapped") {
		t.Errorf("%d ticks, notes %q, error %v", len(ticks), notes, err)
	}
}

type slow struct{}

func (*slow) OnStart(c *bt.Context) bt.Status {
	time.Sleep(30 * time.Millisecond)
	return c.Fail(errors.New("no path"))
}
func (*slow) OnRunning(*bt.Context) bt.Status { return bt.Failure }
func (*slow) OnHalted(*bt.Context)            {}

func TestOverrunsTimesAndReasons(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tree, err := bt.Compile(bt.Action("Plan", slow{}))
		if err != nil {
			t.Fatal(err)
		}
		in, d := tree.New(bt.WithTiming()), new(disk)
		r := trace.Record(in, d)
		_, err = in.Run(context.Background(), 10*time.Millisecond)
		if err = errors.Join(err, r.Close()); err != nil {
			t.Fatal(err)
		}
		ticks, _ := d.read(t)
		if got := ticks[0]; !got.Overran || got.Took != 30*time.Millisecond || got.Events[0].Took != got.Took || got.Events[0].Reason != "no path" {
			t.Errorf("the tick is %+v", got)
		}
	})
}

func TestAReasonThatIsANilPointerIsRecorded(t *testing.T) {
	var none *fs.PathError
	in, d := bt.MustCompile(bt.InstantFunc("Open", func(c *bt.Context) bt.Status { return c.Fail(none) })).New(), new(disk)
	r := trace.Record(in, d)
	tick(t, in, 2)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if ticks, _ := d.read(t); len(ticks) != 2 || ticks[1].Events[0].Reason != "<nil>" {
		t.Errorf("the ticks are %+v", ticks)
	}
}
