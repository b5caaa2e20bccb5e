package bt_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestInboxAppliesInOrderWithTheNewestWritePerKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := rtNew(t, bt.Script("seen := x"))
		box := in.Inbox()
		box.Set("x", 1)
		box.Set("x", 2)
		box.Do(func(in *bt.Instance) { rtEntry(t, in, "x", 2); in.Set("called", true) })
		box.Do(nil)
		box.Set("x", 3)
		box.Set("@x", 4)
		box.Set("x", 5)
		rtEntry(t, in, "x", nil)
		rtTick(t, in, bt.Success)
		rtEntry(t, in, "called", true)
		rtEntry(t, in, "seen", 5)
	})
}

func TestInboxDoesNotGrowWithAFastSensor(t *testing.T) {
	box := rtNew(t, bt.AlwaysSuccess()).Inbox()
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
		in = rtNew(t, bt.Sequence(post, bt.ScriptCondition("x")))
		in.Set("x", 0)
		calls := 0
		var again func(*bt.Instance)
		again = func(in *bt.Instance) { calls++; in.Inbox().Do(again) }
		in.Inbox().Do(again)
		rtTick(t, in, bt.Failure)
		rtTick(t, in, bt.Success)
		rtSame(t, []int{calls}, 2)
	})
}

func TestInboxFunctionCannotTickAndItsPanicLosesNoLetter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := rtNew(t, bt.Sleep(time.Hour).With("_onHalted", "halted := 1"))
		rtTick(t, in, bt.Running)
		in.Inbox().Do(func(in *bt.Instance) {
			_, err := in.Tick()
			rtError(t, err, "cannot tick")
			_, err = in.Run(t.Context(), time.Second)
			rtError(t, err, "cannot tick")
			panic("boom")
		})
		in.Inbox().Set("later", 1)
		rtSame(t, []int{rtFault(t, in, "in an inbox function: panic: boom").Node.UID()}, 0)
		rtEntry(t, in, "later", 1)
		rtEntry(t, in, "halted", 1)
		rtTick(t, in, bt.Running)
	})
}

func TestSwapHaltsAndKeepsRootEntriesInboxObserversAndClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := rtNew(t, bt.Sequence(bt.Script("n := 1"), bt.Sleep(time.Hour).With("_onHalted", "n += 1")))
		key, err := bt.NewKey[int](in.Tree(), "n")
		rtOK(t, err)
		var ends []time.Duration
		in.Observe(func(e bt.Event) {
			if e.Kind == bt.EventTickEnd {
				ends = append(ends, e.Now)
			}
		})
		in.Set("unmentioned", 10)
		rtTick(t, in, bt.Running)
		time.Sleep(time.Second)
		in.Inbox().Set("posted", 100)
		rtError(t, in.Swap(nil), "needs a compiled Tree")
		rtOK(t, in.Swap(bt.MustCompile(bt.Script("other := posted; n += unmentioned + posted"))))
		rtTick(t, in, bt.Success)
		n, _ := key.Get(in)
		rtSame(t, []int{n}, 112)
		rtSame(t, ends, 0, time.Second)
	})
}

func TestKeyIsCheckedOnceAndDoesNotAllocate(t *testing.T) {
	tree := bt.MustCompile(bt.Builtin("Sleep").With("msec", "{pause}"))
	_, err := bt.NewKey[int](tree, "pasue")
	rtError(t, err, `"pause"`)
	_, err = bt.NewKey[struct{ X int }](tree, "pause")
	rtError(t, err, "to its ports")
	key, err := bt.NewKey[int](tree, "pause")
	rtOK(t, err)
	in := tree.New()
	if _, ok := key.Get(in); ok {
		t.Error("an unset entry is reported as set")
	}
	if n := testing.AllocsPerRun(999, func() { v, _ := key.Get(in); key.Set(in, v+1) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
	rtEntry(t, in, "pause", 1000)
}
