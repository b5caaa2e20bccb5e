package why

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
)

// pipeline is PipelineSequence and NonblockingSequence, which leave earlier children running.
var pipeline = family{
	leftOut: func(s *scene, _ *node) finding { return s.stoppedAt(s.last) },
	cutOff: func(s *scene, _ int) finding {
		return finding{s.verb(s.at) + " as soon as " + s.did(s.last), s.last}
	},
	gave: func(s *scene) finding {
		if i := s.lastWith(bt.Running); s.status == bt.Running && i != none {
			return handsUp(i)
		}
		return s.linearGave(bt.Success)
	},
	chose: func(s *scene, i int, target string) finding {
		if before := s.previous(i); before != none && s.statusOf(before) == bt.Running {
			return said("went on to " + target + " without waiting for " + s.which(before))
		}
		return nothing
	},
}

const positionPort = "current_child_idx"

var persistent = family{
	withheld: func(s *scene) string { return "found " + s.attr(positionPort) + " past its last child" },
	leftOut: func(s *scene, child *node) finding {
		if child.position > s.positionOf(s.front) {
			return s.stoppedAt(s.last)
		}
		text := "began at " + s.who(s.front) + ", where " + s.attr(positionPort) + " pointed"
		if s.latest(child.UID, returned, s.at).order != 0 {
			text += "; " + s.recall(child.UID, s.at)
		}
		return said(text)
	},
	gave: linear(bt.Success).gave,
	chose: func(s *scene, i int, target string) finding {
		if i != s.front || s.positionOf(i) == 0 {
			return nothing
		}
		return said("began at " + target + ", where " + s.attr(positionPort) + " pointed")
	},
}

const retriesPort = "number_of_retries"

var recovery = family{
	withheld: func(s *scene) string { return "had no attempts to make" + s.ports(retriesPort) },
	leftOut: func(s *scene, child *node) finding {
		switch {
		case child.position == 0 && s.statusOf(s.last) == bt.Running:
			return said("was busy with its recovery " + s.who(s.last) + ", since " + s.recall(child.UID, s.at))
		case child.position == 0:
			return finding{"gave up when its recovery " + s.did(s.last), s.last}
		case s.statusOf(s.last) == bt.Failure:
			return finding{"had no retries left" + s.ports(retriesPort) + " when " + s.did(s.last), s.last}
		}
		return finding{"recovers only after a failure, and " + s.did(s.last), s.last}
	},
	gave: func(s *scene) finding {
		switch {
		case s.status != bt.Failure:
			return nothing
		case s.positionOf(s.last) == 0:
			return finding{s.did(s.last) + " with no retries left" + s.ports(retriesPort), s.last}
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
		case s.status == bt.Skipped:
			return s.linearGave(bt.Success)
		case s.status != bt.Failure:
			return nothing
		case s.statusOf(s.last) == bt.Success:
			return said("without wrap_around it fails whenever its last child ends, although " + s.did(s.last))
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

var rateController = family{
	withheld: func(s *scene) string {
		text := "was waiting for its next period" + s.ports("hz")
		if len(s.children) > 0 && s.latest(s.children[0], returned, s.at).Status == bt.Success {
			text += " after " + s.sinceSuccess()
		}
		return text
	},
	chose: func(s *scene, _ int, target string) finding {
		if s.event(s.at).Kind != record.Running {
			return nothing
		}
		return said("started " + target + " for a new period" + s.ports("hz"))
	},
}

var singleTrigger = withholding(func(s *scene) string {
	return "fires once until its parent resets it, and had ended" + s.when(s.latest(s.UID, returned, s.at))
})
