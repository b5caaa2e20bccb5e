package lint

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var gateReset = &rule{
	name: "gate-reset",
	help: "A RateController, like Nav2's other gates and its SingleTrigger, always ticks its child after a reset. It holds the child back only if its parent ticks it again without a reset, as a PipelineSequence does. Under a RecoveryNode in a PipelineSequence this is only a note, since some of Nav2's own trees are written so.",
	bad:  "<ReactiveSequence>\n  <RateController hz=\"1\"><Locate/></RateController>\n  <Drive/>\n</ReactiveSequence>",
	good: "<PipelineSequence>\n  <RateController hz=\"1\"><Locate/></RateController>\n  <Drive/>\n</PipelineSequence>",
	check: func(p *pass, n *node) {
		if !n.is(spec.Gate) || n.rules.Withholds != (spec.Phases{Between: true}) || !n.can.Has(spec.Succeeds) {
			return
		}
		if n.parent == nil || !n.parent.isKnown() || n.parent.rules.LeavesFinished().Has(spec.Succeeds) {
			return
		}
		if again := n.restarter(); again != nil {
			finding := source.Errorf(n.Pos, "this %s never holds %s back, since the %s above it resets it each time that it succeeds; put it directly under a PipelineSequence, which does not",
				n.Type, n.children[0], n.parent.Type).Relate(n.parent.Pos, "the parent that resets it")
			severity := Warning
			if again != n.parent {
				finding = finding.Relate(again.Pos, "the node that starts it again")
			}
			if again.is(spec.Overlap) && n.parent.is(spec.Recover) {
				severity = Note
			}
			p.add(n, severity, finding)
		}
	},
}

// restarter returns the nearest ancestor that may tick n again after it has ended, or nil if none is known to.
func (n *node) restarter() *node {
	for child, above := n, n.parent; above != nil && above.isKnown(); child, above = above, above.parent {
		switch rules := above.rules; {
		case rules.Keeps.Holds == spec.LastResult:
			return nil
		case above.is(spec.Reactive, spec.Overlap) && child.can.Has(rules.GoOn) && firstRunner(child.laterSiblings()) != nil &&
			(rules.GoOn.Has(spec.Succeeds) || child != n),
			above.is(spec.Repeating) && rules.GoOn.Has(spec.Succeeds) && rules.Text(spec.Rounds) != "1",
			rules.Results[spec.Success].Has(spec.Runs):
			return above
		}
	}
	return nil
}
