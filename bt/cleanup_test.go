package bt_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// A worklog has what the labours of a tree did, and is their agent.
type worklog struct {
	t     *testing.T
	in    *bt.Instance
	lines []string
}

// A labour is RUNNING for so many ticks, or for ever if that is negative, and then ends as it is told.
type labour struct {
	Ticks bt.In[int]    `port:"ticks" default:"0"`
	Ends  bt.In[string] `port:"ends" default:"well"`
	Left  int
}

func (*labour) note(c *bt.Context, what string) {
	d := c.Agent().(*worklog)
	d.lines = append(d.lines, what+c.Path())
}

func (w *labour) OnStart(c *bt.Context) bt.Status {
	w.note(c, "+")
	w.Left = w.Ticks.Get(c) + 1
	return w.OnRunning(c)
}

func (w *labour) OnRunning(c *bt.Context) bt.Status {
	if w.Left--; w.Left != 0 {
		return bt.Running
	}
	switch w.Ends.Get(c) {
	case "badly":
		w.note(c, "!")
		return c.Fail(errors.New(c.Path() + " broke"))
	case "in a panic":
		panic(c.Path())
	}
	w.note(c, "-")
	return bt.Success
}

func (w *labour) OnHalted(c *bt.Context) { w.note(c, "x") }

var labourType = bt.Action("Labour", labour{})

func takes(name string, ticks int) bt.Node { return labourType.Named(name).With("ticks", ticks) }

func whileOK(n bt.Node) bt.Node { return bt.ReactiveSequence(bt.ScriptCondition("ok"), n) }

func newWorklog(t *testing.T, root bt.Node) *worklog {
	d := &worklog{t: t}
	d.in = bt.MustCompile(root).New(bt.WithAgent(d))
	d.in.Set("ok", true)
	return d
}

func (d *worklog) has(want string) {
	d.t.Helper()
	if got := strings.Join(d.lines, " "); got != want {
		d.t.Errorf("the labours did %q, want %q", got, want)
	}
	d.lines = nil
}

func (d *worklog) tick(status bt.Status, did string) {
	d.t.Helper()
	if s, err := d.in.Tick(); s != status || err != nil {
		d.t.Errorf("the tick gave %v and %v, want %v", s, err, status)
	}
	d.has(did)
}

func TestFinallyReturnsItsWorksResultUnlessTheCleanupFails(t *testing.T) {
	for _, c := range []struct {
		work, cleanup string
		want          bt.Status
		did, reason   string
	}{
		{"well", "well", bt.Success, "-give", "<nil>"},
		{"badly", "well", bt.Failure, "-give", "take broke"},
		{"well", "badly", bt.Failure, "!give", "give broke"},
	} {
		d := newWorklog(t, bt.Finally(takes("take", 0).With("ends", c.work), takes("give", 1).With("ends", c.cleanup)))
		d.tick(bt.Running, "+take "+map[string]string{"well": "-", "badly": "!"}[c.work]+"take +give")
		d.tick(c.want, c.did)
		if got := fmt.Sprint(d.in.Reason()); got != c.reason {
			t.Errorf("the reason is %s, want %s", got, c.reason)
		}
	}
}

func TestSkippedWorkNeedsACleanupOnlyIfItHadBegun(t *testing.T) {
	d := newWorklog(t, bt.Finally(takes("take", -1).With("_while", "ok"), takes("give", 0)))
	d.tick(bt.Running, "+take")
	d.in.Set("ok", false)
	d.tick(bt.Skipped, "xtake +give -give")
	d.tick(bt.Skipped, "")
}

func TestAHaltIsImmediateAndTheWorkWaitsForTheCleanup(t *testing.T) {
	d := newWorklog(t, whileOK(bt.Finally(takes("take", -1), takes("give", 3).With("ends", "badly"))))
	d.tick(bt.Running, "+take")
	d.in.Set("ok", false)
	d.tick(bt.Failure, "xtake +give")
	d.in.Set("ok", true)
	d.tick(bt.Running, "")
	d.in.Set("ok", false)
	d.tick(bt.Failure, "") // it owes nothing for having waited
	d.tick(bt.Failure, "!give")
	if d.in.CleansUp() || d.in.Reason() != nil {
		t.Errorf("it cleans up: %v, and the root's reason is %v", d.in.CleansUp(), d.in.Reason())
	}
	d.in.Set("ok", true)
	d.tick(bt.Running, "+take")
}

func TestACleanupUnderWayOutlastsAHaltAndIsTickedOnceATick(t *testing.T) {
	d := newWorklog(t, bt.Parallel(bt.Finally(takes("take", 0), takes("give", 1)), bt.AlwaysFailure()))
	d.tick(bt.Failure, "+take -take +give")
	if err := d.in.Stop(t.Context()); err != nil {
		t.Error(err)
	}
	d.has("-give")
}

func TestCleanupsRunFromTheInsideOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner := bt.Finally(takes("charge", -1), takes("refund", 2))
		d := newWorklog(t, bt.Finally(bt.Sequence(takes("reserve", 0), inner), takes("release", 0)))
		d.tick(bt.Running, "+reserve -reserve +charge")
		if err := d.in.Stop(t.Context()); err != nil {
			t.Error(err)
		}
		d.has("xcharge +refund -refund +release -release")

		d = newWorklog(t, bt.Finally(whileOK(inner), takes("release", 0)))
		d.tick(bt.Running, "+charge")
		d.in.Set("ok", false)
		if s, err := d.in.Run(t.Context(), time.Second); s != bt.Failure || err != nil {
			t.Error(s, err)
		}
		d.has("xcharge +refund -refund +release -release")
	})
}

func TestAFaultLeavesCleanupsButEndsTheOneThatItIsIn(t *testing.T) {
	panics := takes("refund", 1).With("ends", "in a panic")
	d := newWorklog(t, bt.Finally(bt.Finally(takes("charge", 0).With("ends", "in a panic"), panics), takes("release", 0)))
	if _, err := d.in.Tick(); err == nil || !d.in.CleansUp() {
		t.Fatal(err, d.in.CleansUp())
	}
	err := d.in.Stop(t.Context())
	if fault, ok := errors.AsType[*bt.Fault](err); !ok || fault.Node.Path() != "refund" {
		t.Errorf("Stop gave %v", err)
	}
	d.has("+charge xcharge +refund xrefund +release -release")
}

func TestRunWaitsForCleanupsWithinItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			cleanup bt.Node
			options []bt.RunOption
			took    time.Duration
			did     string
			lost    bool
		}{
			{bt.Sequence(bt.Sleep(3*time.Second), takes("give", 0)), nil, 4 * time.Second, "+give -give", false},
			{takes("give", 0).With("ends", "badly"), nil, time.Second, "+give !give", true},
			{takes("give", -1), nil, 11 * time.Second, "+give xgive", true},
			{takes("give", -1), []bt.RunOption{bt.CleanupLimit(time.Minute)}, 61 * time.Second, "+give xgive", true},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			d, began := newWorklog(t, bt.Finally(takes("take", -1), c.cleanup)), time.Now()
			s, err := d.in.Run(ctx, 70*time.Millisecond, c.options...)
			if cancel(); s != bt.Idle || !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, bt.ErrCleanup) != c.lost || time.Since(began) != c.took {
				t.Errorf("Run gave %v and %v after %v, want %v", s, err, time.Since(began), c.took)
			}
			d.has("+take xtake " + c.did)
		}
	})
}

func TestRunKeepsTheRootsResultAndReasonThroughTheCleanup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newWorklog(t, bt.Timeout(time.Second, bt.Finally(takes("take", -1), takes("give", 5))))
		if s, err := d.in.Run(t.Context(), 100*time.Millisecond); s != bt.Failure || err != nil || !errors.Is(d.in.Reason(), context.DeadlineExceeded) {
			t.Error(s, err, d.in.Reason())
		}
		d.has("+take xtake +give -give")
	})
}

func TestResetSaysWhichCleanupItCutsOff(t *testing.T) {
	d := newWorklog(t, whileOK(bt.Finally(takes("take", -1), takes("give", -1)).Named("lock")))
	d.tick(bt.Running, "+take")
	d.in.Set("ok", false)
	d.tick(bt.Failure, "xtake +give")
	if err := d.in.Reset(); !errors.Is(err, bt.ErrCleanup) || !strings.Contains(err.Error(), "lock") || d.in.CleansUp() {
		t.Errorf("Reset gave %v", err)
	}
	d.has("xgive")
}

func TestACleanupGoesOnThroughSaveAndReload(t *testing.T) {
	lock := func(work bt.Node) bt.Node { return bt.Finally(work, takes("give", 2)).Named("lock") }
	d := newWorklog(t, whileOK(lock(takes("take", -1))))
	d.tick(bt.Running, "+take")
	if _, err := d.in.Reload(bt.MustCompile(whileOK(takes("take", -1)))); err == nil || !strings.Contains(err.Error(), "lock still owes") {
		t.Errorf("Reload gave %v", err)
	}
	if _, err := d.in.Reload(bt.MustCompile(whileOK(lock(takes("take", -2))))); err != nil {
		t.Fatal(err)
	}
	d.tick(bt.Running, "xtake +give")
	data, err := d.in.Save()
	if err != nil {
		t.Fatal(err)
	}
	d = newWorklog(t, bt.Sequence(whileOK(lock(takes("take", -2)))))
	if _, err := d.in.Migrate(data); err != nil {
		t.Fatal(err)
	}
	d.tick(bt.Running, "")
	d.tick(bt.Running, "-give")
	d.tick(bt.Running, "+take")
}
