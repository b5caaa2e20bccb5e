package durabletest

import (
	"time"

	"github.com/ticktree/ticktree/bt"
)

var tests = []struct {
	name string
	run  func(*world)
}{
	{"StepsPassValuesOn", func(w *world) {
		w.up(bt.Sequence(w.step("A"), bt.Script("n += 1"), w.step("B")), bt.WithAgent("clerk"))
		w.Start(run, map[string]any{"n": 1, "note": "rush"})
		a := w.launched("A", 1)
		if a.succeed(10); a.agent != "clerk" {
			w.Errorf("the step's agent is %v", a.agent)
		}
		w.launched("B", 11).succeed(12)
		w.ends(bt.Success, "n=12", "note=rush")
	}},
	{"AFailureBelongsToTheTree", func(w *world) {
		w.begin(bt.Fallback(w.step("A"), w.step("B")), 1)
		w.launched("A", 1).fail("no stock")
		w.launched("B", 1).fail("no substitute")
		w.says(w.ends(bt.Failure).Reason, "no substitute")
	}},
	{"EachStartHasItsOwnStepID", func(w *world) {
		w.begin(bt.RetryUntilSuccessful(2, w.step("A")), 1)
		first := w.launched("A", 1)
		first.fail("busy")
		second := w.launched("A", 1)
		second.succeed(2)
		w.ends(bt.Success)
		w.Start("another", map[string]any{"n": 1})
		other := w.launched("A", 1)
		other.succeed(2)
		if w.Result("another"); first.id == second.id || other.id == first.id || other.id == second.id {
			w.Errorf("the StepIDs are %q, %q and %q", first.id, second.id, other.id)
		}
	}},
	{"APanicInAStepIsAFault", func(w *world) {
		w.begin(bt.Fallback(w.step("A"), w.step("B")), 1)
		w.launched("A", 1).answer <- func() (int, error) { panic("out of range") }
		w.says(w.endsAnyhow(bt.Failure).Err, "out of range")
	}},
	{"AStepThatWasCutOffRunsAgainAsItWas", func(w *world) {
		w.begin(bt.Sequence(w.step("A"), w.step("B"), w.step("C")), 1)
		w.launched("A", 1).succeed(2)
		b := w.launched("B", 2)
		w.Set(run, "n", 99)
		w.restart()
		w.relaunched(b).succeed(3)
		w.launched("C", 3).succeed(4)
		w.ends(bt.Success, "n=4")
	}},
	{"OfTwoStepsOnlyTheUnfinishedOneRunsAgain", func(w *world) {
		w.begin(bt.Parallel(bt.Sequence(w.step("A").With("to", "{a}"), event("go")), w.step("B")), 1)
		a, b := w.next(), w.next()
		if a.path != "A" {
			a, b = b, a
		}
		a.succeed(5)
		w.waitsAt("go", "B")
		w.restart()
		w.relaunched(b).succeed(6)
		w.Send(run, "go", nil)
		w.ends(bt.Success, "a=5", "n=6")
	}},
	{"ARunThatHasEndedGivesItsResult", func(w *world) {
		w.begin(w.step("A"), 1)
		w.launched("A", 1).succeed(2)
		w.ends(bt.Success, "n=2")
		w.restart()
		w.Start(run, map[string]any{"n": 7})
		w.ends(bt.Success, "n=2")
	}},
	{"ATimerCountsTheTimeThatTheProcessWasDown", func(w *world) {
		const wait = 2 * time.Second
		w.begin(bt.Sequence(bt.Sleep(wait).Named("nap"), w.step("A")), 1)
		w.waitsAt("nap")
		w.Down()
		time.Sleep(wait)
		w.Up(w.tree)
		up := time.Now()
		if w.launched("A", 1).succeed(2); time.Since(up) > wait*3/4 {
			w.Errorf("it slept for another %v", time.Since(up))
		}
		w.ends(bt.Success)
	}},
	{"ATimerDoesNotEndEarly", func(w *world) {
		const wait = 300 * time.Millisecond
		w.begin(bt.Sequence(w.step("A"), bt.Sleep(wait), w.step("B")), 1)
		a := w.launched("A", 1)
		began := time.Now()
		a.succeed(2)
		w.Set(run, "other", 1)
		if w.launched("B", 2).succeed(3); time.Since(began) < wait {
			w.Errorf("it slept for only %v", time.Since(began))
		}
		w.ends(bt.Success)
	}},
	{"ATimeoutHaltsItsStep", func(w *world) {
		w.begin(bt.Timeout(time.Second, w.step("A")), 1)
		w.halted(w.launched("A", 1))
		w.says(w.ends(bt.Failure, "n=1").Reason, "timed out")
	}},
	{"AValueWakesTheTree", func(w *world) {
		w.begin(bt.ReactiveFallback(bt.ScriptCondition("n == 2"), w.step("A")), 1)
		a := w.launched("A", 1)
		w.Set(run, "n", 2)
		w.halted(a)
		w.ends(bt.Success, "n=2")
	}},
	{"EventsWaitInOrderWhileTheProcessIsDown", func(w *world) {
		w.begin(bt.Sequence(event("word").With("payload", "{first}"), event("word").With("payload", "{second}")), 1)
		w.waitsAt("word")
		w.Down()
		w.Set(run, "n", 2)
		w.Send(run, "word", "one")
		w.Send(run, "word", "two")
		w.Up(w.tree)
		w.ends(bt.Success, "first=one", "second=two", "n=2")
	}},
	{"AnEventThatCameInTimeBeatsATimeoutThatPassedLater", func(w *world) {
		const limit = 2 * time.Second
		w.begin(bt.Timeout(limit, event("approval")), 1)
		w.waitsAt("approval")
		w.Down()
		w.Send(run, "approval", nil)
		time.Sleep(limit)
		w.Up(w.tree)
		w.ends(bt.Success)
	}},
	{"ACancelledRunEndsWithItsCleanups", func(w *world) {
		w.begin(bt.Finally(bt.Sequence(w.step("A"), w.step("B")), w.step("Undo")), 1)
		w.launched("A", 1).succeed(2)
		b := w.launched("B", 2)
		w.Cancel(run)
		w.halted(b)
		undo := w.launched("Undo", 2)
		w.restart()
		w.relaunched(undo).succeed(0)
		if result := w.endsAnyhow(bt.Idle, "n=0"); !result.Cancelled {
			w.Errorf("it was not cancelled, and has the error %v", result.Err)
		}
	}},
	{"ARunIsCancelledWhileTheProcessIsDown", func(w *world) {
		w.begin(bt.Finally(event("never"), w.step("Undo")), 1)
		w.waitsAt("never")
		w.Down()
		w.Cancel(run)
		w.Up(w.tree)
		w.launched("Undo", 1).fail("the bank is closed")
		w.says(w.endsAnyhow(bt.Idle).Err, "the bank is closed")
	}},
	{"ACleanupOutlastsTheRoot", func(w *world) {
		w.begin(bt.Timeout(100*time.Millisecond, bt.Finally(event("never"), w.step("Undo"))), 1)
		w.launched("Undo", 1).succeed(0)
		w.ends(bt.Failure, "n=0")
	}},
	{"ARunGoesOnUnderALaterEdition", func(w *world) {
		a, b := w.step("A"), w.step("B")
		w.begin(bt.Sequence(a, event("go"), b), 1)
		w.launched("A", 1).succeed(2)
		w.waitsAt("go")
		w.Down()
		w.up(bt.Sequence(a, event("go"), w.step("New"), b))
		w.Send(run, "go", nil)
		w.launched("New", 2).succeed(3)
		w.launched("B", 3).succeed(4)
		w.ends(bt.Success, "n=4")
	}},
}
