package lint

import "github.com/ticktree/ticktree/internal/tree/spec"

var slowCatch = &rule{
	name: "slow-catch",
	help: "With catch_on_halt, a halt gives the last child of a TryCatch one tick and then halts it too. A cleanup that needs longer is cut off. Finally runs its cleanup to the end, but only Ticktree has it.",
	bad:  "<TryCatch catch_on_halt=\"true\">\n  <Drive/>\n  <Delay delay_msec=\"500\"><Beep/></Delay>\n</TryCatch>",
	good: "<Finally>\n  <Drive/>\n  <Delay delay_msec=\"500\"><Beep/></Delay>\n</Finally>",
	check: func(p *pass, n *node) {
		if onHalt, _ := n.rules.Flag(spec.OnHalt); !n.is(spec.Catch) || !onHalt {
			return
		}
		if cleanup := n.children[len(n.children)-1]; cleanup.atOnce.Has(spec.Runs) && !cleanup.atOnce.Has(spec.Succeeds|spec.Skips) {
			p.report(n, n.Pos, Warning, "a halt of this %s gives %s one tick, in which it cannot succeed, and then halts it; "+
				"make it quick, or use Ticktree's Finally, which runs a cleanup to its end after a halt and after either result", n.Type, cleanup)
		}
	},
}
