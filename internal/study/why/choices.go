package why

import (
	"fmt"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The controls that choose one child, and those that run all at once.

var branch = family{
	leftOut: func(s *scene, _ *node) finding {
		switch {
		case s.positionOf(s.front) > 0:
			return said("stayed with " + s.who(s.front) + ", which it chose when its condition " + s.recall(s.children[0], s.at))
		case s.last != s.front:
			return finding{"chose " + s.who(s.last) + " because its condition " + s.did(s.front), s.front}
		}
		return finding{"took no branch because its condition " + s.did(s.front), s.front}
	},
	chose: func(s *scene, i int, target string) finding {
		if i == s.front {
			return nothing
		}
		return finding{"chose " + target + " when its condition " + s.did(s.front), s.front}
	},
}

var switcher = family{
	leftOut: func(s *scene, _ *node) finding { return said("chose " + s.who(s.last) + " because " + s.match()) },
	chose:   func(s *scene, _ int, target string) finding { return said("chose " + target + ", as " + s.match()) },
}

func (s *scene) match() string {
	matched := "no case"
	if cases, chosen := s.Rules().NamesFor(spec.Case), s.positionOf(s.last); chosen < len(cases) {
		matched = s.attr(cases[chosen])
	}
	return s.attrFor(spec.Subject) + " matched " + matched + s.values(s.at)
}

var modes = family{
	leftOut: func(s *scene, _ *node) finding { return said(s.mode() + ", and ran " + s.who(s.last)) },
	chose:   func(s *scene, _ int, _ string) finding { return said(s.mode()) },
	gave: func(s *scene) finding {
		if s.statusOf(s.last) == s.status {
			return nothing
		}
		return finding{"it " + s.mode() + " when " + s.did(s.last), s.last}
	},
}

func (s *scene) mode() string {
	if all, at := s.Rules().Words.Modes, s.positionOf(s.last); at < len(all) {
		return s.say(all[at], "")
	}
	return "was in the mode of " + s.who(s.last)
}

var parallel = family{
	withheld: func(s *scene) string {
		return s.verb(s.at) + " on the results that its children had given" + s.limits()
	},
	leftOut: func(s *scene, child *node) finding {
		if s.status == spec.Running || child.position < s.positionOf(s.last) || s.kept(child.UID) != spec.Idle {
			return said("does not tick a finished child again, and " + s.recall(child.UID, s.at))
		}
		return s.parallelEnd()
	},
	cutOff: func(s *scene, _ int) finding { return s.parallelEnd() },
	gave: func(s *scene) finding {
		switch decider := s.lastWith(s.status); {
		case s.status == spec.Skipped:
			return s.linearGave()
		case s.status == spec.Running && decider != none:
			return handsUp(decider)
		case s.status == spec.Running && s.lastWith(spec.Skipped) != none:
			skipped := s.lastWith(spec.Skipped)
			return finding{"it had reached neither threshold" + s.limits() + ", with no child left running: " + s.did(skipped), skipped}
		case s.status == spec.Running:
			return finding{"too few of its children had finished" + s.limits() + ": " + s.roll(), s.last}
		case decider != none:
			return finding{s.did(decider) + ", and so " + s.tally(), decider}
		}
		for _, uid := range s.children {
			if s.kept(uid) == s.status {
				return said(s.recall(uid, s.at) + ", and so " + s.tally())
			}
		}
		return finding{s.did(s.last) + ", and " + s.tally(), s.last}
	},
	chose: func(*scene, int, string) finding { return said("runs its children side by side") },
}

func (s *scene) limits() string {
	given := s.portsFor(spec.Successes, spec.Failures)
	if given == "" && s.status == spec.Failure && s.Use().Text(spec.Failures) == "1" && s.File != "" { // a trace without files may lack attributes too
		return " (by default one failure is enough)"
	}
	return given
}

func (s *scene) parallelEnd() finding {
	return finding{s.verb(s.at) + " as soon as " + s.did(s.last) + s.limits(), s.last}
}

// kept returns the result that a child gave in this run of a Parallel, or Idle.
func (s *scene) kept(uid int) spec.Status {
	m := s.latest(uid, returned, s.at)
	inThisRun := m.order > s.latest(s.UID, over, s.at).order &&
		(s.event(s.at).Kind == record.Running || m.Tick == s.tick.Number)
	if inThisRun && m.Status != spec.Skipped {
		return m.Status
	}
	return spec.Idle
}

func (s *scene) tally() string {
	count := 0
	for _, uid := range s.children {
		switch kept := s.kept(uid); {
		case kept == s.status:
			count++
		case s.event(s.at).Kind == record.Running && s.latest(s.UID, started, s.at).order == 0:
			return "it had its result" + s.limits() // the trace lacks part of this run
		}
	}
	text := fmt.Sprintf("%d of its %d children had %s", count, len(s.children), verbFor(s.status))
	fatal, _ := strconv.Atoi(s.Attrs[s.Rules().NameFor(spec.Failures)])
	if fatal < 0 {
		fatal += len(s.children) + 1
	}
	if s.status == spec.Failure && count < fatal && !s.Rules().WaitsForAll {
		text += ", which left too few to succeed"
	}
	return text + s.limits()
}
