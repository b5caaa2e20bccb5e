package lint

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var actionRerun = &rule{
	name: "action-rerun",
	help: "A reactive node runs its earlier children again on every tick while a later one is RUNNING. That suits cheap conditions; an action there is done over and over.",
	bad:  "<ReactiveSequence>\n  <Beep/>\n  <Drive/>\n</ReactiveSequence>",
	good: "<ReactiveSequence>\n  <BatteryOK/>\n  <Drive/>\n</ReactiveSequence>",
	check: func(p *pass, n *node) {
		if !n.is(spec.Reactive) {
			return
		}
		for i, child := range n.children {
			if action := child.firstAction(); action != nil && child.atOnce.Has(n.rules.GoOn) {
				if later := firstRunner(n.children[i+1:]); later != nil {
					p.add(child, Note, source.Errorf(child.Pos, "the action %s can run again on every tick while %s is RUNNING; put only cheap conditions first in a %s", action, later, n.Type).
						Relate(later.Pos, "the node that is RUNNING meanwhile"))
				}
			}
		}
	},
}

// firstAction returns the first of the program's actions in n that nothing holds back, or nil.
func (n *node) firstAction() *node {
	if !n.isKnown() && n.category() == spec.Action {
		return n
	}
	if !n.isKnown() || n.rules.Keeps.Holds == spec.LastResult {
		return nil
	}
	for _, child := range n.children {
		if action := child.firstAction(); action != nil {
			return action
		}
	}
	return nil
}
