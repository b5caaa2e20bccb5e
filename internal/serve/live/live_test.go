package live_test

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// counter has a Sequence (1), a Script that counts in n (2), and an AlwaysSuccess (3).
func counter(t *testing.T) (*bt.Instance, *live.Tap) {
	in := bt.MustCompile(bt.Sequence(bt.Script("n += 1"), bt.AlwaysSuccess())).New()
	in.Set("n", 0)
	in.Set("label", "dock")
	tap := live.Attach(in, nil)
	t.Cleanup(tap.Close)
	return in, tap
}

// tick returns when the tick has ended or waits.
func tick(in *bt.Instance) <-chan bt.Status {
	result := make(chan bt.Status, 1)
	go func() {
		s, _ := in.Tick()
		result <- s
	}()
	synctest.Wait()
	return result
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLateSubscriberGetsEveryEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := counter(t)
		tick(in)
		var got []live.Update
		stop := tap.Subscribe(func(u live.Update) { got = append(got, u) })
		must(t, tap.Set("n", 10))
		tick(in)
		tick(in)
		stop()
		tick(in)
		if len(got) != 3 || len(got[0].Header.Nodes) != 3 {
			t.Fatalf("got %+v, want a header and two ticks", got)
		}
		if first, second := got[1].Tick, got[2].Tick; first.Number != 2 || len(first.Set) != 2 || len(second.Set) != 1 {
			t.Errorf("got %+v and %+v", first, second)
		}
		if n := record.Plain(tap.Entries()["n"]); n != 13 && n != 13.0 {
			t.Errorf("n is %v, want 13", n)
		}
	})
}

func TestSetReachesASubtreeAndRefusesWhatAPortCannotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := bt.MustCompile(bt.SubTree("Arm").Named("arm").With("limit", 5), bt.WithSubtree("Arm",
			bt.Sequence(bt.ScriptCondition("limit < 10"), bt.Builtin("Sleep").With("msec", "{limit}")))).New()
		tap := live.Attach(in, nil)
		defer tap.Close()
		if err := tap.Set("arm/limit", "fast"); err == nil {
			t.Error("a word was taken for a number of milliseconds")
		}
		must(t, tap.Set("arm/limit", 50))
		if status := <-tick(in); status != bt.Failure {
			t.Errorf("got %v with %v", status, tap.Entries())
		}
	})
}

func TestStuckSubscriberLosesTicksAndDelaysNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := counter(t)
		gate, seen, entries := make(chan struct{}), 0, map[string]any{}
		var lost int
		tap.Subscribe(func(u live.Update) {
			if <-gate; u.Tick != nil {
				seen, lost = seen+1, lost+u.Tick.Lost
				maps.Copy(entries, u.Tick.Set)
			}
		})
		const ticks = 110_000
		tick(in) // which the subscriber is then stuck with
		for range ticks - 1 {
			_, err := in.Tick()
			must(t, err)
		}
		close(gate)
		synctest.Wait()
		if lost == 0 || seen+lost != ticks || !maps.Equal(entries, tap.Entries()) {
			t.Errorf("saw %d ticks, lost %d, and has %v", seen, lost, entries)
		}
	})
}

func TestSwapGivesAHeaderAndDropsHooks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := counter(t)
		var got []live.Update
		tap.Subscribe(func(u live.Update) { got = append(got, u) })
		must(t, tap.SetHook(live.Hook{UID: 1, Enabled: true, Result: spec.Success}))
		tick(in)
		in.Inbox().Do(func(in *bt.Instance) { must(t, in.Swap(bt.MustCompile(bt.AlwaysFailure()))) })
		if s := <-tick(in); s != bt.Failure {
			t.Errorf("the new tree gave %v", s)
		}
		if len(got) != 4 || len(got[2].Header.Nodes) != 1 || got[3].Tick.Number != 1 || got[3].Tick.Set["label"] != "dock" {
			t.Errorf("got %+v", got)
		}
		if err := tap.SetHook(live.Hook{UID: 2}); !errors.Is(err, live.ErrNoNode) {
			t.Errorf("a hook on a node of the old tree gave %v", err)
		}
	})
}

func TestWaysOutOfABreakpoint(t *testing.T) {
	for _, c := range []struct {
		name  string
		leave func(*live.Tap) error
		want  bt.Status
		took  time.Duration
		hooks int
	}{
		{"resume", func(tap *live.Tap) error { return tap.Resume(spec.Idle) }, bt.Success, 0, 1},
		{"resume with a result", func(tap *live.Tap) error { return tap.Resume(spec.Failure) }, bt.Failure, 0, 1},
		{"unlock once", func(tap *live.Tap) error { return tap.Unlock(3, false, spec.Failure, true) }, bt.Failure, 0, 0},
		{"remove", func(tap *live.Tap) error { return tap.RemoveHook(3, false) }, bt.Success, 0, 0},
		{"remove the clients' hooks", func(tap *live.Tap) error { tap.RemoveRemote(); return nil }, bt.Success, live.Patience, 1},
		{"disable the clients' hooks", func(tap *live.Tap) error { tap.EnableRemote(false); return nil }, bt.Success, live.Patience, 1},
		{"close", func(tap *live.Tap) error { tap.Close(); return nil }, bt.Success, 0, 1},
		{"silence", func(*live.Tap) error { return nil }, bt.Success, live.Patience, 1},
		{"disable one", func(tap *live.Tap) error { return tap.SetHook(live.Hook{UID: 3, Break: true}) }, bt.Success, live.Patience, 1},
		{"stop breaking", func(tap *live.Tap) error {
			return tap.SetHook(live.Hook{UID: 3, Enabled: true, Result: spec.Failure})
		}, bt.Failure, 0, 1},
		{"heartbeats, then silence", func(tap *live.Tap) error {
			for range 10 {
				time.Sleep(4 * time.Second)
				tap.Heartbeat()
			}
			return nil
		}, bt.Success, 40*time.Second + live.Patience, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				in, tap := counter(t)
				must(t, tap.SetHook(live.Hook{UID: 3, Break: true, Enabled: true, Result: spec.Failure}))
				began, result := time.Now(), tick(in)
				if uid, _ := tap.Paused(); uid != 3 || !slices.Equal(tap.Progress(), []live.Step{{UID: 2, Status: spec.Success}}) || tap.Entries()["n"] == 0 {
					t.Fatalf("paused at %d after %v with %v", uid, tap.Progress(), tap.Entries())
				}
				must(t, c.leave(tap))
				if s := <-result; s != c.want || time.Since(began) != c.took || len(tap.Hooks()) != c.hooks {
					t.Errorf("%v after %v, leaving %v", s, time.Since(began), tap.Hooks())
				}
				if err := tap.Resume(spec.Idle); !errors.Is(err, live.ErrNotPaused) {
					t.Errorf("a second Resume gave %v", err)
				}
			})
		})
	}
}

func TestForcedResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := counter(t)
		expect := func(when string, want bt.Status, count int) {
			t.Helper()
			s := <-tick(in)
			if n, _ := in.Get("n"); s != want || n != count && n != float64(count) {
				t.Errorf("%s: %v with n = %v, want %v with %d", when, s, n, want, count)
			}
		}
		must(t, tap.SetHook(live.Hook{UID: 2, Enabled: true, Once: true, Result: spec.Failure}))
		expect("before", bt.Failure, 0)
		expect("once only", bt.Success, 1)
		must(t, tap.SetHook(live.Hook{UID: 2, After: true, Enabled: true, Result: spec.Failure}))
		expect("after", bt.Failure, 2)
		time.Sleep(live.Patience)
		expect("no heartbeat", bt.Success, 3)
		tap.Heartbeat()
		expect("heartbeat again", bt.Success, 4)
		if hooks := tap.Hooks(); len(hooks) != 1 || hooks[0].Enabled || !hooks[0].Lapsed {
			t.Errorf("the hook has not lapsed: %+v", hooks)
		}
		must(t, tap.SetHook(live.Hook{UID: 2, After: true, Enabled: true, Break: true}))
		must(t, tap.Unlock(2, true, spec.Failure, false))
		expect("unlocked early", bt.Failure, 5)
		tap.Close()
		expect("closed", bt.Success, 6)
	})
}

func TestClosedTapLeavesNoCost(t *testing.T) {
	in := bt.MustCompile(bt.Sequence(bt.AlwaysSuccess())).New()
	tap := live.Attach(in, nil)
	must(t, tap.SetHook(live.Hook{UID: 2, Enabled: true}))
	tap.Close()
	if allocs := testing.AllocsPerRun(10, func() { _, _ = in.Tick() }); allocs != 0 {
		t.Errorf("a tick allocates %v times", allocs)
	}
}
