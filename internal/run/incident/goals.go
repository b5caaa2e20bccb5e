package incident

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
)

// KeepOneTree is for a bag whose goals ran several trees, which its header has side by side. It keeps the goals that ran the
// tree with which the range begins. The headers go by file.
func (e *Excerpt) KeepOneTree(goals []record.Goal, headers map[string]record.Header) {
	if len(goals) == 0 {
		return
	}
	goalOf := func(t record.Tick) record.Goal {
		i, _ := slices.BinarySearchFunc(goals, t.Number+1, func(g record.Goal, number int) int { return g.FirstTick - number })
		return goals[max(i-1, 0)]
	}
	kept := goalOf(e.history[e.first])
	from, to := e.first, e.first
	for from > 0 && goalOf(e.history[from-1]).Root == kept.Root {
		from--
	}
	for to < len(e.history) && goalOf(e.history[to]).Root == kept.Root {
		to++
	}
	if to < len(e.history) {
		e.mayBeCut = false
		e.notef("It ends before %s, from which another tree ran. Use --from for the rest.", e.When(e.history[to]))
	}
	h := headers[kept.File]
	h.Began, h.Sparse = e.Header.Began, e.Header.Sparse
	e.Header, e.history, e.first = h, e.history[from:to], e.first-from
	for i := range e.history {
		t := &e.history[i]
		events, before := t.Events, t.Before
		t.Events, t.Before = nil, 0
		for k, event := range events {
			if event.UID -= kept.Root - 1; event.UID < 1 || event.UID > len(h.Nodes) {
				continue
			}
			if t.Events = append(t.Events, event); k < before {
				t.Before++
			}
			if event.UID == 1 && event.Kind != record.Halt {
				t.Status = event.Status
			}
		}
	}
	e.isNew = !Resumes(e.history[0])
}
