package bt_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An eventJudge checks the laws on every node, built-ins too, from events alone.
type eventJudge struct {
	*trial
	running []bool
	debts   map[int32]debt // by Finally; nil once a fault has hidden some events

	// These are about the current tick or halt.
	faulted bool
	cut     []bool // a fault may have cut its start short, before any event
	visited []int32
	told    []string // what the events say of the witnesses
}

func (j *eventJudge) hear(e bt.Event) {
	id := int32(e.Node.UID() - 1)
	switch e.Kind {
	case bt.EventFault:
		j.fault(id, e.Err)
		return
	case bt.EventStart:
		j.require(!j.running[id], id, "law 2: a RUNNING node was started")
		j.seen[e.Node.Type()] = true
	case bt.EventRunning:
		j.require(j.running[id], id, "law 2: a node that was not RUNNING was continued")
	case bt.EventGuard:
		j.require(!j.running[id] && e.Status != bt.Running, id, "law 3: a guard ended a RUNNING node without a halt")
		j.seen[e.Guard] = true
	case bt.EventHalt:
		j.require(j.running[id] || j.cut[id], id, "law 3: a node that was not RUNNING was halted")
		j.requireLeftToRight(id)
		j.cut[id] = false
	default:
		return
	}
	j.require((e.Status == bt.Idle) == (e.Kind == bt.EventHalt), id, "law 2: a tick returned IDLE")
	j.hearOfCleanups(id, e)
	j.running[id] = e.Status == bt.Running
	j.require(j.running[id] || !slices.Contains(j.below(j.running, id), true), id, "law 4: it ended before its children")
	j.visited = append(j.visited, id)
	if strings.HasPrefix(e.Node.Type(), "Witness") && e.Kind != bt.EventGuard {
		j.told = append(j.told, fmt.Sprint(id, e.Status))
	}
	for _, name := range postScriptsAfter[e.Status] {
		j.seen[name] = j.seen[name] || j.nodes[id].Attr(name) != nil
	}
}

var postScriptsAfter = map[bt.Status][]string{
	bt.Success: {def.OnSuccess, def.Post}, bt.Failure: {def.OnFailure, def.Post}, bt.Idle: {def.OnHalted},
}

func (j *eventJudge) fault(id int32, err error) {
	j.faulted, j.debts = true, nil
	if _, ok := errors.AsType[*script.Error](err); ok {
		j.seen["fault in a script"] = true
	}
	for ; id >= 0; id = j.nodes[id].Parent {
		j.cut[id] = true
		if j.nodes[id].Attr(def.HaltFirst) != nil { // the halt that faulted was for a start in another branch
			for other := id; other < j.nodes[id].End; other++ {
				j.cut[other] = true
			}
		}
	}
}

func (j *eventJudge) requireLeftToRight(id int32) {
	parent := j.nodes[id].Parent
	haltsItself := j.nodes[id].Attr(def.While) != nil
	if parent >= 0 && j.resetting == 0 && !haltsItself && !j.isCleanup(id) && j.nodes[parent].Impl.Flow != spec.Reactive && j.nodes[parent].Impl.Flow != spec.Ranked {
		j.require(!slices.Contains(j.between(j.running, parent+1, id), true), id, "law 4: halted before an earlier sibling")
	}
}

func (j *eventJudge) closeStep(s bt.Status, err error) {
	j.require(j.faulted == (err != nil), 0, "the error and the fault events disagree")
	j.require(j.running[0] == (s == bt.Running), 0, "the root's event disagrees with the tick")
	for id, n := range j.nodes[1:] {
		j.require(!j.running[id+1] || j.running[n.Parent] || j.isCleanup(int32(id+1)), int32(id+1), "law 4: it is an orphan")
	}
	for i, id := range j.visited {
		j.require(id == 0 || j.isCleanup(id) || slices.Contains(j.visited[i:], j.nodes[id].Parent), id, "law 6: touched, though its parent was not")
	}
	if err == nil {
		slices.Sort(j.calls)
		slices.Sort(j.told)
		j.require(slices.Equal(j.calls, j.told), 0, fmt.Sprint("law 6: calls ", j.calls, " but events ", j.told))
	}
	j.faulted, j.visited, j.told = false, nil, nil
	clear(j.cut)
}
