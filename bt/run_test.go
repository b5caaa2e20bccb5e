package bt_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// runFor runs until the root ends or the limit has passed, and returns when the ticks began, in milliseconds.
func runFor(t *testing.T, in *bt.Instance, limit, period time.Duration, opts ...bt.RunOption) (ticks []int64) {
	t.Helper()
	began := time.Now()
	defer in.Observe(func(e bt.Event) {
		if e.Kind == bt.EventTickBegin {
			ticks = append(ticks, time.Since(began).Milliseconds())
		}
	})()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	if _, err := in.Run(ctx, period, opts...); !errors.Is(err, context.DeadlineExceeded) {
		wantNoError(t, err)
	}
	wantNoError(t, in.Wait(t.Context()))
	return ticks
}

var runsForever = bt.Builtin("KeepRunningUntilFailure").Children(bt.ConditionFunc("Awake", func(*bt.Context) bool { return true }))

// slowCondition blocks its tick for each length in turn, and then not at all.
func slowCondition(id string, lengths ...time.Duration) bt.Node {
	return bt.ConditionFunc(id, func(*bt.Context) bool {
		if len(lengths) > 0 {
			time.Sleep(lengths[0])
			lengths = lengths[1:]
		}
		return true
	})
}

func TestRunTicksEachPeriodAndWakesEarlyWhenThereIsCause(t *testing.T) {
	const pause = 130 * time.Millisecond
	timed := func(id string, child bt.Node) bt.Node { return bt.Builtin(id).With("msec", 130).Children(child) }
	// It succeeds once and then fails, so that the decorator around it has a change to sit out.
	once := bt.ScriptCondition("first").With("_post", "first := false")
	steady := func(id string) bt.Node { return bt.ReactiveSequence(timed(id, once), runsForever) }
	for name, c := range map[string]struct {
		root bt.Node
		want []int64
	}{
		"period":   {runsForever, []int64{0, 100, 200}},
		"Sleep":    {bt.Sleep(pause), []int64{0, 130}},
		"Timeout":  {bt.Timeout(pause, runsForever), []int64{0, 100, 130}},
		"Delay":    {bt.Builtin("Delay").With("delay_msec", 130).Children(bt.AlwaysSuccess()), []int64{0, 130}},
		"nearest":  {bt.Parallel(bt.Sleep(pause), bt.Sleep(20*time.Millisecond)), []int64{0, 20, 130}},
		"Debounce": {steady("Debounce"), []int64{0, 100, 200, 230}},
		"Hold":     {steady("Hold"), []int64{0, 100, 130}},
		"Cooldown": {bt.ReactiveSequence(bt.ForceSuccess(timed("Cooldown", once)), runsForever), []int64{0, 100, 130, 200}},
		"yield":    {bt.Repeat(3, bt.AlwaysSuccess()), []int64{0, 0, 0}},
		"Async": {
			bt.AsyncFunc("Job", func(context.Context, *bt.Context) error { time.Sleep(pause); return nil }),
			[]int64{0, 130},
		},
		"Async after a slow tick": {
			bt.Sequence(slowCondition("Think", 40*time.Millisecond), bt.AsyncFunc("Job", func(context.Context, *bt.Context) error { return nil })),
			[]int64{0, 40},
		},
		"Async that yields": {bt.AsyncFunc("Job", func(ctx context.Context, c *bt.Context) error {
			time.Sleep(pause)
			c.Yield()
			<-ctx.Done()
			return nil
		}), []int64{0, 130}},
	} {
		runInBubble(t, name, func(t *testing.T) {
			in := newInstance(t, c.root)
			in.Set("first", true)
			wantItems(t, runFor(t, in, 250*time.Millisecond, 100*time.Millisecond), c.want...)
		})
	}
}

func TestRunWakesForTheInbox(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, runsForever)
		time.AfterFunc(30*time.Millisecond, func() { in.Inbox().Set("x", 1) })
		time.AfterFunc(150*time.Millisecond, func() {
			in.Inbox().Do(func(in *bt.Instance) { wantNoError(t, in.Swap(bt.MustCompile(bt.Sleep(5*time.Millisecond)))) })
		})
		wantItems(t, runFor(t, in, time.Hour, 100*time.Millisecond), 0, 30, 100, 150, 155)
	})
}

func TestRunEndsWithTheRootAFaultOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := newInstance(t, runsForever).Run(t.Context(), 0)
		wantError(t, err, "period above zero")
		failed, err := newInstance(t, bt.Timeout(time.Minute, runsForever)).Run(t.Context(), time.Second)
		wantNoError(t, err)
		faulted, err := newInstance(t, bt.Script("x := unset")).Run(t.Context(), time.Second)
		wantError(t, err, "unset")

		type key struct{}
		ctx, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, "trace"))
		var seen any
		in := newInstance(t, bt.AsyncFunc("Job", func(ctx context.Context, _ *bt.Context) error {
			seen = ctx.Value(key{})
			cancel()
			<-ctx.Done()
			return nil
		}).With("_onHalted", "halted := 1"))
		cancelled, err := in.Run(ctx, time.Hour)
		wantError(t, err, "context canceled")
		wantNoError(t, in.Wait(t.Context()))
		wantEntry(t, in, "halted", 1)
		wantItems(t, []any{failed, faulted, cancelled, seen}, any(bt.Failure), any(bt.Failure), any(bt.Idle), "trace")
	})
}

// In a bubble, time passes only while Run sleeps, so these would never end if it spun.
func TestEndlessTreeGetsAShareOfTheTime(t *testing.T) {
	refused := bt.AsyncFunc("Connect", func(context.Context, *bt.Context) error { return errors.New("refused") })
	slow := bt.ConditionFunc("Slow", func(*bt.Context) bool { time.Sleep(time.Millisecond); return false })
	for name, c := range map[string]struct {
		child bt.Node
		ticks int
	}{
		"quick yields": {bt.AlwaysFailure(), 3000},
		"slow yields":  {slow, 75},
		"quick starts": {refused, 3000},
		"slow starts":  {bt.Fallback(slow, refused), 75},
	} {
		runInBubble(t, name, func(t *testing.T) {
			in := newInstance(t, bt.RetryUntilSuccessful(-1, c.child))
			wantItems(t, []int{len(runFor(t, in, 290*time.Millisecond, time.Second))}, c.ticks)

			time.AfterFunc(50*time.Millisecond, func() {
				in.Inbox().Do(func(in *bt.Instance) { wantNoError(t, in.Swap(bt.MustCompile(bt.AlwaysSuccess()))) })
			})
			ticks := runFor(t, in, time.Second, time.Second)
			wantItems(t, ticks[len(ticks)-1:], 50) // the inbox does not wait for the pause to end
		})
	}
}

func TestOverrunIsReportedAndNotMadeUpFor(t *testing.T) {
	const text = "a tick took 350ms, longer than the period of 100ms"
	for want, options := range map[string][]bt.Option{
		text: nil,
		text + "; Plan::3 took 300ms; Look::2 took 50ms": {bt.WithTiming()},
	} {
		synctest.Test(t, func(t *testing.T) {
			look, plan := slowCondition("Look", 0, 50*time.Millisecond), slowCondition("Plan", 100*time.Millisecond, 300*time.Millisecond)
			in := newInstance(t, bt.ReactiveSequence(look, plan, runsForever), options...)
			var heard []string
			in.Observe(func(e bt.Event) {
				if e.Kind == bt.EventOverrun && e.Took == 350*time.Millisecond {
					heard = append(heard, e.Err.Error())
				}
			})
			report := bt.OnOverrun(func(o *bt.Overrun) { heard = append(heard, o.Error()) })
			wantItems(t, runFor(t, in, 750*time.Millisecond, 100*time.Millisecond, report), 0, 100, 500, 600, 700)
			wantItems(t, heard, want, want)
		})
	}
}

func TestAnAsyncNodeThatKeepsYieldingGetsAShareOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := bt.ConditionFunc("Slow", func(*bt.Context) bool { time.Sleep(time.Millisecond); return true })
		in := newInstance(t, bt.ReactiveSequence(slow, bt.AsyncFunc("Report", func(ctx context.Context, c *bt.Context) error {
			for ctx.Err() == nil {
				c.Yield()
				time.Sleep(300 * time.Microsecond)
			}
			return nil
		})))
		if ticks := len(runFor(t, in, time.Second, time.Hour)); ticks < 240 || ticks > 260 {
			t.Errorf("%d ticks of a millisecond in a second, want about a quarter of the time", ticks)
		}
		wantNoError(t, in.Wait(t.Context()))
	})
}

func TestAPanicInOnOverrunIsAFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Sleep(time.Hour).With("_onHalted", "halted := 1"))
		in.Inbox().Do(func(*bt.Instance) { time.Sleep(time.Second) })
		_, err := in.Run(t.Context(), time.Millisecond, bt.OnOverrun(func(*bt.Overrun) { panic("boom") }))
		wantError(t, err, "in OnOverrun: panic: boom")
		wantEntry(t, in, "halted", 1)
	})
}
