package bt_test

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
)

// The expected ticks are those of BehaviorTree.CPP 4.10.

func TestAChildChangesItsOwnAttemptsAtOnceAndItsCyclesNextTick(t *testing.T) {
	retry := func(script string) bt.Node {
		return bt.Builtin("RetryUntilSuccessful").With("num_attempts", "{n}").Children(choreNamed("try").With("_onFailure", script))
	}
	newStory(t, retry("n := 0")).with("n", 3).at(0, "start try, RUNNING").with("try", bt.Failure).at(1, "FAILURE")
	newStory(t, retry("n := 2")).with("n", 1).with("try", bt.Failure).at(0, "start try, RUNNING").at(1, "start try, FAILURE")

	repeat := bt.Builtin("Repeat").With("num_cycles", "{n}").Children(bt.Script("n := 0"))
	newStory(t, repeat).with("n", 3).at(0, "RUNNING").at(1, "SUCCESS")
}

func TestAnUnsetFlagHasItsDefault(t *testing.T) {
	newStory(t, bt.Builtin("RunOnce").With("then_skip", "{unset}").Children(bt.AlwaysSuccess())).at(0, "SUCCESS").at(1, "SKIPPED")

	tryCatch := bt.Builtin("TryCatch").With("catch_on_halt", "{unset}").Children(choreNamed("try"), choreNamed("catch"))
	newStory(t, bt.ReactiveSequence(bt.ScriptCondition("go"), tryCatch)).
		with("go", true).at(0, "start try, RUNNING").
		with("go", false).at(1, "halt try, FAILURE")
}
