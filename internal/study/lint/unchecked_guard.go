package lint

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var uncheckedGuard = &rule{
	name: "unchecked-guard",
	help: "A Sequence resumes at its running child, so a condition before that child is asked once. If it must hold throughout, use a ReactiveSequence.",
	bad:  "<Sequence>\n  <BatteryOK/>\n  <Drive/>\n</Sequence>",
	good: "<ReactiveSequence>\n  <BatteryOK/>\n  <Drive/>\n</ReactiveSequence>",
	check: func(p *pass, n *node) {
		if !n.is(spec.InOrder) || n.rules.GoOn != spec.Succeeds {
			return
		}
		for i, child := range n.children {
			if !child.isTest() {
				continue
			}
			if later := firstRunner(n.children[i+1:]); later != nil {
				p.add(child, Note, source.Errorf(child.Pos, "%s is not checked again while %s is RUNNING; if it must hold throughout, use a ReactiveSequence", child, later).
					Relate(later.Pos, "the node that is RUNNING meanwhile"))
			}
		}
	},
}
