package trace_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/trace"
)

func TestAStuckDiskLeavesAMarkedGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, d := newCounter(), &disk{stuck: make(chan struct{})}
		r := trace.Record(in, d)
		in.Set("early", true)
		tick(t, in, 1)
		wait()
		in.Set("early", nil)
		in.Set("mode", "late")
		for i := range 40 {
			in.Set("scan", bytes.Repeat([]byte{byte(i)}, 1<<20))
			tick(t, in, 1)
		}
		if !errors.Is(r.Err(), trace.ErrLost) {
			t.Errorf("Err is %v", r.Err())
		}
		close(d.stuck)
		if err := r.Close(); !errors.Is(err, trace.ErrLost) {
			t.Errorf("Close gave %v", err)
		}
		ticks, notes := d.read(t)
		after := ticks[1]
		if early, listed := after.Set["early"]; after.Lost != 41-len(ticks) || after.Set["mode"] != "late" || !listed || early != nil {
			t.Errorf("tick %d has %d lost and mode %v", after.Number, after.Lost, after.Set["mode"])
		}
		if !strings.Contains(notes, fmt.Sprint(after.Lost, " ticks")) {
			t.Errorf("the notes are %q", notes)
		}
	})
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

func TestARecordingGoesOnAcrossASwapAndKeepsTheLastHalt(t *testing.T) {
	sleep := bt.Builtin("Sleep").With("msec", 1e6)
	in, d := bt.MustCompile(sleep).New(), new(disk)
	recorder := trace.Record(in, d)
	tick(t, in, 1)
	must(t, in.Swap(bt.MustCompile(bt.Sequence(bt.Script("a := 1"), sleep))))
	tick(t, in, 2)
	must(t, errors.Join(in.Halt(), recorder.Close()))

	r, err := trace.NewReader(&d.data, "disk")
	var got []string
	for ; err == nil; err = r.NextTree() {
		ticks := rest(t, r)
		story := fmt.Sprint(len(r.Nodes()), " nodes, ", ticks[len(ticks)-1].Number, " ticks")
		for _, e := range r.Halts() {
			story += fmt.Sprint(", ", e.Kind, " ", e.Node.Type)
		}
		got = append(got, story)
	}
	if want := []string{"1 nodes, 1 ticks, halt Sleep", "3 nodes, 2 ticks, halt Sleep, halt Sequence"}; !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTicksHaveTheWallClocksTimeOnAnyClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, d := newCounter(), new(disk)
		r := trace.Record(in, d)
		var want []time.Time
		for _, given := range []time.Duration{0, 0, time.Hour, 0} {
			time.Sleep(3 * time.Second)
			if want = append(want, time.Now()); given == 0 {
				tick(t, in, 1)
			} else if _, err := in.TickAt(given); err != nil {
				t.Fatal(err)
			}
		}
		must(t, r.Close())
		ticks, _ := d.read(t)
		if !slices.EqualFunc(ticks, want, func(tick trace.Tick, at time.Time) bool { return tick.At.Equal(at) }) || ticks[2].Time != time.Hour {
			t.Errorf("got %+v, want the times %v", ticks, want)
		}
	})
}

func TestEachRotatedFileIsAWholeTrace(t *testing.T) {
	for name, compress := range map[string]trace.Option{"run.jsonl": {}, "run.jsonl.gz": trace.Compress()} {
		synctest.Test(t, func(t *testing.T) {
			const limit = 2000
			in, dir := newCounter(), t.TempDir()
			r, err := trace.Create(in, filepath.Join(dir, name), trace.Rotate(limit), trace.KeepFiles(3), compress)
			must(t, err)
			in.Set("early", true)
			for range 1000 {
				tick(t, in, 1)
				time.Sleep(time.Second)
			}
			must(t, r.Close())
			files, next := readFolder(t, dir), 0
			for _, f := range files {
				if first := f.ticks[0]; next > 0 && first.Number != next || first.Set["early"] != true || f.size > limit*5/4 {
					t.Errorf("%s has %d bytes, and begins with %+v, not with tick %d", f.name, f.size, first, next)
				}
				next = f.ticks[len(f.ticks)-1].Number + 1
			}
			if len(files) != 4 || files[3].name != name || next != 1001 {
				t.Errorf("%s: %d files, up to tick %d", name, len(files), next-1)
			}
		})
	}
}

func TestACompressedTraceCanBeReadBeforeClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, d := newCounter(), new(disk)
		r := trace.Record(in, d, trace.Compress())
		tick(t, in, 300)
		wait()
		if ticks, notes := d.read(t); len(ticks) != 300 || notes != "" || d.data.Len() > 300*30 {
			t.Errorf("%d ticks in %d bytes, notes %q", len(ticks), d.data.Len(), notes)
		}
		must(t, r.Close())
	})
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
