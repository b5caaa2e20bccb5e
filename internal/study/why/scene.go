package why

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A finding is a clause, and the event to explain next.
type finding struct {
	text string
	next int
}

var nothing = finding{"", none}

func said(text string) finding { return finding{text, none} }

// handsUp is the finding that a node only returned what event i did.
func handsUp(i int) finding { return finding{"", i} }

// A scene is one tick of a node, with the ticks of its children.
type scene struct {
	*teller
	*node
	family
	at          int
	status      spec.Status
	kids        []int
	front, last int // of kids, or none
}

func (t *teller) scene(i int) *scene {
	n := t.nodeAt(i)
	s := &scene{teller: t, node: n, family: familyOf(n.Rules()), at: i, status: t.event(i).Status, kids: t.ticked(i), front: none, last: none}
	if len(s.kids) > 0 {
		s.front, s.last = s.kids[0], s.kids[len(s.kids)-1]
	}
	return s
}

func (s *scene) statusOf(i int) spec.Status { return s.event(i).Status }

func (s *scene) positionOf(i int) int { return s.nodeAt(i).position }

// lastWith returns the last tick of a child that had a status.
func (s *scene) lastWith(status spec.Status) int {
	for _, i := range slices.Backward(s.kids) {
		if s.statusOf(i) == status {
			return i
		}
	}
	return none
}

func (s *scene) stoppedAt(i int) finding { return finding{"stopped at " + s.which(i), i} }

// portsFor spells those of the ports with some roles that are given, in brackets.
func (s *scene) portsFor(roles ...spec.Role) string {
	var names []string
	for _, role := range roles {
		names = append(names, s.Rules().NamesFor(role)...)
	}
	return s.ports(names...)
}

func (s *scene) attrFor(role spec.Role) string { return s.attr(s.Rules().NameFor(role)) }

// alone says why the node ticked no child, or for a leaf why it gave its result. It is "" if that does not apply.
func (s *scene) alone() string {
	switch words := s.Rules().Words; {
	case s.last != none:
		return ""
	case s.withheld != nil:
		return s.withheld(s)
	case s.status == spec.Success && words.AloneSuccess != "":
		return s.say(words.AloneSuccess, "")
	default:
		return s.say(words.Alone, "")
	}
}

// result says why event i had its status. The clause stands alone.
func (t *teller) result(i int) finding {
	if t.event(i).Kind == record.Guard {
		return said(t.guard(i))
	}
	s := t.scene(i)
	if text := s.alone(); text != "" {
		return said("it " + text)
	}
	if s.last != none && s.gave != nil {
		if f := s.gave(s); f != nothing {
			return f
		}
	}
	switch reason := t.event(i).Reason; {
	case len(s.children) == 0:
		return nothing
	case s.last != none && s.statusOf(s.last) == s.status:
		return handsUp(s.last)
	case s.last != none:
		t.vague = true
		return finding{"its own logic decided so after " + t.did(s.last), s.last}
	case reason != "":
		t.vague = true
		return said(`its own logic decided so ("` + reason + `")`)
	}
	t.vague = true
	return said("its own logic decided so, without ticking a child")
}

// passedOver says why a child was not ticked. The clause has the scene's node as its subject, as do those below.
func (s *scene) passedOver(child *node) finding {
	s.cite(s.markOf(s.at).Cause)
	if s.event(s.at).Kind == record.Guard {
		return said(s.verb(s.at) + " because " + s.guard(s.at))
	}
	if text := s.alone(); text != "" {
		return said(text)
	}
	if s.last != none && s.leftOut != nil {
		if f := s.leftOut(s, child); f != nothing {
			return f
		}
	}
	return s.ownLogic()
}

// ownLogic says what can be seen of a node whose rule is not known.
func (s *scene) ownLogic() finding {
	s.vague = true
	if s.last == none {
		return said(s.verb(s.at) + " without ticking a child, by its own logic")
	}
	return finding{s.verb(s.at) + ", by its own logic, after " + s.did(s.last), s.last}
}

// halts says why the child was halted in event i.
func (s *scene) halts(i int) finding {
	s.cite(s.markOf(s.at).Cause)
	if s.last != none && s.cutOff != nil {
		return s.cutOff(s, i)
	}
	return s.passedOver(s.nodeAt(i))
}

// cameTo says why the child was started in event i, or nothing if it simply comes first.
func (s *scene) cameTo(i int, target string) finding {
	if s.event(s.at).Kind == record.Halt {
		return said("was halted, and ticked " + target + " on the way out" + s.portsFor(spec.OnHalt))
	}
	if s.chose != nil {
		if f := s.chose(s, i, target); f != nothing {
			return f
		}
	}
	switch before := s.previous(i); {
	case before != none && s.event(before).UID == s.event(i).UID:
		return said("started " + target + " again")
	case before != none:
		return finding{"went on to " + target + " after " + s.did(before), before}
	case s.positionOf(i) > 0 && s.Rules().Flow != spec.Unknown:
		return said("went on to " + target + " after " + s.recall(s.children[s.positionOf(i)-1], i))
	case s.positionOf(i) > 0:
		return said("chose " + target + " by its own logic")
	case s.event(s.at).Kind == record.Running && len(s.children) > 1:
		return said("began again at " + target + ", its first child")
	case s.event(s.at).Kind == record.Running:
		return said("was running, and started " + target)
	}
	return nothing
}
