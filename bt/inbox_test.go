package bt_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestInboxAppliesInOrderWithTheNewestWritePerKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Script("seen := x"))
		box := in.Inbox()
		box.Set("x", 1)
		box.Set("x", 2)
		box.Do(func(in *bt.Instance) { wantEntry(t, in, "x", 2); in.Set("called", true) })
		box.Do(nil)
		box.Set("x", 3)
		box.Set("@x", 4)
		box.Set("x", 5)
		wantEntry(t, in, "x", nil)
		wantTick(t, in, bt.Success)
		wantEntry(t, in, "called", true)
		wantEntry(t, in, "seen", 5)
	})
}

func TestInboxDoesNotGrowWithAFastSensor(t *testing.T) {
	box := newInstance(t, bt.AlwaysSuccess()).Inbox()
	if n := testing.AllocsPerRun(1, func() {
		for range 1000 {
			box.Set("x", 1)
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestWhatIsPostedDuringATickWaitsForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var in *bt.Instance
		post := bt.ConditionFunc("Post", func(*bt.Context) bool { in.Inbox().Set("x", 1); return true })
		in = newInstance(t, bt.Sequence(post, bt.ScriptCondition("x")))
		in.Set("x", 0)
		calls := 0
		var again func(*bt.Instance)
		again = func(in *bt.Instance) { calls++; in.Inbox().Do(again) }
		in.Inbox().Do(again)
		wantTick(t, in, bt.Failure)
		wantTick(t, in, bt.Success)
		wantItems(t, []int{calls}, 2)
	})
}

func TestInboxFunctionCannotTickAndItsPanicLosesNoLetter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Sleep(time.Hour).With("_onHalted", "halted := 1"))
		wantTick(t, in, bt.Running)
		in.Inbox().Do(func(in *bt.Instance) {
			_, err := in.Tick()
			wantError(t, err, "cannot tick")
			_, err = in.Run(t.Context(), time.Second)
			wantError(t, err, "cannot tick")
			panic("boom")
		})
		in.Inbox().Set("later", 1)
		wantItems(t, []int{wantFault(t, in, "in an inbox function: panic: boom").Node.UID()}, 0)
		wantEntry(t, in, "later", 1)
		wantEntry(t, in, "halted", 1)
		wantTick(t, in, bt.Running)
	})
}

func TestARefusedTickLeavesTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Sleep(time.Minute))
		wantTick(t, in, bt.Running)
		in.Inbox().Do(func(in *bt.Instance) {
			_, err := in.TickAt(time.Hour)
			wantError(t, err, "cannot tick")
		})
		wantTick(t, in, bt.Running)
	})
}

func TestSwapHaltsAndKeepsRootEntriesInboxObserversAndClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, bt.Sequence(bt.Script("n := 1"), bt.Sleep(time.Hour).With("_onHalted", "n += 1")))
		key, err := bt.NewKey[int](in.Tree(), "n")
		wantNoError(t, err)
		var ends []time.Duration
		in.Observe(func(e bt.Event) {
			if e.Kind == bt.EventTickEnd {
				ends = append(ends, e.Now)
			}
		})
		in.Set("unmentioned", 10)
		wantTick(t, in, bt.Running)
		time.Sleep(time.Second)
		in.Inbox().Set("posted", 100)
		wantError(t, in.Swap(nil), "needs a compiled Tree")
		wantNoError(t, in.Swap(bt.MustCompile(bt.Script("other := posted; n += unmentioned + posted"))))
		wantTick(t, in, bt.Success)
		n, _ := key.Get(in)
		wantItems(t, []int{n}, 112)
		wantItems(t, ends, 0, time.Second)
	})
}

func TestKeyIsCheckedOnceAndDoesNotAllocate(t *testing.T) {
	tree := bt.MustCompile(bt.Builtin("Sleep").With("msec", "{pause}"))
	_, err := bt.NewKey[int](tree, "pasue")
	wantError(t, err, `"pause"`)
	_, err = bt.NewKey[struct{ X int }](tree, "pause")
	wantError(t, err, "to its ports")
	key, err := bt.NewKey[int](tree, "pause")
	wantNoError(t, err)
	in := tree.New()
	if _, ok := key.Get(in); ok {
		t.Error("an unset entry is reported as set")
	}
	if n := testing.AllocsPerRun(999, func() { v, _ := key.Get(in); key.Set(in, v+1) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
	wantEntry(t, in, "pause", 1000)
}
