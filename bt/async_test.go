package bt_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func wantNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("error %v, want one with %q", err, want)
	}
}

func newInstance(t *testing.T, root bt.Node, opts ...bt.Option) *bt.Instance {
	t.Helper()
	tree, err := bt.Compile(root)
	wantNoError(t, err)
	return tree.New(opts...)
}

// wantTick ticks, and lets the goroutines of its bubble come to rest.
func wantTick(t *testing.T, in *bt.Instance, want bt.Status) {
	t.Helper()
	if s, err := in.Tick(); s != want || err != nil {
		t.Fatalf("Tick() = %v, %v; want %v", s, err, want)
	}
	synctest.Wait()
}

func wantFault(t *testing.T, in *bt.Instance, want string) *bt.Fault {
	t.Helper()
	s, err := in.Tick()
	wantError(t, err, want)
	fault, ok := errors.AsType[*bt.Fault](err)
	if s != bt.Failure || !ok {
		t.Fatalf("Tick() = %v, %#v; want a fault", s, err)
	}
	return fault
}

func wantEntry(t *testing.T, in *bt.Instance, key string, want any) {
	t.Helper()
	if got, _ := in.Get(key); got != want {
		t.Fatalf("%s = %v, want %v", key, got, want)
	}
}

func wantItems[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func runInBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// An asyncJob is an Async node whose body the test gives.
type asyncJob struct {
	In   bt.In[int]  `port:"in"`
	Out  bt.Out[int] `port:"out"`
	runs int
	body func(context.Context, *bt.Context, *asyncJob) error
}

func (j *asyncJob) Run(ctx context.Context, c *bt.Context) error { return j.body(ctx, c, j) }

func asyncJobOf(body func(context.Context, *bt.Context, *asyncJob) error) bt.Node {
	return bt.Async("Job", asyncJob{body: body}).With("in", "{in}").With("out", "{out}")
}

func TestAsyncStartsFromAFreshCopyWithCapturedInputs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, asyncJobOf(func(_ context.Context, c *bt.Context, j *asyncJob) error {
			time.Sleep(time.Second)
			j.runs++
			j.Out.Set(c, 10*j.In.Get(c)+j.runs)
			return nil
		}))
		for _, n := range []int{1, 2} {
			in.Set("in", n)
			wantTick(t, in, bt.Running)
			in.Set("in", 9)
			wantTick(t, in, bt.Running)
			wantNoError(t, in.Wait(t.Context()))
			wantTick(t, in, bt.Success)
			wantEntry(t, in, "out", 10*n+1)
		}
	})
}

func TestAsyncOutputsApplyBetweenTicksAndBeforeTheResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		step := make(chan struct{})
		in := newInstance(t, asyncJobOf(func(_ context.Context, c *bt.Context, j *asyncJob) error {
			j.Out.Set(c, 1)
			<-step
			j.Out.Set(c, 2)
			return nil
		}).With("_onSuccess", "seen := out"))
		wantTick(t, in, bt.Running)
		wantEntry(t, in, "out", nil)
		wantTick(t, in, bt.Running)
		wantEntry(t, in, "out", 1)
		in.Set("out", 7)
		wantTick(t, in, bt.Running)
		wantEntry(t, in, "out", 7)
		close(step)
		synctest.Wait()
		wantTick(t, in, bt.Success)
		wantEntry(t, in, "seen", 2)
	})
}

type twoOutputs struct {
	A bt.Out[string] `port:"a"`
	B bt.Out[string] `port:"b"`
}

func (o *twoOutputs) Run(_ context.Context, c *bt.Context) error {
	o.B.Set(c, "first")
	o.A.Set(c, "last")
	return nil
}

func TestAsyncsLastWriteToAnEntryWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Async("Write", twoOutputs{}).With("a", "{x}").With("b", "{x}"))
		wantTick(t, in, bt.Running)
		synctest.Wait()
		wantTick(t, in, bt.Success)
		wantEntry(t, in, "x", "last")
	})
}

func TestAsyncErrorIsTheReason(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := errors.New("stuck")
		in := newInstance(t, bt.Sequence(bt.AsyncFunc("Job", func(context.Context, *bt.Context) error { return stuck })))
		wantTick(t, in, bt.Running)
		wantTick(t, in, bt.Failure)
		if !errors.Is(in.Reason(), stuck) {
			t.Errorf("Reason() = %v", in.Reason())
		}
	})
}

func TestAsyncHaltCancelsDropsOutputsAndDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, asyncJobOf(func(ctx context.Context, c *bt.Context, j *asyncJob) error {
			j.Out.Set(c, 1)
			<-ctx.Done()
			time.Sleep(time.Minute)
			j.Out.Set(c, 2)
			return nil
		}).With("_skipIf", "off"))
		in.Set("off", false)
		wantTick(t, in, bt.Running)
		began := time.Now()
		wantNoError(t, in.Halt())
		soon, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := in.Wait(soon); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
			t.Errorf("Wait() = %v after %v", err, time.Since(began))
		}
		wantNoError(t, in.Wait(t.Context()))
		wantItems(t, []time.Duration{time.Since(began)}, time.Minute)
		in.Set("off", true)
		wantTick(t, in, bt.Skipped)
		wantEntry(t, in, "out", nil)
	})
}

func TestAsyncFaultsTheNextTick(t *testing.T) {
	for want, body := range map[string]func(context.Context, *bt.Context, *asyncJob) error{
		"panic: boom":      func(context.Context, *bt.Context, *asyncJob) error { panic("boom") },
		"goroutine exited": func(context.Context, *bt.Context, *asyncJob) error { runtime.Goexit(); return nil },
		"which is not set": func(_ context.Context, c *bt.Context, j *asyncJob) error { j.In.Get(c); return nil },
		`reads entry "in"`: func(ctx context.Context, c *bt.Context, j *asyncJob) error {
			func() {
				defer func() { _ = recover() }()
				j.In.Get(c)
			}()
			j.Out.Set(c, 0)
			<-ctx.Done() // a run that recovers is cancelled at once
			return nil
		},
	} {
		runInBubble(t, want, func(t *testing.T) {
			in := newInstance(t, bt.Parallel(bt.Sleep(time.Hour).With("_onHalted", "halted := 1"), asyncJobOf(body)))
			for range 2 {
				in.Set("halted", nil)
				wantTick(t, in, bt.Running)
				wantNoError(t, in.Wait(t.Context()))
				wantItems(t, []string{wantFault(t, in, want).Node.Type()}, "Job")
				wantEntry(t, in, "halted", 1)
				wantEntry(t, in, "out", nil)
			}
		})
	}
}

func TestAsyncPanicWhileStoppingIsNotBlamedOnTheNextTree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Sequence(bt.AsyncFunc("Job", func(ctx context.Context, _ *bt.Context) error {
			<-ctx.Done()
			panic("brake")
		})))
		wantTick(t, in, bt.Running)
		wantNoError(t, in.Swap(bt.MustCompile(bt.AlwaysSuccess())))
		synctest.Wait()
		wantItems(t, []int{wantFault(t, in, "Job::2: panic: brake").Node.UID()}, 0)
		wantTick(t, in, bt.Success)
	})
}

func TestAsyncLaunchesAfterTheTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		launches, result := 0, bt.Failure
		job := bt.AsyncFunc("Job", func(context.Context, *bt.Context) error { launches++; return nil })
		in := newInstance(t, bt.Parallel(job, bt.InstantFunc("Look", func(*bt.Context) bt.Status {
			synctest.Wait()
			wantItems(t, []int{launches}, 0)
			return result
		})))
		wantTick(t, in, bt.Failure) // started and halted within one tick, it never runs
		result = bt.Success
		wantTick(t, in, bt.Running)
		wantItems(t, []int{launches}, 1)
	})
}

func TestAsyncWaitsForSlowStopsOfItsTypeAlone(t *testing.T) {
	for name, interrupt := range map[string]func(*bt.Instance) error{
		"preempted": func(in *bt.Instance) error { in.Set("calm", false); return nil },
		"Halt":      (*bt.Instance).Halt,
		"Reset":     (*bt.Instance).Reset,
		"Swap":      func(in *bt.Instance) error { return in.Swap(in.Tree()) },
		"Restore": func(in *bt.Instance) error {
			data, err := in.Save()
			return errors.Join(err, in.Restore(data))
		},
	} {
		runInBubble(t, name, func(t *testing.T) {
			var mu sync.Mutex
			began, launches := time.Now(), map[string][]time.Duration{}
			slow := func(id string, stop time.Duration) bt.Node {
				return bt.AsyncFunc(id, func(ctx context.Context, _ *bt.Context) error {
					mu.Lock()
					launches[id] = append(launches[id], time.Since(began))
					mu.Unlock()
					<-ctx.Done()
					time.Sleep(stop)
					return nil
				})
			}
			both := bt.Parallel(slow("Drive", time.Minute), slow("Blink", time.Second))
			in := newInstance(t, bt.ReactiveFallback(both.With("_failureIf", "calm"), both))
			in.Set("calm", true)
			wantTick(t, in, bt.Running)
			wantNoError(t, interrupt(in))
			wantTick(t, in, bt.Running)
			time.Sleep(time.Hour)
			wantNoError(t, in.Halt())
			wantNoError(t, in.Wait(t.Context()))
			wantItems(t, launches["Drive"], 0, time.Minute)
			wantItems(t, launches["Blink"], 0, time.Second)
		})
	}
}

func TestAsyncContextServesManyGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, asyncJobOf(func(_ context.Context, c *bt.Context, j *asyncJob) error {
			var group sync.WaitGroup
			for range 4 {
				group.Go(func() {
					j.Out.Set(c, j.In.Get(c))
					if c.Agent() != "r2" || c.Now() != time.Hour || c.Status() != bt.Running || c.Path() != "Job::1" {
						t.Error(c.Agent(), c.Now(), c.Status(), c.Path())
					}
				})
			}
			group.Wait()
			return nil
		}), bt.WithAgent("r2"))
		in.Set("in", 5)
		_, err := in.TickAt(time.Hour)
		wantNoError(t, errors.Join(err, in.Wait(t.Context())))
		wantTick(t, in, bt.Success)
		wantEntry(t, in, "out", 5)
	})
}
