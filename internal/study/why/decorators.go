package why

import "github.com/ticktree/ticktree/bt"

// The decorators, and the leaves whose result has a reason in the tree.

func mapping(rule string) family {
	return family{gave: func(s *scene) finding {
		if s.statusOf(s.last) == s.status {
			return nothing
		}
		return finding{rule + s.which(s.last), s.last}
	}}
}

func steady(rule string) family {
	return family{gave: func(s *scene) finding {
		if s.statusOf(s.last) == s.status {
			return nothing
		}
		return said(rule + s.ports("msec") + ", although " + s.did(s.last))
	}}
}

func rounds(port, noun string, again bt.Status) family {
	return family{
		withheld: func(s *scene) string { return "had no " + noun + " to make" + s.ports(port) + s.values(s.at) },
		gave: func(s *scene) finding {
			switch {
			case s.statusOf(s.last) != again:
				return nothing
			case s.status == bt.Running:
				return finding{s.did(s.last) + ", and it had " + noun + " left" + s.ports(port), s.last}
			}
			return finding{s.did(s.last) + " in the last of its " + noun + s.ports(port), s.last}
		},
	}
}

// withholding makes the family of a node that has one reason not to tick a child.
func withholding(reason func(*scene) string) family { return family{withheld: reason} }

// sinceSuccess tells of the last success of a decorator's child.
func (s *scene) sinceSuccess() string {
	return s.name(s.children[0]) + " succeeded" + s.ago(s.latest(s.children[0], succeeded, s.at))
}

func (s *scene) sinceStart() string {
	if m := s.latest(s.UID, started, s.at+1); !s.timeless && m.Tick != s.tick.Number {
		return ", having started" + s.ago(m)
	}
	return ""
}

var (
	loop = family{
		withheld: func(s *scene) string { return "had no item left" + s.ports("queue") },
		gave:     mapping("it goes on to the next item after ").gave,
	}
	runOnce = withholding(func(s *scene) string {
		if len(s.children) == 0 {
			return ""
		}
		return "runs its child only once, and " + s.recall(s.children[0], s.at)
	})
	precondition = withholding(func(s *scene) string { return "found " + s.attr("if") + " false" + s.values(s.at) })
	check        = withholding(func(s *scene) string {
		return "found that " + s.attr("value_A") + " and " + s.attr("value_B") + " differ" + s.values(s.at)
	})
	timeout = withholding(func(s *scene) string { return "ran out of time" + s.ports("msec") + s.sinceStart() })
	delay   = family{
		withheld: func(s *scene) string { return "was waiting out its delay" + s.ports("delay_msec") + s.sinceStart() },
		chose: func(s *scene, _ int, _ string) finding {
			return said("had waited out its delay" + s.ports("delay_msec"))
		},
	}
	cooldown = withholding(func(s *scene) string {
		if len(s.children) == 0 {
			return ""
		}
		return "was cooling down" + s.ports("msec") + " after " + s.sinceSuccess()
	})
	updated = withholding(func(s *scene) string {
		if s.status == bt.Success {
			return "saw a new write to " + s.attr("entry")
		}
		return "saw no new write to " + s.attr("entry")
	})
	sleep = withholding(func(s *scene) string {
		if s.status == bt.Running {
			return "had time left to wait" + s.ports("msec")
		}
		return "had waited its time" + s.ports("msec")
	})
	hysteresis = withholding(func(s *scene) string {
		if s.status == bt.Success {
			return "was on: " + s.attr("value") + " had reached " + s.attr("on") + ", and not " + s.attr("off") + " since" + s.values(s.at)
		}
		return "stays off until " + s.attr("value") + " reaches " + s.attr("on") + s.values(s.at)
	})
	scriptCondition = withholding(func(s *scene) string {
		if s.status == bt.Success {
			return "found " + s.attr("code") + " true" + s.values(s.at)
		}
		return "found " + s.attr("code") + " false" + s.values(s.at)
	})
)
