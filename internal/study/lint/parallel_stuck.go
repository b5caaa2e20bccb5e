package lint

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var parallelStuck = &rule{
	name: "parallel-stuck",
	help: "A skipped child counts towards neither threshold of a Parallel whose success_count is positive. If too few are left to reach either, it stays RUNNING with nothing to do. A negative success_count does count skipped children.",
	bad:  "<Parallel success_count=\"2\">\n  <Drive/>\n  <Beep _skipIf=\"quiet\"/>\n</Parallel>",
	good: "<Parallel success_count=\"-1\">\n  <Drive/>\n  <Beep _skipIf=\"quiet\"/>\n</Parallel>",
	check: func(p *pass, n *node) {
		if !n.is(spec.SideBySide) || n.rules.WaitsForAll {
			return
		}
		need, fatal, known := n.rules.Thresholds(len(n.children))
		total := len(n.children)
		if written, _ := n.rules.Number(spec.Successes); !known || written <= 0 || need > total || fatal <= 0 {
			return
		}
		skippers := slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool { return !c.likely.Has(spec.Skips) })
		failers := slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool { return !c.can.Has(spec.Fails) })
		skips := min(len(skippers), total-1) // if all skip, so does the Parallel
		if skips == 0 || total-skips-min(fatal-1, total-need, len(failers)) >= need {
			return
		}
		cure := fmt.Sprintf(`%s="%d", which counts it as a success`, n.rules.NameFor(spec.Successes), need-total-1)
		if spare := total - skips - need; spare >= 0 {
			cure = fmt.Sprintf(`%s="%d", which the others can reach`, n.rules.NameFor(spec.Failures), spare+1)
		}
		p.add(n, Warning, source.Errorf(n.Pos, "this %s can stay RUNNING for as long as %s is skipped, since a skipped child counts towards neither threshold; write %s", n.Type, skippers[0], cure).
			Relate(skippers[0].Pos, "the child that can be skipped"))
	},
}
