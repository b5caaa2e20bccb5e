package why

import "github.com/ticktree/ticktree/internal/tree/spec"

// The controls that turn to another child after a failure.

var recovery = family{
	withheld: func(s *scene) string { return "had no attempts to make" + s.portsFor(spec.Retries) },
	leftOut: func(s *scene, child *node) finding {
		switch {
		case child.position == 0 && s.statusOf(s.last) == spec.Running:
			return said("was busy with its recovery " + s.who(s.last) + ", since " + s.recall(child.UID, s.at))
		case child.position == 0:
			return finding{"gave up when its recovery " + s.did(s.last), s.last}
		case s.statusOf(s.last) == spec.Failure:
			return finding{"had no retries left" + s.portsFor(spec.Retries) + " when " + s.did(s.last), s.last}
		}
		return finding{"recovers only after a failure, and " + s.did(s.last), s.last}
	},
	gave: func(s *scene) finding {
		switch {
		case s.status != spec.Failure:
			return nothing
		case s.positionOf(s.last) == 0:
			return finding{s.did(s.last) + " with no retries left" + s.portsFor(spec.Retries), s.last}
		}
		return finding{s.recall(s.children[0], s.at) + ", and then its recovery " + s.did(s.last), s.last}
	},
	chose: func(s *scene, i int, target string) finding {
		switch before := s.previous(i); {
		case before == none:
			return nothing
		case s.positionOf(i) == 0:
			return finding{"tried " + target + " again after its recovery " + s.did(before), before}
		default:
			return finding{"turned to " + target + " to recover after " + s.did(before), before}
		}
	},
}

var roundRobin = family{
	leftOut: func(s *scene, child *node) finding {
		text := "gave the turn to " + s.which(s.last)
		if child.position < s.positionOf(s.front) {
			return said(text + "; " + s.name(child.UID) + " had its turn" + s.when(s.latest(child.UID, returned, s.at)))
		}
		return finding{text, s.last}
	},
	gave: func(s *scene) finding {
		switch {
		case s.status == spec.Skipped:
			return s.linearGave()
		case s.status != spec.Failure:
			return nothing
		case s.statusOf(s.last) == spec.Success:
			return said("without " + s.Rules().NameFor(spec.Wraps) + " it fails whenever its last child ends, although " + s.did(s.last))
		}
		return finding{"it had no child left to try after " + s.did(s.last), s.last}
	},
	chose: func(s *scene, i int, target string) finding {
		if i != s.front || s.positionOf(i) == 0 {
			return nothing
		}
		return said("gave " + target + " the next turn after " + s.recall(s.children[s.positionOf(i)-1], i))
	},
}
