package lint

import (
	"strings"
)

var restartsForever = &rule{
	name: "restarts-forever",
	help: "A reactive node starts its earlier children again on every tick. One that always takes more than a tick returns RUNNING each time, which halts the later child, so that child never gets a second tick.",
	bad:  "<ReactiveSequence>\n  <Sleep msec=\"500\"/>\n  <Drive/>\n</ReactiveSequence>",
	good: "<Sequence>\n  <Sleep msec=\"500\"/>\n  <Drive/>\n</Sequence>",
	check: func(p *pass, n *node) {
		if !n.isReactive() {
			return
		}
		for i, child := range n.children {
			if !child.can.has(n.goOn() | skipped) {
				return
			}
			if child.atOnce.has(n.goOn() | skipped) {
				continue
			}
			if later := firstRunner(n.children[i+1:]); later != nil {
				p.report(child, child.Pos, Warning, "%s always takes more than one tick, so whenever %s is RUNNING the %s starts it again and halts %[2]s, for ever; move it out of the %[3]s, or use a %s",
					child, later, n.kind, strings.TrimPrefix(n.kind, "Reactive"))
			}
		}
	},
}
