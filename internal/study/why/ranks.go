package why

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The controls that go by their children's scores or names, and the loop over a list.

var ranked = family{
	leftOut: func(s *scene, child *node) finding {
		text := "put " + s.who(s.last) + s.score(s.nodeAt(s.last)) + " ahead of " + s.name(child.UID) + s.score(child)
		if s.event(s.last).Kind == record.Running {
			text += ", since a running child keeps its place until another scores more than the margin above it" + s.portsFor(spec.Margin)
		}
		return said(text + s.values(s.at))
	},
	cutOff: func(s *scene, halt int) finding {
		winner, loser := s.last, s.nodeAt(halt)
		if at := slices.IndexFunc(s.kids, func(i int) bool { return i > halt }); at >= 0 { // under _haltFirst
			winner = s.kids[at]
		}
		return said("switched to " + s.who(winner) + s.score(s.nodeAt(winner)) + ", which scored more than the margin" + s.portsFor(spec.Margin) +
			" above " + s.name(loser.UID) + s.score(loser) + s.values(s.at))
	},
	gave: func(s *scene) finding {
		if s.status != spec.Failure && s.status != spec.Skipped {
			return nothing
		}
		return s.linearGave()
	},
	chose: func(s *scene, i int, target string) finding {
		if before := s.previous(i); before != none {
			return finding{"went on to " + target + s.score(s.nodeAt(i)) + ", the next best, after " + s.did(before), before}
		}
		return said("chose " + target + s.score(s.nodeAt(i)) + ", as no other child scored more" + s.values(s.at))
	},
}

// score spells a child's score in brackets, as far as the trace has it.
func (s *scene) score(child *node) string {
	for child.Subtree != "" && len(child.children) == 1 {
		child = &s.nodes[child.children[0]]
	}
	if child.Rules().PortFor(spec.Score) == nil {
		return " (score 0)"
	}
	if text := strings.Join(strings.Fields(child.Use().Text(spec.Score)), " "); text != "" {
		return " (score " + text + ")"
	}
	return ""
}

var byName = family{
	leftOut: func(s *scene, _ *node) finding { return said("chose " + s.who(s.last) + " " + s.naming()) },
	chose:   func(s *scene, _ int, target string) finding { return said("chose " + target + " " + s.naming()) },
}

func (s *scene) naming() string {
	if otherwise, chosen := s.Use().Text(spec.Otherwise), s.nodeAt(s.last); otherwise != "" && (otherwise == chosen.Name || otherwise == chosen.Subtree) {
		return "as its default, since " + s.attrFor(spec.Picks) + " named no other child" + s.values(s.at)
	}
	return "because " + s.attrFor(spec.Picks) + " named it" + s.values(s.at)
}

var through = family{
	gave: func(s *scene) finding {
		if s.status != spec.Success {
			return nothing
		}
		return finding{s.did(s.last) + " for the last of its items" + s.portsFor(spec.Items), s.last}
	},
	chose: func(s *scene, i int, target string) finding {
		if before := s.previous(i); before != none {
			return finding{"went on to the next item after " + s.did(before), before}
		}
		return nothing
	},
}
