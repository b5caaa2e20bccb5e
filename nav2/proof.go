package nav2

import (
	"time"

	"github.com/ticktree/ticktree/bt"
)

// What the nodes tell bt verify, so that it has few enough states. No tick calls any of this.

// Rewind counts time from the current tick, and forgets what will be overwritten before it is read.
// Under a guard nothing is sure to be: its result ends IDLE without a call of Tick.
func (r *rateController) Rewind(by time.Duration, own, child bt.Status, failureLasts, guarded bool) {
	switch {
	case own == bt.Idle && !guarded:
		r.period, r.due = 0, 0
	case child == bt.Running && !failureLasts && !guarded: // a success sets due anew, and so does a reset
		r.due = 0
	default:
		r.due = max(r.due-by, 0)
	}
}

// These end, or reset the child, as soon as one fails. RoundRobin may come round to it again.

func (*pipelineSequence) ResetsFailures()   {}
func (nonblockingSequence) ResetsFailures() {}
func (*persistentSequence) ResetsFailures() {}
func (*recoveryNode) ResetsFailures()       {}

// KeepsProgress holds because used is up to date whenever a child is ticked.
func (*recoveryNode) KeepsProgress() {}
