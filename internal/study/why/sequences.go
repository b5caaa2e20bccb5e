package why

import (
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The controls that go through their children in order.

var linear = family{leftOut: (*scene).linearLeftOut, gave: (*scene).linearGave}

// goOn is the result that lets the node go on to its next child.
func (s *scene) goOn() spec.Status {
	if s.Rules().GoOn.Has(spec.Fails) {
		return spec.Failure
	}
	return spec.Success
}

func (s *scene) linearLeftOut(child *node) finding {
	goOn := s.goOn()
	switch {
	case child.position < s.positionOf(s.front) && s.event(s.at).Kind == record.Start:
		return said("remembered its place and began at " + s.who(s.front) + ", since " + s.recall(child.UID, s.at))
	case child.position < s.positionOf(s.front):
		return said("resumed at " + s.who(s.front) + ", since " + s.recall(child.UID, s.at))
	case s.statusOf(s.last) == goOn && !s.Rules().Yields:
		return s.cutShort("")
	case s.statusOf(s.last) == goOn:
		return finding{"yielded after " + s.did(s.last) + ", and goes on in the next tick", s.last}
	}
	return s.stoppedAt(s.last)
}

// cutShort is for a node that stands between two children though it cannot yield, as in a tick that was pieced together.
func (s *scene) cutShort(subject string) finding {
	s.vague = true
	return finding{subject + "had not yet gone on after " + s.did(s.last) + ", so this may be only a part of a tick, as at a breakpoint", s.last}
}

func (s *scene) linearGave() finding {
	goOn := s.goOn()
	switch {
	case s.status == spec.Running && s.statusOf(s.last) == goOn && !s.Rules().Yields:
		return s.cutShort("it ")
	case s.status == spec.Running && s.statusOf(s.last) == goOn:
		return finding{"it yielded after " + s.did(s.last), s.last}
	case len(s.children) == 1 && s.statusOf(s.last) == s.status:
		return handsUp(s.last)
	case s.status == spec.Skipped:
		return finding{"all its children were skipped, the last being " + s.who(s.last), s.last}
	case s.status != goOn:
		return nothing
	}
	last := s.lastWith(goOn)
	if last == none {
		last = s.last
	}
	if goOn == spec.Success && last == s.last {
		return finding{"its last step " + s.did(last), last}
	}
	if goOn == spec.Success {
		return finding{"it came to its end when " + s.did(last), last}
	}
	return finding{"none of its children succeeded: " + s.roll(), last}
}

// roll says what the last few children did in this tick.
func (s *scene) roll() string {
	const most = 4
	var all []string
	for _, i := range s.kids[max(len(s.kids)-most, 0):] {
		all = append(all, s.did(i))
	}
	if len(all) < len(s.children) {
		return "in the end " + plural.List(all)
	}
	return plural.List(all)
}

var reactive = family{
	leftOut: (*scene).linearLeftOut,
	gave:    (*scene).linearGave,
	cutOff: func(s *scene, halt int) finding {
		for _, i := range s.kids {
			if i > halt {
				return s.takeover("halted it first (_haltFirst) to make way for ", i)
			}
		}
		if s.statusOf(s.last) == spec.Running {
			return s.takeover("switched to ", s.last)
		}
		return s.stoppedAt(s.last)
	},
}

// takeover names the branch that took over in event i, and the last result that let the tick go that way.
func (s *scene) takeover(how string, i int) finding {
	text, leaf, behind := how+s.who(i), i, s.previous(i)
	for kids := s.ticked(leaf); len(kids) > 0; kids = s.ticked(leaf) {
		if leaf = kids[len(kids)-1]; len(kids) > 1 {
			behind = kids[len(kids)-2]
		}
	}
	switch {
	case leaf != i && s.event(leaf).Kind == record.Start && s.statusOf(leaf) == spec.Running:
		text += ", which started " + s.who(leaf)
	case behind == none || s.statusOf(i) != spec.Running:
		return finding{text + ", an earlier child, which " + s.verb(i), i}
	}
	if behind == none {
		return said(text)
	}
	return finding{text + " after " + s.did(behind), behind}
}

var tryCatch = family{
	leftOut: func(s *scene, child *node) finding {
		catch := len(s.children) - 1
		switch {
		case child.position == catch:
			return finding{"runs its last child only after a failure, and " + s.did(s.last), s.last}
		case s.positionOf(s.front) == catch:
			return said("was busy with its last child " + s.who(s.front) + ", since " + s.caught())
		case child.position > s.positionOf(s.front) && s.positionOf(s.last) == catch:
			return s.stoppedAt(s.previous(s.last))
		}
		return s.linearLeftOut(child)
	},
	gave: func(s *scene) finding {
		switch before := s.previous(s.last); {
		case s.status != spec.Failure:
			return s.linearGave()
		case before != none:
			return finding{s.did(before) + ", and its last child " + s.who(s.last) + " has run", before}
		}
		return said(s.caught() + ", and its last child " + s.who(s.last) + " has run")
	},
}

// caught recalls the failure that sent a TryCatch to its last child.
func (s *scene) caught() string {
	var newest mark
	for _, uid := range s.children[:len(s.children)-1] {
		if m := s.latest(uid, returned, s.at); m.order > newest.order {
			newest = m
		}
	}
	if newest.order == 0 {
		return "an earlier child failed"
	}
	return s.recall(newest.UID, s.at)
}

// overlap leaves earlier children running.
var overlap = family{
	leftOut: func(s *scene, _ *node) finding { return s.stoppedAt(s.last) },
	cutOff: func(s *scene, _ int) finding {
		return finding{s.verb(s.at) + " as soon as " + s.did(s.last), s.last}
	},
	gave: func(s *scene) finding {
		if i := s.lastWith(spec.Running); s.status == spec.Running && i != none {
			return handsUp(i)
		}
		return s.linearGave()
	},
	chose: func(s *scene, i int, target string) finding {
		if before := s.previous(i); before != none && s.statusOf(before) == spec.Running {
			return said("went on to " + target + " without waiting for " + s.which(before))
		}
		return nothing
	},
}

// persistent begins where a port says.
var persistent = family{
	leftOut: func(s *scene, child *node) finding {
		if child.position > s.positionOf(s.front) {
			return s.stoppedAt(s.last)
		}
		text := "began at " + s.who(s.front) + ", where " + s.attrFor(spec.StartAt) + " pointed"
		if s.latest(child.UID, returned, s.at).order != 0 {
			text += "; " + s.recall(child.UID, s.at)
		}
		return said(text)
	},
	gave: (*scene).linearGave,
	chose: func(s *scene, i int, target string) finding {
		if i != s.front || s.positionOf(i) == 0 {
			return nothing
		}
		return said("began at " + target + ", where " + s.attrFor(spec.StartAt) + " pointed")
	},
}
