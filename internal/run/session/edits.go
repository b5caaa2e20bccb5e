package session

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/steer"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func (r *run) next() int { return r.Last().Number + 1 }

// before counts the edits of the ticks before one.
func (r *run) before(tick int) int {
	n, _ := slices.BinarySearchFunc(r.edits, tick, func(e steer.Edit, tick int) int { return cmp.Compare(e.Tick, tick) })
	return n
}

// waiting returns the edits of the next tick.
func (r *run) waiting() []steer.Edit { return r.edits[r.before(r.next()):r.before(r.next()+1)] }

// add makes an edit the last of the next tick, in the place of any that has the same subject.
func (r *run) add(e steer.Edit) {
	e.Tick = r.next()
	e = r.adopt(e)
	others := slices.DeleteFunc(slices.Clone(r.waiting()), func(o steer.Edit) bool {
		return o.Key == e.Key && o.IsEvent == e.IsEvent && o.Node == e.Node
	})
	if _, overridden := r.overrides[e.Node.UID]; e.Key != "" || e.Result != "" || overridden {
		others = append(others, e)
	}
	r.edits = slices.Concat(r.edits[:r.before(e.Tick)], others, r.edits[r.before(e.Tick+1):])
}

func (r *run) hasten() {
	first := r.before(r.next() + 1)
	later := r.edits[first:]
	r.edits = r.edits[:first]
	for _, e := range later {
		r.add(e)
	}
}

// valued returns an edit of an entry, which may be made one of an event.
func valued(key string, value any) steer.Edit {
	const longest = 200 // characters; every answer to a page has the edits
	shown := scenario.Spell(value)
	if start := fmt.Sprintf("%.*s", longest, shown); start != shown {
		shown = start + "…"
	}
	return steer.Edit{Key: key, Value: value, Shown: shown}
}

func (r *run) send(event string, payload any) error {
	e := valued(event, payload)
	e.Tick, e.IsEvent = r.next(), true
	if err := r.checkSend(e); err != nil {
		return err
	}
	r.add(e)
	return nil
}

// checkSend refuses what a scenario could not say.
func (r *run) checkSend(e steer.Edit) error {
	for _, c := range r.base.At {
		if r.TickOf(c.When) == int64(e.Tick) && slices.ContainsFunc(c.Send, func(own scenario.Entry) bool { return own.Key.Text == e.Key }) {
			return fmt.Errorf("the scenario itself sends %q before tick %d", e.Key, e.Tick)
		}
	}
	return r.CheckEvent(e.Key)
}

func (r *run) mock(uid int, status spec.Status) error {
	if uid < 1 || uid > len(r.Header().Nodes) || !r.isMock(uid) && !r.isGate(uid) {
		return fmt.Errorf("node %d is not a mock or a gate", uid)
	}
	e := steer.Edit{Node: r.places.Of(uid), IsTrigger: r.isGate(uid)}
	if e.IsTrigger && status == spec.Running {
		return fmt.Errorf("the trigger of %s is true or false, so give it SUCCESS or FAILURE", e.Node.Name)
	}
	if status != spec.Idle {
		e.Result = status.String()
	}
	r.add(e)
	return nil
}

func (r *run) isMock(uid int) bool { return slices.Contains(r.mocks, uid) }

func (r *run) isGate(uid int) bool {
	rules := r.Header().Nodes[uid-1].Spec
	return rules != nil && rules.HasTrigger()
}

// adopt fits an edit to this run's tree, and says if it can have no effect there.
func (r *run) adopt(e steer.Edit) steer.Edit {
	if e.Remark = ""; e.IsEvent {
		if err := r.checkSend(e); err != nil {
			e.Remark = err.Error()
		}
		return e
	}
	if e.Key != "" {
		if !r.HasEntry(e.Key) {
			e.Remark = "the tree does not use this entry" + source.Suggest(e.Key, r.EntryNames())
		}
		return e
	}
	switch e.Node = r.places.Find(e.Node); {
	case e.Node.UID == 0:
		e.Remark = steer.Lost
	case e.IsTrigger && !r.isGate(e.Node.UID), !e.IsTrigger && !r.isMock(e.Node.UID):
		e.Node.UID, e.Remark = 0, "another type now runs in this node's place"
	}
	return e
}

// isVoid reports whether an edit is left out of the run. An entry is set even if the tree does not use it.
func isVoid(e steer.Edit) bool { return e.Remark != "" && (e.IsEvent || e.Key == "") }

// chosen returns the results that are fixed for the next tick, by UID.
func (r *run) chosen() map[int]string {
	statuses := map[int]string{}
	for uid, o := range r.overrides {
		statuses[uid] = o.given[0].Status.String()
	}
	for _, e := range r.waiting() {
		if delete(statuses, e.Node.UID); e.Node.UID > 0 && e.Result != "" {
			statuses[e.Node.UID] = e.Result
		}
	}
	return statuses
}
