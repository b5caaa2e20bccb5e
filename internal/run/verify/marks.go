package verify

import "github.com/ticktree/ticktree/internal/tree/spec"

// marks let a run pass over what an earlier run with the same choices has done. A node that saves its progress
// goes on where it was if it is entered in the state that it left, so a mark is that state, taken as the node
// ticks a child. The nodes above it are ticked again as usual, which gives them their local variables back.
type marks struct {
	enabled bool
	all     []mark      // in the order of the run
	latest  map[int]int // the index in all, by the calls before the node began
	moments []byte
}

type mark struct {
	progress
	began    int
	previous int // the index of the node's mark before this, or none
	start    int // in moments
	end      int
}

// markEvery is about how many calls cost as much as leaving a mark and taking it up.
const markEvery = 8

// leaveMark is called as a node is about to be ticked.
func (t *ticker) leaveMark(child int32) {
	m, f := &t.marks, t.top()
	if t.calls-f.marked < t.markEvery || !m.enabled || f.node == none || !t.kinds[f.node].resumes || t.inHalt+t.opaque > 0 {
		return
	}
	isChild := t.outline.Nodes[child].Parent == f.node && (child == f.node+1 || t.rules[f.node].Flow == spec.InOrder)
	if !isChild || t.engine.HasFaulted() || len(m.all) > 0 && m.all[len(m.all)-1].calls >= t.calls {
		return
	}
	previous, ok := m.latest[f.began]
	if !ok {
		previous = none
	}
	start := len(m.moments)
	m.moments = t.appendMoment(m.moments)
	m.latest[f.began], f.marked = len(m.all), t.calls
	m.all = append(m.all, mark{t.progress, f.began, previous, start, len(m.moments)})
}

// takeUpMark is called as a node that may have marks begins.
func (t *ticker) takeUpMark() {
	if m, f := &t.marks, t.top(); len(m.all) > 0 {
		if i, ok := m.latest[f.began]; ok {
			t.setMoment(m.moments[m.all[i].start:m.all[i].end])
			t.progress, f.marked = m.all[i].progress, m.all[i].calls
		}
	}
}

// keepUpTo drops the marks that follow more than so many choices.
func (m *marks) keepUpTo(taken int) {
	for last := len(m.all) - 1; last >= 0 && m.all[last].taken > taken; last-- {
		if gone := m.all[last]; gone.previous == none {
			delete(m.latest, gone.began)
		} else {
			m.latest[gone.began] = gone.previous
		}
		m.all, m.moments = m.all[:last], m.moments[:m.all[last].start]
	}
}
