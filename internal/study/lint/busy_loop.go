package lint

import "github.com/ticktree/ticktree/internal/tree/spec"

var busyLoop = &rule{
	name: "busy-loop",
	help: "An endless Repeat or Retry asks for the next tick at once when its child ends within a tick. If the child never waits, the loop uses a whole processor.",
	bad:  "<RetryUntilSuccessful num_attempts=\"-1\">\n  <BatteryOK/>\n</RetryUntilSuccessful>",
	good: "<RetryUntilSuccessful num_attempts=\"-1\">\n  <Delay delay_msec=\"100\"><BatteryOK/></Delay>\n</RetryUntilSuccessful>",
	check: func(p *pass, n *node) {
		counted := n.rules.GoOn
		if !n.is(spec.Repeating) || n.rules.Text(spec.Rounds) != "-1" {
			return
		}
		if child := n.children[0]; child.can.Has(counted) && !child.can.Has(spec.Runs) {
			pause := "a Sleep or a Delay"
			if p.isVersion3(n) {
				pause = "a Delay"
			}
			p.report(n, n.Pos, Warning, "this endless %s spins without a pause while %s returns %s, since nothing in it is ever RUNNING; add %s inside it", n.Type, child, counted, pause)
		}
	},
}
