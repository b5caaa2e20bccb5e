package bt_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestAnAsyncNodeLearnsWhyItWasHalted(t *testing.T) {
	shutdown := errors.New("shutdown")
	for want, around := range map[string]func(bt.Node) bt.Node{
		"halted by it: timed out": func(n bt.Node) bt.Node { return bt.Timeout(time.Second, bt.Sequence(n)).Named("it") },
		"halted by it":            func(n bt.Node) bt.Node { return whileOK(bt.Sequence(bt.Inverter(n))).Named("it") },
		"halted by first": func(n bt.Node) bt.Node {
			return bt.ReactiveFallback(takes("other", -1).With("_failureIf", "ok"), n).With("_haltFirst", true).Named("first")
		},
		"halted by race":   func(n bt.Node) bt.Node { return bt.Parallel(n, bt.ForceFailure(bt.Sleep(time.Second))).Named("race") },
		"halted by guard":  func(n bt.Node) bt.Node { return bt.Sequence(n).With("_while", "ok").Named("guard") },
		"panic: other":     func(n bt.Node) bt.Node { return bt.Parallel(n, takes("other", 2).With("ends", "in a panic")) },
		"halted: shutdown": func(n bt.Node) bt.Node { return bt.Sequence(n) },
	} {
		for _, watch := range []func(*bt.Instance){func(*bt.Instance) {}, func(in *bt.Instance) { in.Observe(func(bt.Event) {}) }} {
			synctest.Test(t, func(t *testing.T) {
				var cause error
				d := newWorklog(t, around(bt.AsyncFunc("Wait", func(ctx context.Context, _ *bt.Context) error {
					<-ctx.Done()
					cause = context.Cause(ctx)
					return nil
				})))
				watch(d.in)
				ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, shutdown)
				defer cancel()
				time.AfterFunc(2*time.Second, func() { d.in.Inbox().Set("ok", false) })
				_, _ = d.in.Run(ctx, 100*time.Millisecond)
				if err := d.in.Wait(t.Context()); err != nil {
					t.Fatal(err)
				}
				if _, ok := errors.AsType[*bt.HaltCause](cause); !ok || !errors.Is(cause, context.Canceled) || !strings.HasSuffix(cause.Error(), want) {
					t.Errorf("the cause is %v, want %s", cause, want)
				}
			})
		}
	}
}

// spans notes when the Async nodes of a test ran.
type spans struct {
	began time.Time
	mu    sync.Mutex
	all   []string
}

// lasts ignores a halt.
func (s *spans) lasts(id string, d time.Duration) bt.Node {
	return bt.AsyncFunc(id, func(context.Context, *bt.Context) error {
		from := time.Since(s.began)
		time.Sleep(d)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.all = append(s.all, fmt.Sprint(id, " ", from, "-", from+d))
		return nil
	})
}

func TestAsyncNodesWaitForResourcesAndForTheWorkThatTheyCleanUp(t *testing.T) {
	for want, root := range map[string]func(*spans) bt.Node{
		"Beep 0s-1s, Grip 0s-2s, Both 2s-3s, Wave 3s-4s": func(s *spans) bt.Node {
			return bt.Parallel(s.lasts("Grip", 2*time.Second).WithResource("arm"), s.lasts("Beep", time.Second).WithResource("horn"),
				s.lasts("Both", time.Second).WithResource("horn").WithResource("arm"), s.lasts("Wave", time.Second).WithResource("arm"))
		},
		"Grip 0s-3s, Wave 3s-4s": func(s *spans) bt.Node {
			return bt.Fallback(bt.Timeout(time.Second, s.lasts("Grip", 3*time.Second).WithResource("arm")), s.lasts("Wave", time.Second).WithResource("arm"))
		},
		"Other 1s-2s, Charge 0s-3s, Refund 3s-4s": func(s *spans) bt.Node {
			return bt.Fallback(bt.Timeout(time.Second, bt.Finally(s.lasts("Charge", 3*time.Second), s.lasts("Refund", time.Second))), s.lasts("Other", time.Second))
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &spans{began: time.Now()}
			status, err := bt.MustCompile(root(s)).New().Run(t.Context(), time.Second)
			if got := strings.Join(s.all, ", "); got != want || status != bt.Success || err != nil {
				t.Errorf("%v, %v: %s, want %s", status, err, got, want)
			}
		})
	}
}

func TestOnlyAnAsyncNodeHoldsAResource(t *testing.T) {
	if _, err := bt.Compile(takes("grip", 1).WithResource("arm")); err == nil || !strings.Contains(err.Error(), "async_step_test.go") {
		t.Errorf("Compile gave %v", err)
	}
}

func TestAStepIDIsTheSameOnlyForAStartThatIsTakenUpAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ids []string
		tree := bt.MustCompile(bt.AsyncFunc("Charge", func(_ context.Context, c *bt.Context) error {
			ids = append(ids, c.StepID())
			return nil
		}))
		tick := func(in *bt.Instance, times int) {
			for range times {
				if _, err := in.Tick(); err != nil {
					t.Fatal(err)
				}
				synctest.Wait()
			}
		}
		first := tree.New()
		tick(first, 1)
		data, err := first.Save()
		for range 2 {
			again := tree.New()
			if err = errors.Join(err, again.Restore(data)); err != nil {
				t.Fatal(err)
			}
			data, err = again.Save() // before it has started again
			tick(again, 3)
		}
		if len(ids) != 5 || ids[0] != ids[1] || ids[0] != ids[3] || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 3 {
			t.Errorf("the IDs are %q", ids)
		}
	})
}
