package bt

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/internal/tree/twins"
)

// This file finds the edits that an instance cannot follow without losing something.

func (p *editPlan) wasFinally(i int32) bool {
	return i != twins.None && p.before[i].Type == finallyType.ID && p.before[i].Kind == builtinKind
}

func (p *editPlan) keepsCleanups(stateOf earlierState) error {
	for _, i := range p.lostFinallies {
		if _, memory := stateOf(i); len(memory) > 0 && !stage(memory[0]).is(atRest) {
			return fmt.Errorf("%s still owes its cleanup, and is not in the new tree", p.path(i))
		}
	}
	return nil
}

// keepsSteps holds an edit to the law of steps. A node that starts afresh would make its steps again, under other StepIDs.
func (p *editPlan) keepsSteps(halted []int32) error {
	for i, was := range p.before {
		if was.Kind != asyncKind {
			continue
		}
		for step, at := int32(i), int32(i); at != twins.None; at = p.before[at].Parent {
			if slices.Contains(halted, at) {
				return fmt.Errorf("the edit would interrupt %s, so that the step %s could be lost or made twice", p.path(at), p.path(step))
			}
		}
	}
	return nil
}

// keepsStandings refuses an edit that takes a step across the place that the run has reached. The engine has the new state.
func (p *editPlan) keepsStandings(stateOf earlierState, to *engine) error {
	before := progress{p.before, p.heir, stateOf}
	after := progress{p.after, func(i int32) *node { return &to.program.nodes[i] }, func(i int32) (Status, []byte) {
		n := &to.program.nodes[i]
		return to.state.status(n), to.state.memory(n)
	}}
	for i, heir := range p.heirs {
		if heir == nil || !heir.typ.async {
			continue
		}
		switch was, is := before.standingOf(int32(i)), after.standingOf(heir.id); {
		case was == passed && is != passed && !p.keepsPorts(int32(i)):
			return fmt.Errorf("the edit changes the step %s, which has been passed, so that it would be made again", p.path(int32(i)))
		case was == passed && is != passed:
			return fmt.Errorf("the edit moves the step %s, which has been passed, to where it would be made again", p.path(int32(i)))
		case was == ahead && is == passed:
			return fmt.Errorf("the edit moves the step %s, which has not been reached, to where it would be left out", p.path(int32(i)))
		}
	}
	return nil
}

// A standing says on which side of a run's place a node is.
type standing byte

const (
	undecided standing = iota // it is RUNNING, or its ancestors keep to no order
	passed
	ahead
)

// A progress is how far a run has come, in either edition.
type progress struct {
	nodes   []saved.EditionNode
	code    func(int32) *node // nil for a node that is gone
	stateOf earlierState
}

// standingOf asks the nearest ancestor that has a place among its children.
func (p progress) standingOf(i int32) standing {
	for ; p.nodes[i].Parent != twins.None && !p.isRunning(i); i = p.nodes[i].Parent {
		if s := p.standingInParent(i); s != undecided {
			return s
		}
	}
	return undecided
}

func (p progress) isRunning(i int32) bool {
	status, _ := p.stateOf(i)
	return status == Running
}

func (p progress) standingInParent(child int32) standing {
	parent := p.nodes[child].Parent
	control, isFirst := p.code(parent), child == parent+1
	if control == nil {
		return undecided
	}
	_, memory := p.stateOf(parent)
	kept, _ := p.stateOf(child)
	switch flow, runs := control.typ.Flow, p.isRunning(parent); {
	case flow == spec.CleanUp && len(memory) > 0 && !stage(memory[0]).is(atRest):
		if !isFirst {
			return ahead
		} else if !stage(memory[0]).is(working) {
			return passed
		}
	case (flow == spec.InOrder || flow == spec.Catch) && control.typ.memory.Holds == spec.Position:
		if p.position(child) < placeIn(memory).position() { // a SequenceWithMemory keeps that while it is not RUNNING
			return passed
		} else if runs {
			return ahead
		}
	case runs && (flow == spec.SideBySide || flow == spec.Shuffled) && kept.isFinished(), runs && flow == spec.Branch && isFirst:
		return passed
	}
	return undecided
}

func (p progress) position(child int32) (position int) {
	parent := p.nodes[child].Parent
	for _, earlier := range p.nodes[parent+1 : child] {
		if earlier.Parent == parent {
			position++
		}
	}
	return position
}
