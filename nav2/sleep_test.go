package nav2_test

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/nav2"
)

func TestASingleTriggerThatWasResetIsDue(t *testing.T) {
	choice := bt.Builtin("WhileDoElse").Children(nav2.SingleTrigger(bt.Script("fired += 1")), bt.WaitForEvent("never"))
	in := bt.MustCompile(bt.Builtin("KeepRunningUntilFailure").Children(bt.ForceSuccess(choice))).New()
	in.Set("fired", 0)
	for range 6 {
		if in.NextWake() == 0 {
			if _, err := in.TickAt(0); err != nil {
				t.Fatal(err)
			}
		}
	}
	if fired, _ := in.Get("fired"); fired != 3 {
		t.Errorf("it fired %v times in six ticks, where every other should fire", fired)
	}
}
