package bt

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/ticktree/ticktree/internal/engine/saved"
)

// A Change says what became of a node in [Instance.Reload] or [Instance.Migrate].
type Change struct {
	_ extensible

	Kind   ChangeKind
	Path   string   // in the earlier tree, unless the node is new
	Node   NodeInfo // in the later tree; zero if the node is gone
	Halted bool     // it was RUNNING, and could not go on
}

// ChangeKind says what a Change is. Later versions may add kinds.
type ChangeKind uint8

// The kinds of change.
const (
	ChangeAdded       ChangeKind = iota + 1
	ChangeRemoved                // or replaced by a node of another type
	ChangeEdited                 // its ports or scripts are written differently
	ChangeMoved                  // it has another parent
	ChangeInterrupted            // it is as it was, but was halted for a change around it
)

var changeNames = [...]string{"", "added", "removed", "edited", "moved", "interrupted"}

// String returns the kind in lower case.
func (k ChangeKind) String() string {
	if k == 0 || int(k) >= len(changeNames) {
		return fmt.Sprintf("ChangeKind(%d)", uint8(k))
	}
	return changeNames[k]
}

// String says, for example, "Walk::7 was edited and halted".
func (c Change) String() string {
	if c.Halted && c.Kind != ChangeInterrupted {
		return fmt.Sprintf("%s was %v and halted", c.Path, c.Kind)
	}
	return fmt.Sprintf("%s was %v", c.Path, c.Kind)
}

// Reload is as [Instance.Swap] for another edition of the tree, but what is still there goes on: RUNNING nodes,
// what nodes keep, their structs, and the entries of subtrees.
//
// A node is still there if one of its type has its name, or else its place among its neighbours. A RUNNING node is halted
// if it is gone, has another parent, or has its ports written differently, and so is all below it. Its parent then goes on
// from that place. Reload returns a Change for each node that differs or was halted.
//
// It refuses a tree that lacks a [Finally] whose cleanup is owed.
// After an error the instance has its old tree. If the error is a [Fault] in a halt, it has been halted, as after any fault.
func (in *Instance) Reload(t *Tree) ([]Change, error) {
	e := &in.engine
	switch {
	case in.isBusy():
		return nil, errBusy
	case t == nil || t.plain == nil:
		return nil, errors.New("bt: Reload needs a compiled Tree")
	case t == in.Tree():
		return nil, nil
	case in.isDurable():
		return nil, errDurable
	}
	old := in.Tree().plain
	plan := t.planFrom(old.Tree)
	stateOf := func(i int32) (Status, []byte) { return e.state.status(&old.nodes[i]), e.state.memory(&old.nodes[i]) }
	if err := plan.keepsCleanups(stateOf); err != nil {
		return nil, fmt.Errorf("bt: cannot reload: %w", err)
	}
	halted := plan.mustHalt(stateOf)
	if err := in.haltNodes(errEdited, halted...); err != nil {
		return nil, err
	}

	staged := &t.New().engine
	plan.carryNodes(staged, stateOf, halted)
	plan.carryEntries(staged, e.board.keys.slots, e.board.Entries)
	carryStructs(plan, e, staged)
	carryRuns(plan, e)
	for _, r := range e.reasons() {
		plan.carryReason(staged, r.node, r.err)
	}
	e.dropReasons()
	if in.adopt(t); staged.extra != nil {
		x := e.needExtra()
		x.own, x.reasons, e.hasError = staged.extra.own, staged.extra.reasons, e.hasError || staged.hasError
	}
	e.state, e.board = staged.state, staged.board
	return plan.changes(halted), e.announce(Event{Kind: EventReplace})
}

var errEdited = errors.New("the tree was edited")

// carryStructs gives each struct the new tree's ports, and the fields that its node has changed.
func carryStructs(plan *editPlan, from, to *engine) {
	if from.extra == nil || from.extra.own == nil {
		return
	}
	for i := range from.program.nodes {
		was, is := &from.program.nodes[i], plan.heir(int32(i))
		if was.ownAt < 0 || is == nil || from.extra.own[was.ownAt] == nil || !plan.fitsChildren(int32(i)) {
			continue
		}
		old, fresh := reflect.ValueOf(from.extra.own[was.ownAt]).Elem(), reflect.ValueOf(to.ownCopy(is)).Elem()
		for _, field := range was.typ.others {
			if held := field.in(old); !field.shared && !sameReference(held, field.in(was.typ.prototype.Elem())) {
				writable(field.in(fresh)).Set(writable(held))
			}
		}
	}
}

// writable lifts the ban on an unexported field.
func writable(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

func carryRuns(plan *editPlan, e *engine) {
	runs := e.asyncRuns()
	if runs == nil {
		return
	}
	byNode, resumed := map[int32]*asyncRun{}, map[int32]saved.Step{}
	for id, step := range runs.resumed {
		resumed[plan.heir(id).id] = step
	}
	for id, run := range runs.byNode {
		run.reloaded = plan.heir(id)
		byNode[run.reloaded.id] = run
	}
	runs.byNode, runs.resumed = byNode, resumed
}
