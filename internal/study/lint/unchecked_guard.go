package lint

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var uncheckedGuard = &rule{
	name: "unchecked-guard",
	help: "A Sequence or a Fallback resumes at its running child, so a condition before that child is asked once, even under a reactive node. If a change in it must stop the child, use a ReactiveSequence or a ReactiveFallback.",
	bad:  "<Sequence>\n  <BatteryOK/>\n  <Drive/>\n</Sequence>",
	good: "<ReactiveSequence>\n  <BatteryOK/>\n  <Drive/>\n</ReactiveSequence>",
	check: func(p *pass, n *node) {
		if !n.is(spec.InOrder) {
			return
		}
		cure := "if it must hold throughout, use a ReactiveSequence"
		if n.rules.GoOn == spec.Fails {
			cure = "if that should stop as soon as it holds, use a ReactiveFallback"
		}
		for i, child := range n.children {
			if !child.isTest() || !child.can.Has(n.rules.GoOn) {
				continue
			}
			if later := firstRunner(n.children[i+1:]); later != nil {
				p.add(child, Note, source.Errorf(child.Pos, "%s is not checked again while %s is RUNNING; %s", child, later, cure).
					Relate(later.Pos, "the node that is RUNNING meanwhile"))
			}
		}
	},
}
