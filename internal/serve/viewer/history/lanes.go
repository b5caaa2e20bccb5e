package history

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Mask says what a node did in some ticks. The page knows its bits.
type Mask uint16

// The bits of a Mask.
const (
	Running Mask = 1 << iota
	Success
	Failure
	Halt
	Skipped
	Started
	Fault
)

// deeds are what a node did in one tick: a bit for each code among its events, and three more.
type deeds uint32

const (
	faulted deeds = 1 << (codeCount + iota)
	leftRunning
	overran  // the node had a part in a tick that outlasted its period
	deedBits = codeCount + 3
)

// deedsWith gives, for each bit of a Mask in order, the deeds that set it.
var deedsWith = [...]deeds{
	withStatus(spec.Running) | leftRunning, withStatus(spec.Success), withStatus(spec.Failure),
	withKind(record.Halt), withStatus(spec.Skipped), withKind(record.Start), faulted,
}

func withStatus(s spec.Status) deeds { return where(func(c code) bool { return c.status() == s }) }

func withKind(kind string) deeds { return where(func(c code) bool { return c.kind() == kind }) }

func where(fits func(code) bool) (d deeds) {
	for c := range code(codeCount) {
		if fits(c) {
			d |= 1 << c
		}
	}
	return d
}

func (d deeds) mask() (m Mask) {
	for bit, with := range deedsWith {
		if d&with != 0 {
			m |= 1 << bit
		}
	}
	return m
}

// A span is a position and the deeds of each tick from there to the next span.
type span uint64

func newSpan(position int, d deeds) span { return span(position)<<deedBits | span(d) }

func (s span) position() int { return int(s >> deedBits) }

func (s span) deeds() deeds { return deeds(s & (1<<deedBits - 1)) }

type lane struct {
	spans []span
	ever  deeds
	now   deeds // of the tick being added
	due   bool  // it is among the History's touched
}

// find returns the index of the span that holds a position, or -1.
func (l *lane) find(position int) int {
	i, _ := slices.BinarySearch(l.spans, newSpan(position+1, 0))
	return i - 1
}

// extendLanes visits only the nodes of this tick and the one before. It returns the bytes added.
func (h *History) extendLanes(t *record.Tick, position int) (bytes int) {
	touch := func(uid int) *lane {
		l := &h.lanes[uid]
		if !l.due {
			l.due, h.touched = true, append(h.touched, uid)
		}
		return l
	}
	if t.Lost > 0 || t.Reset { // what was running may have ended unseen
		for uid := range h.lanes {
			if h.lanes[uid].now != 0 {
				touch(uid).now = 0
			}
		}
	}
	all, late := touch(0), deeds(0)
	if t.Overran > 0 {
		all.now, late = all.now|overran, overran
	}
	for i := range t.Events {
		e := &t.Events[i]
		l, deed := touch(e.UID), deeds(1)<<codeOf(e)|late
		l.now, all.now = l.now&^leftRunning|deed, all.now|deed
		if e.Status == spec.Running {
			l.now |= leftRunning
		}
	}
	for _, f := range t.Faults {
		touch(f.UID).now |= faulted
		all.now |= faulted
	}
	h.touched = slices.DeleteFunc(h.touched, func(uid int) bool {
		l := &h.lanes[uid]
		if len(l.spans) == 0 || l.spans[len(l.spans)-1].deeds() != l.now {
			l.spans, l.ever, bytes = append(l.spans, newSpan(position, l.now)), l.ever|l.now, bytes+spanBytes
		}
		l.due, l.now = l.now&^leftRunning != 0, l.now&leftRunning
		return !l.due
	})
	return bytes
}

// Running returns the UIDs of the nodes that are RUNNING after tick n.
func (h *History) Running(n int) []int {
	uids, position := []int{}, h.nearest(n)
	for uid := range h.lanes {
		l := &h.lanes[uid]
		if at := l.find(position); at >= 0 && l.spans[at].deeds()&leftRunning != 0 {
			uids = append(uids, uid)
		}
	}
	return uids
}

// Masks returns the numbers of the ticks at which a node's Mask changes, and the Mask from each on. Gaps play no part in it.
func (h *History) Masks(uid int) (ticks []int, masks []Mask) {
	ticks, masks = []int{}, []Mask{}
	for _, s := range h.lanes[uid].spans {
		if m := s.deeds().mask(); len(masks) == 0 || m != masks[len(masks)-1] {
			ticks, masks = append(ticks, h.at(max(s.position(), h.dropped)).Number), append(masks, m)
		}
	}
	return ticks, masks
}

// Lanes divides the ticks from one number to another, both included, into equal buckets of at
// least one tick, and returns what each node did in each.
func (h *History) Lanes(from, to, buckets int, uids []int) [][]Mask {
	bounds := make([][2]int, buckets)
	edge := func(i int) int { return from + int(int64(to-from+1)*int64(i)/int64(buckets)) }
	for i := range bounds {
		bounds[i] = [2]int{h.from(edge(i)), h.from(max(edge(i+1), edge(i)+1))}
	}
	rows := make([][]Mask, len(uids))
	for row, uid := range uids {
		rows[row] = make([]Mask, buckets)
		spans := h.lanes[uid].spans
		for i, b := range bounds {
			if b[0] == b[1] {
				continue
			}
			for len(spans) > 1 && spans[1].position() <= b[0] {
				spans = spans[1:]
			}
			var d deeds
			for j := 0; j < len(spans) && spans[j].position() < b[1]; j++ {
				d |= spans[j].deeds()
			}
			rows[row][i] = d.mask()
		}
	}
	return rows
}
