package bt

import (
	"fmt"
	"slices"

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
func (p *editPlan) keepsSteps(stateOf earlierState, halted []int32) error {
	for i, was := range p.before {
		if was.Kind != asyncKind {
			continue
		}
		for step, at := int32(i), int32(i); at != twins.None; at = p.before[at].Parent {
			if slices.Contains(halted, at) {
				return fmt.Errorf("the edit would interrupt %s, so that the step %s could be lost or made twice", p.path(at), p.path(step))
			}
			if p.isMovedAhead(step, at, stateOf) {
				return fmt.Errorf("the edit moves the step %s, which has been passed, to where it would be made again", p.path(step))
			}
		}
	}
	return nil
}

// isMovedAhead reports whether a step was behind the place of an ancestor that goes on, and no longer is.
func (p *editPlan) isMovedAhead(step, ancestor int32, stateOf earlierState) bool {
	status, memory := stateOf(ancestor)
	control := p.heirs[ancestor]
	if status != Running || p.heirs[step] == nil || control == nil || control.typ.Flow != spec.InOrder {
		return false
	}
	children, was := slices.Collect(p.old.Children(ancestor)), placeIn(memory).position()
	now, exists := p.placeAfter(ancestor, memory)
	return exists && was < len(children) && step < children[was] && p.heirs[step].id >= control.kids[now.position()].id
}
