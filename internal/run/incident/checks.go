package incident

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// checks say what happened in the range: how often each action started, failed and was halted, and in which order the run ended.
// They leave conditions out, since how often one is asked is of no account.
func (r *run) checks(roles []role) (checks []scenario.Check) {
	const mostInOrder = 8
	ticks := r.played[r.begins-1:]
	var from, to *scenario.Moment
	if r.begins > 1 {
		from = new(r.moment(r.begins))
	}
	if r.isCut && len(ticks) > 1 {
		ticks, to = ticks[:len(ticks)-1], new(r.moment(len(r.played)-1))
	}
	keys, counts := r.actionKeys(roles), map[[2]string]int{}
	var order []scenario.Event
	for _, t := range ticks {
		for _, e := range t.Events {
			for _, kind := range kindsOf(e) {
				if key := keys[e.UID]; key != "" {
					if counts[[2]string{key, string(kind)}]++; kind != scenario.Started {
						order = append(order, scenario.Event{Kind: kind, Node: text(key)})
					}
				}
			}
		}
	}
	add := func(c scenario.Check) { c.From, c.To = from, to; checks = append(checks, c) }
	for _, role := range roles {
		for _, kind := range []scenario.EventKind{scenario.Started, scenario.Failed, scenario.Halted} {
			if n := counts[[2]string{role.key, string(kind)}]; n > 0 {
				add(scenario.Check{Kind: scenario.CheckCount, Events: []scenario.Event{{Kind: kind, Node: text(role.key)}}, Least: n, Most: n})
			}
		}
	}
	order = slices.CompactFunc(order, func(a, b scenario.Event) bool { return a.Kind == b.Kind && a.Node == b.Node })
	if order = order[max(len(order)-mostInOrder, 0):]; len(order) > 1 {
		add(scenario.Check{Kind: scenario.CheckOrder, Events: order})
	}
	for _, status := range []spec.Status{spec.Success, spec.Failure} {
		c := scenario.Check{Kind: scenario.CheckSometime, Events: []scenario.Event{{Kind: scenario.HasStatus, Status: status}}}
		if all(ticks, func(t record.Tick) bool { return t.Status != status }) {
			c.Kind = scenario.CheckNever
		}
		add(c)
	}
	return checks
}

// actionKeys has the keys of the mocks that are known to be actions, or that took time, or that nothing asks on every tick.
func (r *run) actionKeys(roles []role) map[int]string {
	keys := map[int]string{}
	for _, role := range roles {
		isCondition := all(role.uids, func(uid int) bool {
			category := spec.Category(r.Nodes[uid].Category)
			return category == spec.Condition || category != spec.Action && !lasts(r.calls[uid]) && r.pollers[uid] != 0
		})
		for _, uid := range role.uids {
			if r.sim.IsMock(uid) && !isCondition {
				keys[uid] = role.key
			}
		}
	}
	return keys
}

func kindsOf(e record.Event) (kinds []scenario.EventKind) {
	if e.Kind == record.Start {
		kinds = append(kinds, scenario.Started)
	}
	switch {
	case e.Kind == record.Halt:
		return append(kinds, scenario.Halted)
	case e.Status == spec.Success:
		return append(kinds, scenario.Succeeded)
	case e.Status == spec.Failure:
		return append(kinds, scenario.Failed)
	}
	return kinds
}
