package lint

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var whileSkips = &rule{
	name: "while-skips",
	help: "A node whose _while turns false is SKIPPED, not failed, and a Sequence passes over a skipped child. The next step runs as if this one had been done.",
	bad:  "<Sequence>\n  <Drive _while=\"safe\"/>\n  <Beep/>\n</Sequence>",
	good: "<Sequence _while=\"safe\">\n  <Drive/>\n  <Beep/>\n</Sequence>",
	check: func(p *pass, n *node) {
		if !n.is(spec.InOrder, spec.Reactive) || n.rules.GoOn != spec.Succeeds {
			return
		}
		for i := 1; i < len(n.children); i++ {
			if step, next := n.children[i-1], n.children[i]; step.has(def.While) && !next.has(def.While) {
				p.add(step, Note, source.Errorf(step.Attr(def.While).Pos, "when _while is false %s is skipped, and %s runs anyway; to stop there, put _while on the %s", step, next, n.Type).
					Relate(next.Pos, "the node that runs anyway"))
			}
		}
	},
}
