package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// mostEvents is how many of one node's events in one tick are told. A loop can make thousands.
const mostEvents = 4

// tell gives a line to each thing that a node did in the tick.
func (t *teller) tell(uid int) [][]Span {
	var events []int
	for i := t.nodes[uid].first; i != none; i = t.links[i].again {
		events = append(events, i)
	}
	if t.header.Flat {
		return [][]Span{t.spans(t.withoutTree(uid, events))}
	}
	var lines []string
	for k, i := range events {
		subject := "Then it"
		if k == 0 {
			subject = t.name(uid)
		}
		switch untold := len(events) - mostEvents; {
		case untold > 0 && k == mostEvents-1:
			lines = append(lines, fmt.Sprintf("(%d more of its events in this tick are left out.)", untold))
		case k >= mostEvents-1 && k < len(events)-1:
		case t.event(i).Kind == record.Halt:
			lines = append(lines, t.halted(i, subject, k == 0))
		case k > 0 && t.haltedByGuard(events[k-1]):
			lines = append(lines, "Then it "+t.verb(i)+" for the same reason.")
		default:
			lines = append(lines, t.wasTicked(i, subject, k == 0))
		}
	}
	switch {
	case t.tick.IsLastHalt() && len(events) == 0:
		lines = append(lines, t.name(uid)+" was not running when the program halted the tree"+t.now()+".")
	case t.tick.IsLastHalt():
		if len(t.tick.Faults) > 0 {
			lines = append(lines, "The halt had a fault ("+t.tick.Faults[0].Message+").")
		}
	case len(events) == 0:
		lines = append(lines, t.notTicked(uid, t.name(uid), t.now()))
	case t.lastTick(uid) == none && t.haltedByProgram(t.topHalt(events[len(events)-1])):
		lines = append(lines, t.notTicked(uid, "Then it", ""))
	}
	told := make([][]Span, len(lines))
	for i, line := range lines {
		told[i] = t.spans(line)
	}
	return told
}

// close ends a sentence with a finding, and follows that down to its leaf.
func (t *teller) close(f finding) string {
	text := f.text + "."
	for i := f.next; i != none && !slices.Contains(t.followed, i); i = f.next {
		t.followed = append(t.followed, i)
		if f = t.because(i); f.text == "" {
			break
		}
		text += " " + t.typed(t.event(i).UID) + " " + t.verb(i) + " because " + f.text + "."
	}
	return text
}

// because says why event i had its result. It leaves out the nodes that only handed a result up.
func (t *teller) because(i int) finding {
	for j := i; ; {
		named, causes := len(t.named), len(t.causes)
		f := t.result(j)
		switch {
		case f.text == "" && f.next != none:
			j = f.next
		case j == i:
			return f
		default:
			t.named, t.causes = t.named[:named], t.causes[:causes]
			return finding{t.did(j), j}
		}
	}
}

// ancestor introduces above, as seen from uid.
func (t *teller) ancestor(uid, above int) string {
	if t.nodes[uid].Parent == above {
		return "its parent " + t.typed(above)
	}
	return "its ancestor " + t.typed(above)
}

func (t *teller) notTicked(uid int, subject, when string) string {
	text := subject + " was not ticked" + when + ": "
	for child := &t.nodes[uid]; child.Parent != 0; child = &t.nodes[child.Parent] {
		if why := t.heldUp(uid, child); why != "" {
			return text + why
		}
		if i := t.lastTick(child.Parent); i != none && t.mayHideTick(i, child) {
			t.vague = true
			return subject + " did not change its status" + when + ", and the bag does not show whether " + t.ancestor(uid, child.Parent) + " came to it."
		} else if i != none {
			return text + t.ancestor(uid, child.Parent) + " " + t.close(t.scene(i).passedOver(child))
		}
	}
	if t.tick.CleanupsOnly {
		return text + "the root had ended or been halted, and the tick was only for the cleanups that were left."
	}
	if len(t.tick.Faults) == 0 {
		t.vague = true
		return text + "the trace has no event of the root in this tick."
	}
	if uid < t.tick.Faults[0].UID && len(t.tick.Events) > t.tick.Before {
		text += "the tick went past it, and then "
	}
	return text + t.fault(uid)
}

func (t *teller) fault(uid int) string {
	f := t.tick.Faults[0]
	t.cite(Cause{Tick: t.tick.Number, UID: f.UID, Kind: Fault})
	place := ""
	if f.UID == uid {
		place = " in it"
	} else if f.UID != 0 {
		place = " in " + t.name(f.UID)
	}
	return "a fault" + place + " stopped the tick (" + f.Message + ")."
}

func (t *teller) wasTicked(i int, subject string, isFirst bool) string {
	e, when := t.event(i), ""
	if isFirst {
		when = t.now()
	}
	var text string
	switch verb := t.verb(i); {
	case e.Status == spec.Running && e.Kind == record.Start:
		text = subject + " started" + when + " and was running"
	case e.Status == spec.Running:
		text = subject + " was still running" + when
	default:
		text = subject + " " + verb + when
	}
	t.followed = append(t.followed, i)
	f, again := t.because(i), " It"
	if f.text == "" {
		text += "."
	} else {
		text += " because " + t.close(f)
	}
	if f.next != none { // "it" would be the last node named
		again = " " + t.name(e.UID)
	}
	switch {
	case e.Kind == record.Start && t.nodeAt(i).Parent != 0:
		return text + again + " was ticked because " + t.close(t.reached(i))
	case e.Kind == record.Running && f.text == "" && !t.timeless:
		return text + " It had started" + t.ago(t.latest(e.UID, started, i)) + "."
	}
	return text
}

// reached finds the nearest ancestor that had a reason to go the way of event i.
func (t *teller) reached(i int) finding {
	uid := t.event(i).UID
	for j := i; ; j = t.links[j].owner {
		n, owner := t.nodeAt(j), t.links[j].owner
		switch {
		case t.left.At(j) == n.UID && j == i:
			return said(t.ancestor(uid, n.Parent) + " " + t.leftBy(j, "it"))
		case t.left.At(j) == n.UID:
			return said(t.ancestor(uid, n.Parent) + " " + t.leftBy(j, t.name(n.UID)))
		case n.Parent == 0:
			return said("it comes first under the root, " + t.typed(n.UID))
		case owner == none || owner >= t.sweep:
			return said(t.ancestor(uid, n.Parent) + " came to it; a fault later kept that node from ending its tick")
		}
		target := "it"
		if j != i {
			target = t.name(n.UID)
		}
		if f := t.scene(owner).cameTo(j, target); f.text != "" {
			return finding{t.ancestor(uid, n.Parent) + " " + f.text, f.next}
		}
	}
}

// topHalt returns the outermost halt that halt i is part of.
func (t *teller) topHalt(i int) int {
	for !t.haltedByGuard(i) && t.links[i].owner != none && t.event(t.links[i].owner).Kind == record.Halt {
		i = t.links[i].owner
	}
	return i
}

func (t *teller) haltedByGuard(i int) bool {
	if t.links[i].again != i+1 || i < t.tick.Before || t.event(i+1).Kind != record.Guard {
		return false
	}
	e := t.event(i + 1)
	return e.Guard == def.While || e.Guard == forced || e.Guard == "" && e.Status == spec.Skipped
}

func (t *teller) haltedByProgram(top int) bool {
	return (t.nodeAt(top).Parent == 0 || top < t.tick.Before && t.isLeft(top)) && !t.haltedByGuard(top) && (top < t.sweep || t.links[top].again != none)
}

func (t *teller) halted(i int, subject string, isFirst bool) string {
	uid, top := t.event(i).UID, t.topHalt(i)
	text, branch := subject+" "+t.verb(i), t.nodeAt(top)
	if t.haltedByProgram(top) {
		text += strings.Replace(t.now(), " at ", " before ", 1)
		if t.tick.Reset {
			return text + ": the program reset the tree."
		}
		if branch.Parent != 0 {
			return text + ": the program cut the cleanup off, as Run and Stop do at their limit."
		}
		return text + ": the program halted the tree."
	}
	if isFirst {
		text += t.now()
	}
	switch owner := t.links[top].owner; {
	case t.haltedByGuard(top) && top == i:
		t.cite(t.markOf(top + 1).Cause)
		return text + ": " + t.guard(top+1) + "."
	case t.haltedByGuard(top):
		return text + ": " + t.ancestor(uid, branch.UID) + " " + t.verb(top) + " because " + t.guard(top+1) + "."
	case len(t.tick.Faults) > 0 && (owner == none || top >= t.sweep):
		return text + ": " + t.fault(uid)
	case owner == none:
		t.vague = true
		return text + "; the trace does not show by what."
	default:
		return text + ": " + t.ancestor(uid, branch.Parent) + " " + t.close(t.scene(owner).halts(top)) + t.successor(owner)
	}
}

// successor names the branch that an ancestor started in place of the one that ended in event i, if one did.
func (t *teller) successor(i int) string {
	for above := t.links[i].owner; above != none && t.event(i).Status != spec.Running; i, above = above, t.links[above].owner {
		s := t.scene(above)
		sideBySide := s.Rules().Flow == spec.SideBySide || s.Rules().GoOn.Has(spec.Runs)
		if s.last > i && !sideBySide && t.event(s.last).Status == spec.Running && t.event(s.last).Kind == record.Start &&
			t.event(s.last).UID != t.event(i).UID && t.event(above).Status == spec.Running {
			t.cite(t.markOf(s.last).Cause)
			return " Then " + t.who(s.last) + " took over."
		}
	}
	return ""
}
