package why

import (
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A bag holds only changes of status, so a node that has no event may have been ticked all the same.

// withoutTree says what a node did, where the header only lists the nodes.
func (t *teller) withoutTree(uid int, events []int) string {
	t.vague = true
	var did []string
	for _, i := range events[:min(len(events), mostEvents)] {
		switch e := t.event(i); {
		case e.Kind == record.Halt:
			did = append(did, "was halted")
		case e.Status == spec.Running:
			did = append(did, "was running")
		default:
			did = append(did, t.verb(i))
		}
	}
	if did == nil {
		return t.name(uid) + " did not change its status" + t.now() + "."
	}
	return t.name(uid) + " " + strings.Join(did, ", and then ") + t.now() + ". The bag does not say why; with --xml the tree would."
}

// mayHideTick reports whether the parent of event i may have ticked a child of which a bag shows nothing.
func (t *teller) mayHideTick(i int, child *node) bool {
	parent, ticked := t.nodeAt(i), t.ticked(i)
	switch {
	case !t.header.Sparse:
		return false
	case parent.Rules().Flow == spec.Unknown:
		return true
	case len(ticked) == 0:
		return false
	}
	isStranded := t.event(i).Status == spec.Running && !parent.Use().RunsByItself() && !parent.Rules().PassesRunning() &&
		t.event(ticked[len(ticked)-1]).Status != spec.Running
	return isStranded || parent.Rules().Flow == spec.Reactive && child.position < t.nodeAt(ticked[0]).position
}
