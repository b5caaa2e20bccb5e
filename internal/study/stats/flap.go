package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An action flaps once the tree has halted it so many times in a row.
const flapHalts = 3

// A Flap is an action's longest series of halts with no finish between them.
type Flap struct {
	UID       int    `json:"uid"`
	Path      string `json:"path"`
	Halts     int    `json:"halts"`
	FirstTick int    `json:"first_tick"`
	LastTick  int    `json:"last_tick"`
	BlameUID  int    `json:"blame_uid"`
	BlamePath string `json:"blame_path"`
	Guard     string `json:"blame_guard,omitempty"`
	Blamed    int    `json:"blamed"` // for how many of the halts
	Cause     string `json:"cause"`
	Cure      string `json:"cure"`

	FirstAt time.Time `json:"first_at,omitzero"`
	LastAt  time.Time `json:"last_at,omitzero"`
}

type blame struct {
	uid   int
	guard string
	how   how
}

type how uint8

const (
	changed   how = iota // its result changed, and the action's branch was dropped
	tookOver             // its result changed, and another branch began to run
	restarted            // it began to run in front of the action
	decided              // it is the ancestor that halted the action, for reasons of its own
)

type series struct {
	halts, first, last int
	firstAt, lastAt    time.Time
	blames             map[blame]int
}

type flapFinder struct {
	header           record.Header
	nodes            []record.Node
	shape            record.Shape
	steadied         []bool          // by UID: a Debounce or its like stands between it and the tree
	last             []*record.Event // by UID: its last result
	current, longest map[int]series
	changes          []int // the events of this tick that gave another result than the time before
	guards           []string
}

func steadies(n record.Node) bool {
	return n.Rules().Keeps.Holds == spec.TimedResult
}

func newFlapFinder(h record.Header) *flapFinder {
	nodes, size := h.Nodes, len(h.Nodes)+1
	f := &flapFinder{
		header: h, nodes: nodes, shape: h.Shape(), steadied: make([]bool, size), last: make([]*record.Event, size),
		current: map[int]series{}, longest: map[int]series{},
	}
	for _, n := range nodes[1:] {
		f.steadied[n.UID] = steadies(nodes[n.Parent-1]) && nodes[n.Parent-1].Type != "Cooldown"
	}
	return f
}

func (f *flapFinder) isLeaf(uid int) bool { return f.shape.Descendants(uid-1) == 0 }

func (f *flapFinder) holds(above, uid int) bool { return uid >= above && uid <= f.shape[above-1].End }

func (f *flapFinder) add(t *record.Tick) {
	if t.Lost > 0 || t.Reset {
		clear(f.current)
		clear(f.last)
	}
	f.changes, f.guards = f.changes[:0], f.guards[:0]
	for i := range t.Events {
		e := &t.Events[i]
		if e.Kind == record.Halt {
			if f.isLeaf(e.UID) && i >= t.Before && len(t.Faults) == 0 {
				f.addHalt(t, i)
			}
			continue
		}
		if was := f.last[e.UID]; f.isChange(was, e) {
			f.changes, f.guards = append(f.changes, i), append(f.guards, cmp.Or(e.Guard, was.Guard))
		}
		f.last[e.UID] = e
		if e.Kind != record.Guard && e.Status != spec.Running && len(f.current) > 0 {
			delete(f.current, e.UID)
		}
	}
}

// isChange reports whether a condition or a guard has changed its mind.
func (f *flapFinder) isChange(was, e *record.Event) bool {
	switch {
	case was == nil || f.steadied[e.UID]:
		return false
	case (was.Kind == record.Guard) != (e.Kind == record.Guard):
		return true
	}
	return was.Status != e.Status && was.Status != spec.Running && e.Status != spec.Running && (f.isLeaf(e.UID) || steadies(f.nodes[e.UID-1]))
}

func (f *flapFinder) addHalt(t *record.Tick, i int) {
	b, uid := f.blame(t.Events, i), t.Events[i].UID
	if b.uid == 0 {
		return
	}
	s := f.current[uid]
	if s.halts == 0 {
		s = series{first: t.Number, firstAt: f.header.At(*t), blames: map[blame]int{}}
	}
	s.halts, s.last, s.lastAt = s.halts+1, t.Number, f.header.At(*t)
	s.blames[b]++
	if f.current[uid] = s; s.halts >= max(flapHalts, f.longest[uid].halts) {
		f.longest[uid] = s
	}
}

// blame finds what led to the halt at i. It is zero if the program halted the tree.
func (f *flapFinder) blame(events []record.Event, i int) blame {
	top, next := events[i].UID, i+1
	for ; next < len(events) && events[next].Kind == record.Halt; next++ {
		if f.holds(events[next].UID, top) {
			top = events[next].UID
		}
	}
	if next < len(events) && events[next].Kind == record.Guard && events[next].UID == top {
		return blame{top, events[next].Guard, changed}
	}
	decider := f.nodes[top-1].Parent
	if decider == 0 {
		return blame{}
	}
	beside := func(uid int) bool { return f.holds(decider, uid) && uid != decider && !f.holds(top, uid) }
	starter := slices.IndexFunc(events, func(e record.Event) bool {
		return beside(e.UID) && f.isLeaf(e.UID) && e.Kind == record.Start && e.Status == spec.Running
	})
	for k, at := range f.changes {
		if uid := events[at].UID; beside(uid) && starter >= 0 {
			return blame{uid, f.guards[k], tookOver}
		} else if beside(uid) {
			return blame{uid, f.guards[k], changed}
		}
	}
	if starter >= 0 {
		return blame{uid: events[starter].UID, how: restarted}
	}
	return blame{uid: decider, how: decided}
}

func (f *flapFinder) found() []Flap {
	flaps := []Flap{}
	for _, uid := range slices.Sorted(maps.Keys(f.longest)) {
		s := f.longest[uid]
		b := slices.MinFunc(slices.Collect(maps.Keys(s.blames)), func(a, b blame) int {
			return cmp.Or(s.blames[b]-s.blames[a], a.uid-b.uid, cmp.Compare(a.how, b.how), cmp.Compare(a.guard, b.guard))
		})
		cause, cure := advise(f.nodes[b.uid-1], b)
		flaps = append(flaps, Flap{uid, f.nodes[uid-1].Path.String(), s.halts, s.first, s.last, b.uid, f.nodes[b.uid-1].Path.String(), b.guard, s.blames[b], cause, cure, s.firstAt, s.lastAt})
	}
	return flaps
}

func advise(n record.Node, b blame) (cause, cure string) {
	name, rules := n.Label(), n.Rules()
	switch {
	case b.how == restarted:
		return name + " starts again in front of it",
			fmt.Sprintf("put %s under a Cooldown, or under a parent that is not reactive", n.Name)
	case b.how == decided && rules.Words.Cuts != "":
		return name + " " + rules.Words.Cuts, rules.Words.Cure
	case b.how == decided && n.Category != string(spec.Decorator) && rules.Flow != spec.Switch:
		return name + " ends or changes branch first", "steady what " + n.Name + " decides on with a Debounce or a Hold"
	case b.how == decided:
		cause, cure = name+" keeps changing its mind", "make its test a condition of its own, under a Debounce or a Hold; for a threshold, use a Hysteresis"
	case b.guard != "":
		cause = fmt.Sprintf("the guard %s=%q of %s keeps changing", b.guard, n.Attrs[b.guard], name)
		cure = "make the guard a ScriptCondition under a Debounce or a Hold"
		if strings.ContainsAny(n.Attrs[b.guard], "<>") {
			cure = "replace the guard with a Hysteresis, which has one threshold to turn on and another to turn off"
		}
	default:
		cause, cure = name+" keeps changing its result", steadyCondition(n)
	}
	if b.how == tookOver {
		cure += "; or put the branch that takes over under a Cooldown"
	}
	return cause, cure
}

func steadyCondition(n record.Node) string {
	switch {
	case n.Rules().Words.Cure != "" && n.Rules().Words.Cuts == "":
		return n.Rules().Words.Cure
	case n.Rules().Flow == spec.Leaf && strings.ContainsAny(n.Use().Text(spec.Test), "<>"):
		return "replace it with a Hysteresis, which has one threshold to turn on and another to turn off"
	}
	return fmt.Sprintf("put %s under a Debounce, which ignores short changes, or a Hold, which stands by each result; "+
		"if it compares a number with a threshold, use a Hysteresis", n.Name)
}
