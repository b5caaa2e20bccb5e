package lint

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
)

var unreachable = &rule{
	name: "unreachable",
	help: "No tick can reach the node, because a sibling before it never returns what their parent needs to get that far.",
	bad:  "<Fallback>\n  <ForceSuccess><Drive/></ForceSuccess>\n  <Beep/>\n</Fallback>",
	good: "<Fallback>\n  <Drive/>\n  <Beep/>\n</Fallback>",
	check: func(p *pass, n *node) {
		for i, child := range n.children {
			if why := n.blocks(i); why != "" {
				p.report(child, child.Pos, Warning, "%s is never ticked: %s; change that, or remove this node", child, why)
			}
		}
	},
}

// blocks says why n never ticks its child i, or returns "".
func (n *node) blocks(i int) string {
	needs := func(earlier []*node, wanted, orElse results) string {
		for _, c := range earlier {
			if !c.can.has(wanted | orElse) {
				return fmt.Sprintf("the %s gets here only after %s from %s (line %d), which can only return %s", n.kind, wanted, c, c.Pos.Line(), c.can)
			}
		}
		return ""
	}
	earlier := n.children[:i]
	switch n.kind {
	case "Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "AsyncSequence", "AsyncFallback", "SequenceWithMemory", "PipelineSequence":
		return needs(earlier, n.goOn(), skipped)
	case "NonblockingSequence":
		return needs(earlier, success, running|skipped)
	case "IfThenElse", "WhileDoElse":
		if i > 0 {
			return needs(earlier[:1], when(i == 1, success)|when(i > 1, failure), 0)
		}
	case "RecoveryNode":
		return needs(earlier, failure, 0)
	case "TryCatch":
		if i < len(n.children)-1 {
			return needs(earlier, success, skipped)
		}
		onHalt, known := value.ParseBool(n.text("catch_on_halt"))
		if known && !onHalt && !slices.ContainsFunc(earlier, func(c *node) bool { return c.can.has(failure) }) {
			return "nothing before it in the TryCatch can fail"
		}
	case "Repeat", "RetryUntilSuccessful":
		if port, _ := n.rounds(); n.text(port) == "0" {
			return port + " is 0"
		}
	}
	return ""
}
