package why

import (
	"cmp"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The decorators. Most of what is said of them is in their Specs' own words.

var decorator = family{
	gave: func(s *scene) finding {
		if s.statusOf(s.last) == s.status {
			return nothing
		}
		switch text := s.say(s.Rules().Words.Changes, ""); {
		case text == "":
			return nothing
		case s.Rules().Keeps.Holds == spec.TimedResult: // the child's result is not the cause
			return said(text)
		default:
			return finding{text, s.last}
		}
	},
	chose: func(s *scene, _ int, target string) finding {
		if s.event(s.at).Kind != record.Running {
			return nothing
		}
		return said(s.say(s.Rules().Words.Restarts, target))
	},
}

var rounds = family{
	withheld: func(s *scene) string {
		return "had no " + s.rounds() + " to make" + s.portsFor(spec.Rounds) + s.values(s.at)
	},
	gave: func(s *scene) finding {
		switch {
		case s.statusOf(s.last) != s.goOn():
			return nothing
		case s.status == spec.Running:
			return finding{s.did(s.last) + ", and it had " + s.rounds() + " left" + s.portsFor(spec.Rounds), s.last}
		}
		return finding{s.did(s.last) + " in the last of its " + s.rounds() + s.portsFor(spec.Rounds), s.last}
	},
}

func (s *scene) rounds() string { return cmp.Or(s.say(s.Rules().Words.Rounds, ""), "rounds") }
