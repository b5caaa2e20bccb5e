package live_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const period = 100 * time.Millisecond

func watch(t *testing.T, root bt.Node) (*bt.Instance, *live.Tap) {
	in := bt.MustCompile(root).New()
	tap := live.Attach(in, nil)
	t.Cleanup(tap.Close)
	return in, tap
}

// run returns once Run has had time for a tick. Stop waits for its end.
func run(t *testing.T, in *bt.Instance) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = in.Run(ctx, period)
	}()
	synctest.Wait()
	return func() { cancel(); <-done }
}

func sleep(msec int) bt.Node { return bt.Builtin("Sleep").With("msec", msec) }

func expectActivity(t *testing.T, tap *live.Tap, state live.State, ago time.Duration, words string) live.Activity {
	t.Helper()
	a := tap.Activity()
	if a.State != state || state != "" && time.Since(a.Since) != ago || !strings.Contains(a.Words, words) {
		t.Errorf("got %+v, %v ago; want %q, %v ago, %q", a, time.Since(a.Since), state, ago, words)
	}
	return a
}

func TestARunWaitsAndIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.Sequence(sleep(3_600_000)))
		var last atomic.Pointer[live.Update]
		tap.Subscribe(func(u live.Update) { last.Store(&u) })
		stop := run(t, in)
		expectActivity(t, tap, "", 0, "")
		time.Sleep(time.Minute)
		if a := expectActivity(t, tap, live.Waiting, time.Minute, "until {until}"); time.Until(a.Until) != 59*time.Minute {
			t.Errorf("it waits until %v", a.Until)
		}
		stop()
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Stopped, time.Minute, "Run returned at {since}. The tree was halted.")
		if halt := last.Load(); halt.Halt == nil || halt.Halt.Number != 2 || len(halt.Halt.Events) != 2 {
			t.Errorf("the last update is %+v", halt)
		}
		tick(in)
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Silent, time.Minute, "not known")
		must(t, in.Halt())
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Stopped, time.Minute, "The tree was halted at")
	})
}

func TestARootThatHasFinishedOrFaulted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.ScriptCondition("n > 0"))
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Silent, time.Minute, "no tick since the monitor was attached")
		tick(in)
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Stopped, time.Minute, "A fault")
		in.Set("n", 0)
		run(t, in)
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Stopped, time.Minute, "Run returned at {since}. The root finished with FAILURE.")
	})
}

func TestASlowLoopHasNotStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.AlwaysSuccess())
		for range 3 {
			<-tick(in)
			time.Sleep(2 * time.Second)
			expectActivity(t, tap, "", 0, "")
		}
		run(t, in)
		time.Sleep(2 * time.Second)
		expectActivity(t, tap, live.Stopped, 2*time.Second, "Run returned")
	})
}

func TestAnAgentOfACrowdWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, sleep(90_000))
		town := crowd.New(crowd.WithWorkers(1))
		must(t, town.Add(in))
		must(t, town.TickAt(0))
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Waiting, time.Minute, "for 1m30s of its own clock")
		must(t, tap.SetHook(live.Hook{UID: 1, Enabled: true, Result: spec.Failure}))
		must(t, town.TickAt(time.Second))
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Stopped, time.Minute, "FAILURE")
	})
}

func TestAnAgentThatSleptBeforeItWasWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, town := bt.MustCompile(sleep(90_000)).New(), crowd.New(crowd.WithWorkers(1))
		must(t, town.Add(in))
		must(t, town.TickAt(0))
		tap := live.Attach(in, nil)
		defer tap.Close()
		must(t, town.TickAt(time.Second))
		time.Sleep(time.Minute)
		expectActivity(t, tap, live.Waiting, time.Minute, "for 1m29s of its own clock")
	})
}

func TestWhereAnInstanceIsHung(t *testing.T) {
	block := func() { time.Sleep(time.Minute) }
	leaf := func(f func()) bt.Node {
		return bt.ConditionFunc("Leaf", func(*bt.Context) bool { f(); return true })
	}
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.Sequence(bt.AlwaysSuccess(), leaf(block)))
		stop := run(t, in)
		time.Sleep(12 * time.Second)
		if a := expectActivity(t, tap, live.Hung, 12*time.Second, "busy since"); a.Node != 3 {
			t.Errorf("under Run it is hung in %d", a.Node)
		}
		stop()

		done := tick(in)
		expectActivity(t, tap, "", 0, "")
		time.Sleep(12 * time.Second)
		if a := tap.Activity(); a.State != live.Hung || a.Node != 3 {
			t.Errorf("in Tick it is %+v", a)
		}
		<-done
	})
	for name, hang := range map[string]func(*bt.Instance){
		"an observer": func(in *bt.Instance) {
			in.Observe(func(e bt.Event) {
				if e.Kind == bt.EventStart {
					block()
				}
			})
		},
		"the inbox": func(in *bt.Instance) { in.Inbox().Do(func(*bt.Instance) { block() }) },
	} {
		synctest.Test(t, func(t *testing.T) {
			in, tap := watch(t, leaf(func() {}))
			hang(in)
			defer run(t, in)()
			time.Sleep(12 * time.Second)
			if a := expectActivity(t, tap, live.Hung, 12*time.Second, "not known where"); a.Node != 0 {
				t.Errorf("a hang in %s is blamed on node %d", name, a.Node)
			}
		})
	}
}

func TestEntriesAndHooksWakeASleepingInstance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.ReactiveSequence(bt.ScriptCondition("n < 10"), sleep(3_600_000)))
		in.Set("n", 0)
		defer run(t, in)()
		time.Sleep(time.Minute)
		must(t, tap.Set("{n}", 5))
		if synctest.Wait(); fmt.Sprint(tap.Entries()["n"]) != "5" {
			t.Errorf("the entries are %v", tap.Entries())
		}
		time.Sleep(time.Minute)
		must(t, tap.SetHook(live.Hook{UID: 2, Break: true, Enabled: true}))
		if synctest.Wait(); tap.Held() == nil {
			t.Error("the breakpoint was not reached")
		}
		time.Sleep(time.Minute)
		if a := tap.Activity(); a.State != live.Waiting || time.Since(a.Since) < 50*time.Second {
			t.Errorf("once the hook has lapsed it is %+v", a)
		}
	})
}

func TestAtABreakpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.Builtin("KeepRunningUntilFailure").Children(bt.Sequence(bt.Script("n += 1"))))
		in.Set("n", 0)
		expect := func(want string) {
			t.Helper()
			time.Sleep(3 * time.Second)
			tap.Heartbeat()
			at, _ := tap.Breakpoint()
			if got := fmt.Sprint(at.UID, at.After, tap.Held()); got != want || tap.Activity().State != "" {
				t.Errorf("got %s and %+v, want %s", got, tap.Activity(), want)
			}
		}
		must(t, tap.SetHook(live.Hook{UID: 3, Break: true, Enabled: true}))
		stop := run(t, in)
		must(t, tap.Set("n", 10))
		expect("3 false map[n:10]")
		must(t, tap.Step(spec.Idle))
		expect("3 false map[n:11]")
		must(t, tap.SetHook(live.Hook{UID: 3, Break: true}))
		must(t, tap.Step(spec.Idle))
		expect("1 true map[n:13]")
		must(t, tap.Step(spec.Idle))
		expect("1 true map[n:14]")
		began := time.Now()
		if stop(); time.Since(began) > 0 {
			t.Error("the breakpoint held up the end of Run")
		}
	})
}

func TestEntriesWhoseFieldsAScriptReads(t *testing.T) {
	type limits struct {
		Max int `json:"top,omitempty"`
	}
	synctest.Test(t, func(t *testing.T) {
		in, tap := watch(t, bt.ReactiveSequence(bt.Script("over := n > limits.Max"), sleep(3_600_000)))
		in.Set("n", 0)
		in.Set("limits", limits{})
		defer run(t, in)()
		must(t, tap.Set("n", 5))
		must(t, tap.Set("limits", map[string]any{"top": 9}))
		if err := tap.Set("limits", map[string]any{"tip": 1}); err == nil {
			t.Error("an unknown field was taken")
		}
		if synctest.Wait(); fmt.Sprint(tap.Entries()) != "map[limits:map[top:9] n:5 over:0]" {
			t.Errorf("the entries are %v", tap.Entries())
		}
	})
}

func TestEditsDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, tap := counter(t)
		in.Set("pause", time.Second)
		for i := range 1000 {
			must(t, tap.Set("n", i))
		}
		must(t, tap.Set("pause", "long"))
		taken := 0
		for taken < 1000 && tap.Set(fmt.Sprint("key", taken), 1) == nil {
			taken++
		}
		if waiting := tap.Edits().Waiting; taken != 98 || len(waiting) != 100 {
			t.Errorf("%d more were taken, and %d wait", taken, len(waiting))
		}
		tick(in)
		if edits, entries := tap.Edits(), tap.Entries(); edits.Waiting != nil || !strings.Contains(edits.Refused, "not a duration") ||
			fmt.Sprint(entries["n"], entries["pause"]) != "10001s" {
			t.Errorf("got %+v and %v", edits, entries)
		}
	})
}
