package lint

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var zeroThreshold = &rule{
	name: "zero-threshold",
	help: "The thresholds of a Parallel and a ParallelAll say how many results end it, not how many it tolerates. A threshold of 0 is met before any child has given that result.",
	bad:  "<ParallelAll max_failures=\"0\">\n  <Drive/>\n  <Beep/>\n</ParallelAll>",
	good: "<ParallelAll max_failures=\"1\">\n  <Drive/>\n  <Beep/>\n</ParallelAll>",
	check: func(p *pass, n *node) {
		if !n.is(spec.SideBySide) {
			return
		}
		zero := func(role spec.Role) *def.Attr {
			if count, known := n.rules.Number(role); known && (count == 0 || count < -len(n.children)) {
				return n.Attr(n.rules.NameFor(role))
			}
			return nil
		}
		switch successes, failures := zero(spec.Successes), zero(spec.Failures); {
		case successes != nil:
			p.report(n, successes.Pos, Warning, "with %s=%q this %s needs no success, so it succeeds as soon as it has ticked its first child; write 1 for any child, or -1 for all",
				successes.Name, successes.Text, n.Type)
		case failures != nil && n.rules.WaitsForAll:
			finding := source.Errorf(failures.Pos, "with %s=%q this %s fails even if every child succeeds, since that many failures make it fail; to tolerate none, write 1",
				failures.Name, failures.Text, n.Type)
			if start := failures.PosAt(0); failures.Text == "0" && strings.HasPrefix(start.Rest(), "0") {
				finding = finding.WithFix(source.Replace("Fail only if a child fails", start.Cover(1), "1"))
			}
			p.add(n, Warning, finding)
		case failures != nil:
			p.report(n, failures.Pos, Warning, "with %s=%q this %s can fail although no child has, since that many failures make it fail; to tolerate none, write 1",
				failures.Name, failures.Text, n.Type)
		}
	},
}
