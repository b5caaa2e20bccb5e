package bt_test

import (
	"errors"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A debt is what the events say of a Finally's cleanup.
type debt int

const (
	paid      debt = iota
	incurred       // the work is RUNNING
	due            // it has ended
	beingPaid      // the cleanup is RUNNING
)

func (w *trial) isCleanup(id int32) bool {
	parent := w.nodes[id].Parent
	return parent >= 0 && w.nodes[parent].Impl.Flow == spec.CleanUp && id != parent+1
}

// faultsIn leaves out the errors for cleanups that were cut off.
func faultsIn(err error) error {
	if _, isFault := errors.AsType[*bt.Fault](err); !isFault && errors.Is(err, bt.ErrCleanup) {
		return nil
	}
	return err
}

func (j *eventJudge) hearOfCleanups(id int32, e bt.Event) {
	parent := j.nodes[id].Parent
	if j.debts == nil || parent < 0 || j.nodes[parent].Impl.Flow != spec.CleanUp {
		return
	}
	hasWhile := j.nodes[id].Attr("_while") != nil
	switch was := j.debts[parent]; {
	case !j.isCleanup(id):
		j.require(was <= incurred || hasWhile && e.Kind == bt.EventGuard, id, "law 9: the work started before the cleanup had ended")
		if e.Status == bt.Running {
			j.debts[parent] = incurred
		} else if e.Status != bt.Skipped || was != paid {
			j.debts[parent] = due
		}
	case e.Kind == bt.EventHalt:
		j.require(j.cutsCleanups || hasWhile, id, "law 9: a cleanup was halted")
	default:
		j.require(was >= due, id, "law 9: a cleanup ran that was not due")
		j.require(!j.owesWithinWork(parent), id, "law 9: a cleanup ran before an inner one")
		if j.debts[parent] = paid; e.Status == bt.Running {
			j.debts[parent] = beingPaid
		}
	}
}

func (j *eventJudge) owesWithinWork(finally int32) bool {
	for inner, d := range j.debts {
		if d != paid && inner > finally && inner < j.nodes[finally+1].End {
			return true
		}
	}
	return false
}

func (j *eventJudge) closeCleanups(in *bt.Instance, s bt.Status, err error) {
	if j.cutsCleanups && err == nil {
		j.debts = map[int32]debt{}
	}
	owes := false
	for finally, d := range j.debts {
		owes = owes || d != paid
		if d == beingPaid && s != bt.Idle && !j.running[finally] {
			j.require(slices.Contains(j.visited, j.nodes[finally+1].End), finally, "law 9: a cleanup that was left missed a tick")
		}
	}
	if j.debts != nil && s != bt.Running {
		j.require(owes == in.CleansUp(), 0, "law 9: CleansUp disagrees with the events")
	}
}
