package durable_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
)

// A rig is a database in virtual time, and a note of the steps that were launched.
type rig struct {
	*testing.T
	path string
	db   *durable.DB

	mu       sync.Mutex
	launches []string
}

func test(t *testing.T, f func(r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, path: filepath.Join(t.TempDir(), "runs?#%.db")}
		r.db = open(t, r.path)
		f(r)
	})
}

func (r *rig) step(name string, work func(context.Context, *bt.Context) error) bt.Node {
	return bt.AsyncFunc("Do"+name, func(ctx context.Context, c *bt.Context) error {
		r.mu.Lock()
		r.launches = append(r.launches, name)
		r.mu.Unlock()
		return work(ctx, c)
	}).Named(name)
}

func takes(d time.Duration) func(context.Context, *bt.Context) error {
	return func(ctx context.Context, _ *bt.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *rig) launched(want ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.launches, want) {
		r.Fatalf("it launched %q, want %q", r.launches, want)
	}
}

func (r *rig) runFor(limit time.Duration, in *bt.Instance) (bt.Status, error) {
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	defer cancel()
	return r.db.Run(ctx, "run", in)
}

func (r *rig) putsAside(limit time.Duration, in *bt.Instance) {
	r.Helper()
	if status, err := r.runFor(limit, in); status != bt.Running || !errors.Is(err, context.DeadlineExceeded) {
		r.Fatalf("Run gave %v and %v", status, err)
	}
}

func (r *rig) ends(want bt.Status, in *bt.Instance) {
	r.Helper()
	if status, err := r.runFor(time.Minute, in); status != want || err != nil {
		r.Fatalf("Run gave %v and %v, want %v", status, err, want)
	}
}

func (r *rig) fails(want string, in *bt.Instance) {
	r.Helper()
	status, err := r.runFor(time.Minute, in)
	if says(r, err, want); status != bt.Idle {
		r.Errorf("Run gave %v", status)
	}
}

func (r *rig) info() durable.Info {
	r.Helper()
	info, err := r.db.Info(r.Context(), "run")
	must(r, err)
	return info
}

func says(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

func holds(t testing.TB, in *bt.Instance, key string, want any) {
	t.Helper()
	if got, _ := in.Get(key); got != want {
		t.Errorf("%s is %v, want %v", key, got, want)
	}
}

type haltCounter struct {
	halts *atomic.Int32
	Ticks int
}

func (h *haltCounter) OnStart(*bt.Context) bt.Status { return bt.Running }
func (h *haltCounter) OnHalted(*bt.Context)          { h.halts.Add(1) }
func (h *haltCounter) OnRunning(*bt.Context) bt.Status {
	if h.Ticks++; h.Ticks < 20 {
		return bt.Running
	}
	return bt.Success
}

func TestARunThatIsPutAsideIsNotHaltedAndMayKeepItsInstance(t *testing.T) {
	test(t, func(r *rig) {
		var halts atomic.Int32
		var cause error
		work := r.step("work", func(ctx context.Context, c *bt.Context) error {
			if takes(2*time.Second)(ctx, c) != nil {
				cause = context.Cause(ctx)
			}
			return nil // which is no success if it was cut off
		})
		in := bt.MustCompile(bt.Finally(bt.Parallel(work, bt.Action("Count", haltCounter{halts: &halts})), r.step("undo", takes(0)))).New()
		in.Observe(func(e bt.Event) {
			if e.Kind == bt.EventHalt {
				halts.Add(1)
			}
		})
		r.putsAside(time.Second, in)
		must(r, in.Wait(r.Context()))
		r.ends(bt.Success, in)
		if r.launched("work", "work", "undo"); halts.Load() != 0 || !errors.Is(cause, durable.ErrPutAside) {
			r.Errorf("%d halts, and the cause %v", halts.Load(), cause)
		}
	})
}

func TestAnActionKeepsItsStruct(t *testing.T) {
	test(t, func(r *rig) {
		tree := bt.MustCompile(bt.Action("Count", haltCounter{halts: new(atomic.Int32)}))
		r.putsAside(1550*time.Millisecond, tree.New())
		began := time.Now()
		if r.ends(bt.Success, tree.New()); time.Since(began) != 400*time.Millisecond {
			r.Errorf("its last five ticks took %v", time.Since(began))
		}
	})
}

func TestAResultThatCameInTimeBeatsItsTimeoutAndLeavesTheNextItsWholeTime(t *testing.T) {
	test(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.Context())
		tree := bt.MustCompile(bt.Sequence(
			bt.Parallel(bt.Timeout(time.Minute, r.step("a", takes(time.Second))), bt.ReactiveSequence(
				// It holds up the driver, so that the result comes before the run is put aside and after the last tick.
				bt.ConditionFunc("Stall", func(c *bt.Context) bool {
					if c.Now() == 900*time.Millisecond {
						time.Sleep(time.Second)
						cancel()
					}
					return true
				}),
				bt.Sleep(2*time.Second),
			)),
			bt.Timeout(time.Minute, r.step("b", takes(50*time.Second))),
		))
		if status, _ := r.db.Run(ctx, "run", tree.New()); status != bt.Running || r.info().Waiting[0] != "a" {
			r.Fatal(status, r.info())
		}
		time.Sleep(time.Hour)
		r.ends(bt.Success, tree.New())
		r.launched("a", "b")
	})
}

func TestDeadlinesThatPassedUnseenDoSoInTheirOrder(t *testing.T) {
	test(t, func(r *rig) {
		tree := bt.MustCompile(bt.Timeout(2*time.Hour, bt.Sleep(time.Hour)))
		r.putsAside(time.Second, tree.New())
		time.Sleep(3 * time.Hour)
		r.ends(bt.Success, tree.New())
	})
}

func TestAWaitCostsNoTicksAndAConditionNoCommits(t *testing.T) {
	test(t, func(r *rig) {
		var isOpen atomic.Bool
		ticks := 0
		in := bt.MustCompile(bt.Sequence(
			bt.Sleep(20*time.Second),
			bt.ReactiveFallback(bt.ConditionFunc("IsOpen", func(*bt.Context) bool { return isOpen.Load() }), bt.WaitForEvent("never")),
		)).New()
		in.Observe(func(e bt.Event) {
			if e.Kind == bt.EventTickBegin {
				ticks++
			}
		})
		if r.putsAside(19*time.Second, in); ticks != 1 {
			r.Errorf("%d ticks", ticks)
		}
		time.AfterFunc(10*time.Second, func() {
			if info := r.info(); info.Changed.Sub(info.Began) != 20*time.Second {
				r.Errorf("it was last stored after %v", info.Changed.Sub(info.Began))
			}
			isOpen.Store(true)
		})
		r.ends(bt.Success, in)
	})
}

func TestTheInboxWakesARunAndIsStored(t *testing.T) {
	test(t, func(r *rig) {
		tree := bt.MustCompile(bt.Sequence(bt.WaitForEvent("one"), r.step("a", takes(0)), bt.WaitForEvent("two")))
		in := tree.New()
		ctx, cancel := context.WithCancel(r.Context())
		go func() {
			time.Sleep(time.Second)
			_ = in.Inbox().Send("one", nil)
			in.Inbox().Do(func(in *bt.Instance) {
				if _, err := in.Reload(bt.MustCompile(bt.AlwaysSuccess())); err == nil {
					r.Error("it was reloaded")
				}
			})
			time.Sleep(time.Second)
			in.Inbox().Set("last", "word")
			cancel()
		}()
		_, _ = r.db.Run(ctx, "run", in)
		r.launched("a")
		must(r, r.db.Send(r.Context(), "run", "two", nil))
		again := tree.New()
		r.ends(bt.Success, again)
		holds(r, again, "last", "word")
	})
}

type progress struct {
	Left bt.Out[int] `port:"left" default:"{left}"`
}

func (p *progress) Run(ctx context.Context, c *bt.Context) error {
	p.Left.Set(c, 3)
	<-ctx.Done()
	return ctx.Err()
}

func TestAnOutputReachesTheTreeBeforeTheResult(t *testing.T) {
	test(t, func(r *rig) {
		in := bt.MustCompile(bt.ReactiveFallback(bt.ScriptCondition("left < 5"), bt.Async("Drive", progress{}))).New()
		in.Set("left", 10)
		r.ends(bt.Success, in)
	})
}

func TestAStepHasTheValuesOfTheContextAndItsErrorIsTheReason(t *testing.T) {
	test(t, func(r *rig) {
		type key struct{}
		in := bt.MustCompile(r.step("a", func(ctx context.Context, _ *bt.Context) error { return ctx.Value(key{}).(error) })).New()
		status, err := r.db.Run(context.WithValue(r.Context(), key{}, os.ErrPermission), "run", in)
		if status != bt.Failure || err != nil || !errors.Is(in.Reason(), os.ErrPermission) || r.info().Reason != "permission denied" {
			r.Error(status, err, in.Reason(), r.info())
		}
	})
}

func TestASecondDriverWaitsForTheFirst(t *testing.T) {
	for name, other := range map[string]func(*rig) *durable.DB{
		"goroutine": func(r *rig) *durable.DB { return r.db },
		"process":   func(r *rig) *durable.DB { return open(r, r.path) },
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				tree, first := bt.MustCompile(r.step("a", takes(10*time.Second))), other(r)
				go func() { _, _ = first.Run(r.Context(), "run", tree.New()) }()
				synctest.Wait()
				_, err := r.runFor(time.Second, tree.New())
				says(r, err, "another process or goroutine drives it")
				r.ends(bt.Success, tree.New())
				r.launched("a")
			})
		})
	}
}

func TestARunIsKeptUntilAStubbornStepHasReturned(t *testing.T) {
	test(t, func(r *rig) {
		var underWay atomic.Int32
		tree := bt.MustCompile(r.step("a", func(context.Context, *bt.Context) error {
			defer underWay.Add(-1)
			if underWay.Add(1) > 1 {
				r.Error("it is under way twice")
			}
			time.Sleep(10 * time.Second)
			return nil
		}))
		began, in := time.Now(), tree.New()
		if r.putsAside(time.Second, in); time.Since(began) != 2*time.Second {
			r.Errorf("Run took %v", time.Since(began))
		}
		go func() {
			if err := in.Wait(r.Context()); err != nil || time.Since(began) != 10*time.Second {
				r.Errorf("Wait gave %v after %v", err, time.Since(began))
			}
		}()
		r.db = open(r, r.path)
		r.ends(bt.Success, tree.New())
	})
}

func TestADriverThatWasTakenForDeadLaunchesNothing(t *testing.T) {
	test(t, func(r *rig) {
		tree, first, lost := bt.MustCompile(bt.Sequence(r.step("a", takes(10*time.Second)), r.step("b", takes(0)))), r.db, make(chan error)
		go func() { _, err := first.Run(r.Context(), "run", tree.New()); lost <- err }()
		time.Sleep(time.Second)
		files, _ := os.ReadDir(filepath.Dir(r.path))
		for _, file := range files {
			if strings.Contains(file.Name(), "-driver-") && os.Remove(filepath.Join(filepath.Dir(r.path), file.Name())) != nil {
				r.Skip("this system keeps a file that is open")
			}
		}
		r.db = open(r, r.path)
		r.ends(bt.Success, tree.New())
		says(r, <-lost, "another process or goroutine drives it")
		r.launched("a", "a", "b")
	})
}

func TestNoStepIsLaunchedOnceCancelHasReturned(t *testing.T) {
	test(t, func(r *rig) {
		client := open(r, r.path)
		cancels := r.step("a", func(ctx context.Context, _ *bt.Context) error { return client.Cancel(ctx, "run") })
		if status, err := r.runFor(time.Minute, bt.MustCompile(bt.Sequence(cancels, r.step("b", takes(0)))).New()); !errors.Is(err, durable.ErrCancelled) {
			r.Error(status, err)
		}
		r.launched("a")
	})
}

func TestAnEditThatIsRefusedLeavesTheRunWhole(t *testing.T) {
	test(t, func(r *rig) {
		a, b := r.step("a", takes(0)), r.step("b", takes(10*time.Second))
		tree := bt.MustCompile(bt.Sequence(a, b))
		r.putsAside(time.Second, tree.New())
		r.fails("the edit moves the step a", bt.MustCompile(bt.Sequence(b, a)).New())
		says(r, errors.New(r.info().Problem), "the edit moves the step a")
		r.ends(bt.Success, tree.New())
		if r.launched("a", "b", "b"); r.info().Problem != "" {
			r.Error(r.info())
		}
	})
}

func TestRequestsThatCannotBeMet(t *testing.T) {
	test(t, func(r *rig) {
		ctx, tree := r.Context(), bt.MustCompile(bt.WaitForEvent("go"))
		is := func(err, want error) {
			r.Helper()
			if !errors.Is(err, want) {
				r.Errorf("got %v, want %v", err, want)
			}
		}
		is(r.db.Send(ctx, "run", "go", nil), durable.ErrNoRun)
		must(r, r.db.Start(ctx, "run", tree.New()))
		says(r, r.db.Delete(ctx, "run"), "cancel it first")
		must(r, r.db.Send(ctx, "run", "go", nil))
		r.ends(bt.Success, tree.New())
		is(r.db.Cancel(ctx, "run"), durable.ErrEnded)
		must(r, r.db.Delete(ctx, "run"))
		_, err := r.db.Info(ctx, "run")
		is(err, durable.ErrNoRun)

		ticked := tree.New()
		_, _ = ticked.Tick()
		r.fails("nothing is RUNNING", ticked)
		time.AfterFunc(time.Second, func() { _ = r.db.Close() })
		_, err = r.runFor(time.Minute, tree.New())
		is(err, durable.ErrClosed)
		synctest.Wait()
		is(r.db.Set(ctx, "run", "n", 1), durable.ErrClosed)
	})
}

func TestServeLoadsARunOnlyWhenItIsDueAndPassesOverThoseThatCannotGoOn(t *testing.T) {
	test(t, func(r *rig) {
		a, b := r.step("a", takes(0)), r.step("b", takes(2*time.Second))
		r.putsAside(time.Second, bt.MustCompile(bt.Sequence(a, b)).New())
		trees := map[string]*bt.Tree{"run": bt.MustCompile(bt.Sequence(b, a)), "sound": bt.MustCompile(bt.Sequence(bt.Sleep(30*time.Second), a))}
		for _, id := range []string{"foreign", "sound"} {
			must(r, r.db.Start(r.Context(), id, trees["sound"].New()))
		}
		var log bytes.Buffer
		var loads []string
		ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
		defer cancel()
		err := open(r, r.path, durable.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).Serve(ctx, func(id string) *bt.Instance {
			if loads = append(loads, id); trees[id] == nil {
				return nil
			}
			return trees[id].New()
		})
		if !errors.Is(err, context.DeadlineExceeded) || strings.Join(loads, " ") != "run foreign sound sound" || strings.Count(log.String(), "moves the step a") != 1 {
			r.Errorf("Serve gave %v, loaded %q and logged %s", err, loads, &log)
		}
		r.launched("a", "b", "a")
	})
}
