package trace_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/trace"
)

// gauge fails while n is negative, and faults if it is unset.
func gauge() *bt.Instance { return bt.MustCompile(bt.ScriptCondition("n >= 0")).New() }

func tickWith(in *bt.Instance, values ...any) {
	for _, n := range values {
		in.Set("n", n)
		_, _ = in.Tick()
	}
}

func TestAFlightRecorderWritesItsLastTicks(t *testing.T) {
	for name, c := range map[string]struct {
		option      trace.Option
		least, most int
	}{
		"ticks": {trace.KeepTicks(700), 700, 700}, "bytes": {trace.KeepBytes(20_000), 200, 600}, "all": {trace.Option{}, 5000, 5000},
	} {
		in, d := gauge(), new(disk)
		f, err := trace.NewFlightRecorder(in, c.option)
		must(t, err)
		in.Set("early", true)
		for n := range 5000 {
			tickWith(in, n+1)
		}
		written, err := f.WriteTo(d)
		must(t, errors.Join(err, f.Close()))
		ticks, _ := d.read(t)
		if len(ticks) < c.least || len(ticks) > c.most || ticks[0].Set["early"] != true || written != int64(d.data.Len()) {
			t.Fatalf("%s: %d ticks in %d bytes, from %+v", name, len(ticks), written, ticks[0])
		}
		for i, tick := range ticks {
			if want := 5001 - len(ticks) + i; tick.Number != want || tick.Set["n"] != want {
				t.Fatalf("%s: tick %d is %+v", name, want, tick)
			}
		}
	}
}

func TestAFlightRecorderSavesIncidentsButNotEachOfAStorm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, dir := gauge(), filepath.Join(t.TempDir(), "incidents")
		f, err := trace.NewFlightRecorder(in, trace.KeepTicks(3), trace.SaveOnFault(dir), trace.SaveOnFailure(dir), trace.Compress())
		must(t, err)
		tickWith(in, 1, 2, 3, nil, 5, 6, 7, 8, -9, 10, 11, 12)
		wait()
		tickWith(in, -13, -14, -15, -16)
		if wait(); len(readFolder(t, dir)) != 2 {
			t.Error("it saved again at once")
		}
		must(t, f.Close())
		var got []string
		for _, saved := range readFolder(t, dir) {
			cause, _, _ := strings.Cut(saved.name, "-")
			got = append(got, fmt.Sprint(cause, " ", saved.ticks[0].Number, "-", saved.ticks[len(saved.ticks)-1].Number))
		}
		if want := []string{"failure 7-9", "failure 11-13", "failure 14-16", "fault 2-4"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAFlightRecorderSaysIfItCannotSave(t *testing.T) {
	in, dir := gauge(), filepath.Join(t.TempDir(), "gone")
	f, err := trace.NewFlightRecorder(in, trace.SaveOnFault(dir))
	must(t, errors.Join(err, os.Remove(dir)))
	if tickWith(in, nil); !errors.Is(f.Close(), fs.ErrNotExist) {
		t.Errorf("Close gave %v", f.Close())
	}
}

type pose struct {
	Frame string
	X, Y  float64
	Path  []struct{ X, Y float32 }
}

type locate struct {
	Pose bt.InOut[pose] `port:"pose"`
}

var errDark = errors.New("it is dark")

func (l *locate) Do(c *bt.Context) bt.Status {
	p := l.Pose.Get(c)
	p.X++
	l.Pose.Set(c, p)
	return c.Fail(errDark)
}

func TestAFullFlightRecorderAllocatesNothing(t *testing.T) {
	in := bt.MustCompile(bt.Fallback(bt.Instant("Locate", locate{}).With("pose", "{pose}"), bt.Script("n += 1; mode := 'blind'"))).New()
	in.Set("n", 0)
	in.Set("pose", pose{Frame: "map", Path: make([]struct{ X, Y float32 }, 5)})
	f, err := trace.NewFlightRecorder(in, trace.KeepBytes(64<<10))
	must(t, err)
	if allocations := testing.AllocsPerRun(1, func() { tick(t, in, 3000) }); allocations > 0 {
		t.Errorf("%v allocations in 3,000 ticks", allocations)
	}
	must(t, f.Close())
}
