package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var fallsThrough = &rule{
	name: "falls-through",
	help: "A Fallback cannot tell a condition that is false from an action after it that failed. Either way it goes on to its next child, which then runs although the condition holds.",
	bad:  "<Fallback>\n  <Sequence><BatteryOK/><Drive/></Sequence>\n  <Beep/>\n</Fallback>",
	good: "<IfThenElse>\n  <BatteryOK/>\n  <Drive/>\n  <Beep/>\n</IfThenElse>",
	check: func(p *pass, n *node) {
		if !n.is(spec.InOrder, spec.Reactive) || n.rules.GoOn != spec.Fails {
			return
		}
		var next *node // a later branch that has its own condition may well exclude this one's
		for _, branch := range slices.Backward(n.children) {
			guard, steps := branch.guarded()
			failing := slices.IndexFunc(steps, func(step *node) bool { return step.can.Has(spec.Fails) && step.firstAction() != nil })
			if failing >= 0 && next != nil {
				p.add(steps[failing], Note, source.Errorf(steps[failing].Pos, "if %s fails, the %s can go on to %s although %s holds; if it must not, use an IfThenElse or a WhileDoElse, or put a ForceSuccess around this",
					steps[failing], n.Type, next, guard).
					Relate(guard.Pos, "the condition").Relate(next.Pos, "the node that runs in spite of it"))
			}
			if branch.isUnconditional() {
				next = branch
			}
		}
	},
}

// guarded splits a sequence that begins with a condition into that and the rest.
func (n *node) guarded() (guard *node, steps []*node) {
	for n.IsSubTree() && len(n.children) == 1 {
		n = n.children[0]
	}
	if !n.is(spec.InOrder, spec.Reactive) || n.rules.GoOn != spec.Succeeds || !n.children[0].isTest() {
		return nil, nil
	}
	return n.children[0], n.children[1:]
}

// isUnconditional reports whether n starts one of the program's actions without asking first.
func (n *node) isUnconditional() bool {
	guard, _ := n.guarded()
	return guard == nil && !slices.ContainsFunc(def.Guards, n.has) && n.firstAction() != nil
}
