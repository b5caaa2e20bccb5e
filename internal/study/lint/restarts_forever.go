package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var restartsForever = &rule{
	name: "restarts-forever",
	help: "A reactive node starts its earlier children again on every tick. One that always takes more than a tick returns RUNNING each time, which halts the later child, so that child never gets a second tick.",
	bad:  "<ReactiveSequence>\n  <Sleep msec=\"500\"/>\n  <Drive/>\n</ReactiveSequence>",
	good: "<Sequence>\n  <Sleep msec=\"500\"/>\n  <Drive/>\n</Sequence>",
	check: func(p *pass, n *node) {
		if !n.is(spec.Reactive) {
			return
		}
		for i, child := range n.children {
			if !child.can.Has(n.rules.GoOn | spec.Skips) {
				return
			}
			if child.atOnce.Has(n.rules.GoOn | spec.Skips) {
				continue
			}
			if later := firstRunner(n.children[i+1:]); later != nil {
				p.add(child, Warning, source.Errorf(child.Pos, "%s always takes more than one tick, so whenever %s is RUNNING the %s starts it again and halts %[2]s, for ever; move it out of the %[3]s, or use a %s",
					child, later, n.Type, resumingTwin(n)).
					Relate(later.Pos, "the node that is halted"))
			}
		}
	},
}

// resumingTwin names the control that goes on as a reactive one does, but resumes at its running child.
func resumingTwin(n *node) string {
	return slices.Min(slices.Collect(stock.Builtins.IDs(func(t *def.Type) bool {
		return t.Flow == spec.InOrder && t.GoOn == n.rules.GoOn && !t.Yields
	})))
}
