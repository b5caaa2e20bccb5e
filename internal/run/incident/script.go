package incident

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A passage is the results that a node gives from some tick on.
type passage struct {
	tick    int
	results []scenario.Result
}

// A role is the nodes that one key of the scenario names, and what they do.
type role struct {
	key      string
	uids     []int
	passages []passage
}

func (r *run) duration(ticks int) time.Duration { return time.Duration(ticks) * r.pace.period }

func lasts(calls []call) bool {
	return slices.ContainsFunc(calls, func(c call) bool { return c.Status == spec.Running })
}

// byTime writes what is so from when on, however often it is asked.
func byTime(calls []call) (passages []passage) {
	for len(calls) > 0 {
		p := passage{tick: calls[0].tick}
		for ; len(calls) > 0 && calls[0].tick == p.tick; calls = calls[1:] {
			p.results = append(p.results, calls[0].Result)
		}
		p.results = sim.WithoutRepeats(p.results)
		if n := len(passages); n == 0 || !reflect.DeepEqual(p.results, passages[n-1].results[len(passages[n-1].results)-1:]) {
			passages = append(passages, p)
		}
	}
	return passages
}

// A turn is one of an action's results, and the ticks of the first and the last call that it answers.
type turn struct {
	scenario.Result
	from, to int
}

// byDuration writes an action's results in turn, each with how long it took. A start that never ended uses up no result, so
// it needs a passage of its own unless the next result takes longer. That is why the calls are read from the end.
func (r *run) byDuration(calls []call) (passages []passage) {
	var coming []turn // the latest first
	isOpen := false   // coming is only a RUNNING that stays
	closePassage := func() {
		slices.Reverse(coming)
		passages, coming = append(splitAfterRepeats(coming), passages...), nil
	}
	for i, c := range slices.Backward(calls) {
		c.After = r.duration(c.elapsed)
		isQuiet := c.Status == spec.Running && len(c.Feedback)+len(c.IfHalted) == 0
		switch {
		case isQuiet && len(coming) > 0 && (isOpen || c.After < coming[len(coming)-1].After):
			coming[len(coming)-1].from = c.tick
		case isQuiet && (len(coming) == 0 || calls[i+1].tick > c.tick):
			closePassage()
			coming, isOpen = []turn{{scenario.Result{Status: spec.Running}, c.tick, c.tick}}, true
		default:
			coming, isOpen = append(coming, turn{c.Result, c.tick, c.tick}), false
		}
	}
	closePassage()
	return passages
}

// splitAfterRepeats ends a passage where an action has long done the same, since the last result need be said only once.
func splitAfterRepeats(turns []turn) (passages []passage) {
	const many = 4
	same := 0
	for i, t := range turns {
		isSame := i > 0 && reflect.DeepEqual(t.Result, turns[i-1].Result)
		if i == 0 || !isSame && same >= many && t.from > turns[i-1].to {
			passages = append(passages, passage{tick: t.from})
		}
		if same++; !isSame {
			same = 1
		}
		p := &passages[len(passages)-1]
		p.results = append(p.results, t.Result)
	}
	for i := range passages {
		passages[i].results = sim.WithoutRepeats(passages[i].results)
	}
	return passages
}

func (r *run) passages(uid int) []passage {
	switch calls := r.calls[uid]; {
	case len(calls) == 0:
		return nil
	case r.sim.IsMock(uid) && lasts(calls):
		return r.byDuration(calls)
	default:
		return byTime(calls)
	}
}

// roles names each node that was called by what an edit is least likely to change. A path with a number is the last resort.
func (r *run) roles() (roles []role) {
	isCast := map[int]bool{}
	for _, uid := range slices.Sorted(maps.Keys(r.calls)) {
		if isCast[uid] || len(r.calls[uid]) == 0 {
			continue
		}
		chosen := role{r.sim.Key(uid), []int{uid}, r.passages(uid)}
		for _, key := range r.keysOf(uid) {
			uids := r.sim.Find(key)
			if !slices.Contains(uids, uid) || slices.ContainsFunc(uids, func(other int) bool { return isCast[other] || r.Nodes[other].Type != r.Nodes[uid].Type }) {
				continue
			}
			if shared := r.shared(uids); shared != nil {
				chosen = role{key, uids, shared}
				break
			}
		}
		for _, cast := range chosen.uids {
			isCast[cast] = true
		}
		roles = append(roles, chosen)
	}
	return roles
}

func (r *run) keysOf(uid int) []string {
	n := r.Nodes[uid]
	steps := strings.Split(n.Path.String(), "/")
	for i, step := range steps {
		if name, number, _ := strings.Cut(step, "::"); isNumber(number) {
			steps[i] = name + "::*"
		}
	}
	return []string{n.Name, strings.Join(steps, "/")}
}

func isNumber(s string) bool {
	_, err := strconv.Atoi(s)
	return err == nil
}

// shared returns passages that serve all of some nodes, or nil. Conditions with the same ports ask about the same thing.
func (r *run) shared(uids []int) []passage {
	called := slices.DeleteFunc(slices.Clone(uids), func(uid int) bool { return len(r.calls[uid]) == 0 })
	first := r.passages(called[0])
	isTwin := func(uid int) bool { return maps.Equal(r.Nodes[uid].Attrs, r.Nodes[called[0]].Attrs) }
	if all(called[1:], func(uid int) bool { return len(first) == 1 && sameResults(first, r.passages(uid)) }) {
		return first
	}
	if !all(called, func(uid int) bool { return isTwin(uid) && !lasts(r.calls[uid]) }) {
		return nil
	}
	var calls []call
	for _, uid := range called {
		calls = append(calls, r.calls[uid]...)
	}
	slices.SortStableFunc(calls, func(a, b call) int { return a.tick - b.tick })
	for i := 1; i < len(calls); i++ {
		if calls[i].tick == calls[i-1].tick && !reflect.DeepEqual(calls[i].Result, calls[i-1].Result) {
			return nil
		}
	}
	return byTime(calls)
}

func sameResults(a, b []passage) bool {
	return slices.EqualFunc(a, b, func(x, y passage) bool { return reflect.DeepEqual(x.results, y.results) })
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (r *run) moment(tick int) scenario.Moment { return scenario.Moment{Time: r.duration(tick - 1)} }

// script fills in what the world does.
func (r *run) script(sc *scenario.Scenario, roles []role) {
	changes := map[int]*scenario.Change{}
	at := func(tick int) *scenario.Change {
		if changes[tick] == nil {
			changes[tick] = &scenario.Change{When: r.moment(tick)}
		}
		return changes[tick]
	}
	for _, made := range r.changes {
		c := at(made.When.Tick)
		for _, e := range made.Set {
			c.Set = append(slices.DeleteFunc(c.Set, func(earlier scenario.Entry) bool { return earlier.Key == e.Key }), e)
		}
		c.Halt, c.Stop = c.Halt || made.Halt, c.Stop || made.Stop
	}
	for _, role := range roles {
		for i, p := range role.passages {
			if i == 0 {
				p.tick = 1
			}
			switch c, leaf := at(p.tick), (scenario.Leaf{Key: text(role.key), Results: p.results}); {
			case r.sim.IsMock(role.uids[0]):
				c.Leaves = append(c.Leaves, leaf)
			case r.sim.IsUnknownParent(role.uids[0]):
				c.Decisions = append(c.Decisions, leaf)
			default:
				c.Triggers = append(c.Triggers, leaf)
			}
		}
	}
	first := at(1)
	sc.Blackboard, sc.Leaves, sc.Triggers, sc.Decisions = first.Set, first.Leaves, first.Triggers, first.Decisions
	for _, tick := range slices.Sorted(maps.Keys(changes))[1:] {
		sc.At = append(sc.At, *changes[tick])
	}
}
