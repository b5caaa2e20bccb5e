package bt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestBuilders(t *testing.T) {
	yes, no, work, count := bt.AlwaysSuccess(), bt.AlwaysFailure(), choreNamed("w"), bt.Instant("Tally", tally{})
	for want, root := range map[string]bt.Node{ // ticks are 1 ms apart
		"run 1, start w, RUNNING; RUNNING":        bt.Sequence(count, work),
		"run 1, start w, RUNNING; run 2, RUNNING": bt.ReactiveSequence(count, work),
		"start w, RUNNING; RUNNING":               bt.Fallback(no, work),
		"start w, RUNNING; halt w, SUCCESS":       bt.ReactiveFallback(bt.Sequence(bt.Inverter(bt.RunOnce(yes)), yes), work),
		"start w, run 1, halt w, FAILURE":         bt.Parallel(work, count, no),
		"SUCCESS; SKIPPED":                        bt.RunOnce(bt.ForceSuccess(no)),
		"run 1, RUNNING; run 2, SUCCESS":          bt.Repeat(2, count),
		"run 1, RUNNING; run 2, FAILURE":          bt.RetryUntilSuccessful(2, bt.ForceFailure(count)),
		"start w, RUNNING; halt w, FAILURE":       bt.Timeout(time.Nanosecond, work),
		"RUNNING; RUNNING; SUCCESS":               bt.Sleep(1500 * time.Microsecond),
		"FAILURE":                                 bt.Sequence(bt.Script("n := 1"), bt.ScriptCondition("n > 1")),
	} {
		s := newStory(t, root)
		for msec, tick := range strings.Split(want, "; ") {
			s.at(msec, tick)
		}
	}
}

func TestNodeMethodsReturnCopies(t *testing.T) {
	one := echoOf[int](1).With("_skipIf", "true")
	two := one.With("_skipIf", nil)
	parent := bt.Sequence(one, two.With("in", 2), two)
	newStory(t, bt.Sequence(parent.Children(two), parent)).at(0, "1, 2, 1, SUCCESS")
}

func TestNameIsAnAttribute(t *testing.T) {
	newStory(t, choreNamed("a").With("name", "b")).at(0, "start b, RUNNING")
	newStory(t, choreNamed("a").With("name", nil)).at(0, "start Chore::1, RUNNING")
}
