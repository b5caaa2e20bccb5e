package lint

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var unreachable = &rule{
	name: "unreachable",
	help: "No tick can reach the node, because a sibling before it never returns what their parent needs to get that far.",
	bad:  "<Fallback>\n  <ForceSuccess><Drive/></ForceSuccess>\n  <Beep/>\n</Fallback>",
	good: "<Fallback>\n  <Drive/>\n  <Beep/>\n</Fallback>",
	check: func(p *pass, n *node) {
		reached := 0
		for i, child := range n.children {
			if why, culprit := n.blocks(i, reached); why == "" {
				reached = i
			} else {
				p.add(child, Warning, causedBy(culprit.Pos, "", source.Errorf(child.Pos, "%s is never ticked: %s; change that, or remove this node", child, why).
					Relate(culprit.Pos, "the node that stands in the way")))
			}
		}
	},
}

// blocks says why n never ticks its child i and which node is to blame, or returns "".
// The children before the one that is known to be reached need no second look.
func (n *node) blocks(i, reached int) (why string, culprit *node) {
	needs := func(earlier []*node, wanted, orElse spec.Set) (string, *node) {
		for _, c := range earlier {
			if !c.can.Has(wanted | orElse) {
				return fmt.Sprintf("the %s gets here only after %s from %s (line %d), which can only return %s", n.Type, wanted, c, c.Pos.Line(), c.can), c
			}
		}
		return "", nil
	}
	if !n.isKnown() {
		return "", nil
	}
	switch earlier, rules := n.children[:i], n.rules; rules.Flow {
	case spec.InOrder, spec.Reactive, spec.Overlap:
		if rules.PortFor(spec.StartAt) == nil {
			return needs(earlier[reached:], rules.GoOn&spec.Finishes, rules.GoOn|spec.Skips)
		}
	case spec.Branch:
		if i > 0 {
			return needs(earlier[:1], spec.Succeeds.If(i == 1)|spec.Fails.If(i > 1), 0)
		}
	case spec.Recover:
		return needs(earlier[reached:], spec.Fails, 0)
	case spec.Catch:
		if i < len(n.children)-1 {
			return needs(earlier[reached:], spec.Succeeds, spec.Skips)
		}
		onHalt, known := rules.Flag(spec.OnHalt)
		if (known && !onHalt || !rules.TicksInHalt()) && !slices.ContainsFunc(earlier, func(c *node) bool { return c.can.Has(spec.Fails) }) {
			return "nothing before it in the " + n.Type + " can fail", n
		}
	case spec.CleanUp:
		return needs(earlier, spec.Finishes, spec.Runs)
	case spec.Repeating, spec.Pausing:
		if rules.Text(spec.Rounds) == "0" {
			return rules.NameFor(spec.Rounds) + " is 0", n
		}
	}
	return "", nil
}
