package history

import (
	"iter"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Kind is a kind of event to step to. The page knows the names.
type Kind string

// The kinds.
const (
	Halts    Kind = "halt"
	Failures Kind = "failure" // with faults; where no node is named, only those of actions
	Faults   Kind = "fault"
	Overruns Kind = "overrun"
)

// Kinds lists them all.
var Kinds = []Kind{Halts, Failures, Faults, Overruns}

var (
	failed       = withStatus(spec.Failure)
	failedItself = failed &^ withKind(record.Guard) // a guard is a condition
	succeeded    = withStatus(spec.Success)
	ticked       = withKind(record.Start) | withKind(record.Running)

	deedsOf = map[Kind]deeds{Halts: withKind(record.Halt), Failures: failed | faulted, Faults: faulted, Overruns: overran}
)

// A Stepper finds the ticks with one kind of event.
type Stepper struct {
	// PassedOver has the leaves that no model describes, and whose failures were taken for those of conditions.
	PassedOver []int

	history *History
	sought  []sought
}

// A sought is some deeds in one lane.
type sought struct {
	uid        int
	deeds      deeds
	onlyOnsets bool // of ticks in a row, only the first counts
}

// Stepper returns a Stepper for the events of a node, or with UID 0 for those of any.
func (h *History) Stepper(uid int, kind Kind) Stepper {
	if uid != 0 || kind != Failures {
		return Stepper{history: h, sought: []sought{{uid: uid, deeds: deedsOf[kind]}}}
	}
	s := Stepper{history: h, sought: []sought{{deeds: faulted}}}
	for n := range h.leaves() {
		switch {
		case h.lanes[n.UID].ever&failedItself == 0 || n.Category == string(spec.Condition):
		case h.isAction(n):
			s.sought = append(s.sought, sought{uid: n.UID, deeds: failedItself})
		case !h.failsRoutinely(n.UID):
			s.sought = append(s.sought, sought{uid: n.UID, deeds: failedItself, onlyOnsets: true})
		case n.Custom:
			s.PassedOver = append(s.PassedOver, n.UID)
		}
	}
	return s
}

func (h *History) leaves() iter.Seq[*record.Node] {
	return func(yield func(*record.Node) bool) {
		nodes := h.header.Nodes
		for i := range nodes {
			if (i+1 == len(nodes) || nodes[i+1].Parent != nodes[i].UID) && !yield(&nodes[i]) {
				return
			}
		}
	}
}

// isAction reports whether a leaf surely does work. No condition is ever RUNNING, and a built-in that ends at once
// may only be there to give its result.
func (h *History) isAction(n *record.Node) bool {
	return n.Custom && n.Category == string(spec.Action) || h.lanes[n.UID].ever&withStatus(spec.Running) != 0
}

// failsRoutinely tells a condition from an action where nothing else does.
func (h *History) failsRoutinely(uid int) bool {
	const few, share = 3, 10
	failures, _ := h.count(uid, failedItself)
	all, _ := h.count(uid, ticked)
	return failures > few && failures*share > all
}

// stretches yields the first position, and the one after the last, of each series of ticks in which a node did any of want.
func (h *History) stretches(uid int, want deeds) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		l, from := &h.lanes[uid], -1
		if l.ever&want == 0 {
			return
		}
		for _, s := range l.spans {
			switch is := s.deeds()&want != 0; {
			case is && from < 0:
				from = max(s.position(), h.dropped)
			case !is && from >= 0:
				if !yield(from, s.position()) {
					return
				}
				from = -1
			}
		}
		if from >= 0 {
			yield(from, h.end())
		}
	}
}

func (h *History) count(uid int, want deeds) (ticks, stretches int) {
	for from, to := range h.stretches(uid, want) {
		ticks, stretches = ticks+to-from, stretches+1
	}
	return ticks, stretches
}

// Next returns the number of the nearest such tick after n, or before it, or 0 if there is none.
func (s Stepper) Next(n int, forward bool) int {
	h := s.history
	start, nearest, look := h.from(n)-1, h.dropped-1, h.lastOf
	if forward {
		start, nearest, look = h.from(n+1), h.end(), h.firstOf
	}
	for _, want := range s.sought {
		nearest = look(want, start, nearest)
	}
	if nearest < h.dropped || nearest >= h.end() {
		return 0
	}
	return h.at(nearest).Number
}

// firstOf looks from a position up to a limit, which it returns if it finds nothing.
func (h *History) firstOf(want sought, start, limit int) int {
	l := &h.lanes[want.uid]
	for i := max(0, l.find(start)); i < len(l.spans) && l.spans[i].position() < limit; i++ {
		onset := max(l.spans[i].position(), h.dropped)
		if want.fits(l, i) && (onset >= start || !want.onlyOnsets) {
			return min(max(start, onset), limit)
		}
	}
	return limit
}

// lastOf is as firstOf, going back.
func (h *History) lastOf(want sought, start, limit int) int {
	l := &h.lanes[want.uid]
	for i := l.find(start); i >= 0 && start > limit; i-- {
		switch {
		case !want.fits(l, i):
			start = l.spans[i].position() - 1
		case want.onlyOnsets:
			return max(l.spans[i].position(), h.dropped, limit)
		default:
			return start
		}
	}
	return limit
}

func (s sought) fits(l *lane, span int) bool {
	continues := span > 0 && l.spans[span-1].deeds()&s.deeds != 0
	return l.spans[span].deeds()&s.deeds != 0 && (!s.onlyOnsets || !continues)
}
