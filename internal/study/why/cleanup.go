package why

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The control that runs a cleanup after its work, and the cleanups that a halt of it leaves to the instance.

var cleanUp = family{
	leftOut: func(s *scene, child *node) finding {
		switch {
		case child.position == 0:
			return said("was busy with its cleanup " + s.who(s.last) + ", since " + s.recall(child.UID, s.at))
		case s.statusOf(s.last) == spec.Running:
			return finding{"runs its cleanup only when its work has ended, and " + s.did(s.last), s.last}
		case s.status == spec.Skipped:
			return finding{"had nothing to clean up, since " + s.did(s.last), s.last}
		}
		return said("waits for the cleanups that are left inside " + s.who(s.last))
	},
	gave: func(s *scene) finding {
		isCleanup := s.positionOf(s.last) == 1
		switch before := s.previous(s.last); {
		case s.status == spec.Running && s.statusOf(s.last) != spec.Running:
			return said("it waited for the cleanups that are left inside " + s.who(s.last))
		case !isCleanup || s.status == spec.Running:
			return nothing
		case s.statusOf(s.last) == spec.Failure:
			return finding{"its cleanup " + s.did(s.last), s.last}
		case before != none:
			return finding{s.did(before) + ", and its cleanup " + s.who(s.last) + " has ended", before}
		}
		return said(s.recall(s.children[0], s.at) + ", and its cleanup " + s.who(s.last) + " has ended")
	},
	chose: func(s *scene, i int, target string) finding {
		switch before := s.previous(i); {
		case s.positionOf(i) == 0 && s.event(s.at).Kind == record.Running:
			return said("had waited for an earlier cleanup to end, and then started " + target)
		case s.positionOf(i) == 0:
			return nothing
		case before != none:
			return finding{"cleans up with " + target + " after " + s.did(before), before}
		}
		return said("cleans up with " + target + " after " + s.recall(s.children[0], i))
	},
}

// isLeft reports whether event i is that of a cleanup which the instance itself ticked, or which the program cut off.
func (x *Explainer) isLeft(i int) bool {
	uid := x.event(i).UID
	return x.left.At(i) == uid || i < x.tick.Before && x.header.IsCleanup(uid)
}

// leftBy says why the left cleanup of event i started. The clause has its parent as its subject.
func (t *teller) leftBy(i int, target string) string {
	when := " earlier"
	if m := t.latest(t.nodeAt(i).Parent, over, i); m.Kind == record.Halt {
		when = t.when(m)
	}
	return "was halted" + when + ", which left " + target + " to run as its cleanup, after the root"
}

// heldUp says why a cleanup got no tick from the instance, if something kept it from that.
func (t *teller) heldUp(uid int, cleanup *node) string {
	if !t.header.IsCleanup(cleanup.UID) {
		return ""
	}
	work := t.nodes[cleanup.Parent].children[0]
	if len(t.tick.Faults) > 0 && (t.header.IsWithin(t.tick.Faults[0].UID, cleanup.UID) || t.lastTick(work) == none && t.wasRunning(cleanup.UID)) {
		return t.fault(uid)
	}
	for i := range slices.Backward(t.left) {
		if t.isLeft(i) && t.event(i).Status == spec.Running && t.header.IsWithin(t.event(i).UID, work) && t.latest(work, over, i).order > t.latest(work, started, i).order {
			return t.ancestor(uid, cleanup.Parent) + " has its cleanup wait for " + t.who(i) + ", a cleanup inside its work, which was running."
		}
	}
	return ""
}

func (t *teller) wasRunning(uid int) bool {
	return t.latest(uid, started, 0).order > t.latest(uid, over, 0).order
}
