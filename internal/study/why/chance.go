package why

import (
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The flows that draw.

var shuffled = family{
	leftOut: func(s *scene, child *node) finding {
		switch ended := s.latest(child.UID, returned, s.at); {
		case s.Use().LeavesOut(child.position):
			return said("never draws it, since its weight is 0" + s.odds())
		case s.event(s.at).Kind == record.Running && ended.order > s.latest(s.UID, over, s.at).order:
			return said("tries each child once, and " + s.recall(child.UID, s.at))
		case s.statusOf(s.last) != s.goOn() && s.statusOf(s.last) != spec.Skipped:
			if s.event(s.last).Kind == record.Running {
				return finding{"stayed with the child that it had drawn" + s.odds() + ", " + s.which(s.last), s.last}
			}
			return finding{"drew at random" + s.odds() + s.values(s.at) + " and stopped at " + s.which(s.last), s.last}
		case s.odds() != "" && s.event(s.at).Kind == record.Start:
			return said("leaves out a child whose weight is 0" + s.odds() + s.values(s.at))
		}
		return said("had no child left to draw" + s.odds())
	},
	gave: (*scene).linearGave,
	chose: func(s *scene, i int, target string) finding {
		text := "drew " + target + " at random" + s.odds() + s.values(s.at)
		if before := s.previous(i); before != none {
			return finding{text + " after " + s.did(before), before}
		}
		return said(text)
	},
}

func (s *scene) odds() string { return s.portsFor(spec.Weights) }

var pausing = family{
	withheld: func(s *scene) string {
		if s.status == spec.Running {
			return s.say(s.Rules().Words.Alone, "")
		}
		return rounds.withheld(s)
	},
	gave:  rounds.gave,
	chose: decorator.chose,
}

// A draw is an outcome, and the tick in which it came.
type draw struct {
	tick    int
	outcome int64
}

// drawn spells the time for which a node waits. A leaf draws that at its start, and a decorator when its child ends.
func (s *scene) drawn() string {
	if s.timeless || s.drew.tick == s.tick.Number && s.links[s.first].again != none { // it may have drawn several times
		return ""
	}
	began := s.latest(s.UID, started, s.at+1)
	if len(s.children) > 0 {
		began = s.latest(s.children[0], returned, s.at)
	}
	if began.order == 0 || began.Tick != s.drew.tick {
		return ""
	}
	return " (" + s.Rules().Draws.Spell(s.drew.outcome) + ")"
}
