package nav2log

import (
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A run makes the ticks and the goals of changes that have their nodes.
type run struct {
	*resolver
	timeline  *timeline
	followers []*follower // by tree; nil for one that never ran
	isJoined  bool        // the header has a root of its own above the trees

	present *follower
	halts   []record.Event // that came between ticks
	isLost  bool           // since the last tick
	losses  []int          // the ticks that come after one
	goals   []record.Goal
	isOpen  bool // the last goal has not ended
	others  []doubt
	scratch []transition.Change
}

// newRun describes the trees that ran. Several become the children of one root.
func newRun(x *resolver, line *timeline) (*run, record.Header) {
	r := &run{resolver: x, timeline: line, followers: make([]*follower, len(x.trees)), others: x.doubts}
	var used []*follower
	hidesHalts := x.hidesHalts()
	for i, at := range x.settled {
		if r.followers[at.tree] == nil {
			t := x.trees[at.tree]
			r.followers[at.tree] = &follower{
				tree: t, resolver: x, hidesHalts: hidesHalts, assembler: transition.NewAssembler(t.Header),
				statuses: make([]spec.Status, len(t.nodes)), coming: make([][]int32, len(t.nodes)),
			}
			used = append(used, r.followers[at.tree])
		}
		coming := r.followers[at.tree].coming
		coming[at.node] = append(coming[at.node], int32(i))
	}
	if r.isJoined = len(used) > 1; !r.isJoined {
		return r, used[0].Header
	}
	return r, join(used)
}

// hidesHalts reports whether most finished nodes become IDLE without the log saying so.
func (h *history) hidesHalts() bool {
	said, unsaid, last := 0, 0, make([]spec.Status, len(h.labels))
	for _, c := range h.changes {
		if c.to == spec.Idle {
			said++
		} else if c.from == spec.Idle && last[c.label].IsFinished() {
			unsaid++
		}
		last[c.label] = c.to
	}
	return said == 0 || unsaid > said
}

func (r *run) uidOf(change int) int {
	at := r.settled[change]
	return r.followers[at.tree].offset + int(at.node) + 1
}

// addMessage takes the changes of one, which may end one goal and begin another.
func (r *run) addMessage(from, end int) {
	for to := from; from < end; from = to {
		for to < end && r.settled[to].tree == r.settled[from].tree {
			to++
		}
		r.addPart(r.followers[r.settled[from].tree], from, to)
	}
	if end == len(r.changes) {
		r.finish()
	}
}

func (r *run) addPart(f *follower, from, to int) {
	if last := r.present; last != f {
		if last != nil { // Nav2 halts a tree before it loads another, and drops its log
			last.steps = nil
			last.halt(last.root(), r.changes[from].at)
			r.assemble(last, last.steps)
			r.takeHalts(last)
			r.endGoal(record.GoalUnknown)
		}
		r.present = f
		r.resume(f, from, to)
		r.isLost = last != nil && f.isRunning(f.root())
	}
	steps, isSound := f.follow(from, to)
	if !isSound {
		r.takeHalts(f)
		r.resume(f, from, to)
		r.isLost = len(r.goals) > 0
		if !f.isRunning(f.root()) {
			r.endGoal(record.GoalUnknown)
		}
		steps, _ = f.follow(from, to)
	}
	for len(steps) > 0 {
		n := 1 + slices.IndexFunc(steps, func(s step) bool { return s.parent == nil && s.to != spec.Running })
		if n == 0 {
			n = len(steps)
		}
		r.assemble(f, steps[:n])
		steps = steps[n:]
	}
	r.noteOtherTrees(to)
}

// resume takes up a tree whose past is not known.
func (r *run) resume(f *follower, from, to int) {
	f.lookAhead(from, to)
	f.assembler = transition.NewAssemblerAt(f.Header, f.statuses)
}

// assemble makes ticks of steps that go no further than the end of a goal.
func (r *run) assemble(f *follower, steps []step) {
	if len(steps) == 0 {
		return
	}
	r.scratch = r.scratch[:0]
	for _, s := range steps {
		r.scratch = append(r.scratch, transition.Change{At: time.Duration(s.at - r.timeline.origin), UID: s.UID, Status: s.to})
	}
	at := steps[max(slices.IndexFunc(steps, func(s step) bool { return s.to != spec.Idle }), 0)].at
	for _, t := range f.assembler.AddWhole(r.scratch) {
		r.addTick(f, t, at)
	}
	if last := steps[len(steps)-1]; last.parent == nil && last.from == spec.Running && last.to == spec.Idle {
		r.takeHalts(f)
		r.endGoal(record.GoalHalted)
	}
}

// takeHalts keeps those of a whole tree for the next tick, whichever tree's that is.
func (r *run) takeHalts(f *follower) {
	for _, t := range f.assembler.Flush() {
		r.halts = append(r.halts, r.renumber(f, t.Events)...)
	}
}

func (r *run) renumber(f *follower, events []record.Event) []record.Event {
	for i := range events {
		events[i].UID += f.offset
	}
	return events
}

func (r *run) addTick(f *follower, t record.Tick, at int64) {
	root := t.Events[len(t.Events)-1]
	if root.Kind == record.Start {
		r.endGoal(record.GoalUnknown)
	}
	t.Events, t.Before, r.halts = append(r.halts, r.renumber(f, t.Events)...), t.Before+len(r.halts), nil
	if r.isJoined {
		t.Events = append(t.Events, record.Event{UID: 1, Kind: root.Kind, Status: t.Status})
	}
	if r.isLost {
		t.Lost, r.isLost = 1, false
	}
	t = r.timeline.add(t, at)
	if t.Lost > 0 {
		r.losses = append(r.losses, t.Number)
	}
	if !r.isOpen {
		r.isOpen = true
		r.goals = append(r.goals, record.Goal{
			Tree: f.Header.Tree, File: f.File, Root: f.offset + 1, FirstTick: t.Number, Start: t.Time,
			Result: record.GoalUnknown, MissesStart: root.Kind == record.Running,
		})
	}
	goal := &r.goals[len(r.goals)-1]
	if goal.LastTick, goal.End = t.Number, t.Time; t.Status != spec.Running {
		r.endGoal(t.Status.String())
	}
}

func (r *run) endGoal(result string) {
	if r.isOpen {
		r.goals[len(r.goals)-1].Result, r.isOpen = result, false
	}
	if result == record.GoalHalted && r.isJoined {
		r.halts = append(r.halts, record.Event{UID: 1, Kind: record.Halt})
	}
}

// noteOtherTrees gives the last goal the trees that fit as well, as far as a change.
func (r *run) noteOtherTrees(to int) {
	for ; len(r.others) > 0 && r.others[0].change < to; r.others = r.others[1:] {
		if file := r.others[0].other.tree.File; len(r.goals) > 0 {
			if goal := &r.goals[len(r.goals)-1]; file != goal.File && !slices.Contains(goal.AlsoFits, file) {
				goal.AlsoFits = append(goal.AlsoFits, file)
			}
		}
	}
}

func (r *run) finish() {
	if len(r.halts) > 0 {
		t := r.timeline.add(record.Tick{Status: spec.Skipped, Events: r.halts, Before: len(r.halts)}, r.changes[len(r.changes)-1].at)
		r.timeline.notef("it ends with a halt of the tree, which is shown as tick %d although nothing ran", t.Number)
	}
	if len(r.goals) > 0 && r.goals[0].MissesStart {
		r.timeline.notef("it begins in the middle of a run, so what happened before tick 1 is not known")
	}
	r.noteUnseenRoot()
	if len(r.losses) > 0 {
		r.timeline.notef("messages were lost in at least %s, the first before tick %d; nothing shows how many, so each gap counts as one tick",
			plural.Count(len(r.losses), "place"), r.losses[0])
	}
	for i, goal := range r.goals {
		if len(goal.AlsoFits) > 0 {
			r.timeline.notef("goal %d is counted for %s, but fits %s as well; 'bt stats' marks all such goals", i+1, goal.File, plural.List(goal.AlsoFits))
			break
		}
	}
	r.noteTrees()
}

// noteUnseenRoot doubts a tree of which the log has one branch alone, if the root does not go on when that ends.
func (r *run) noteUnseenRoot() {
	root, last := r.present.root(), len(r.changes)-1
	for last > 0 && r.changes[last].to == spec.Idle {
		last--
	}
	branch := r.placeOf(last).node
	if r.isJoined || branch.parent != root || !root.isPrompt || !r.changes[last].to.IsFinished() {
		return
	}
	for i := range r.changes {
		if !branch.holds(r.placeOf(i).node) {
			return
		}
	}
	r.timeline.notef("%s is never in it, and does not go on after the %v of %s; the tree that ran may have had that node for its root",
		root.Label(), r.changes[last].to, branch.Label())
}

// noteTrees says which tree fits where.
func (r *run) noteTrees() {
	const most = 12
	for _, t := range r.trees {
		var numbers []string
		for i, goal := range r.goals {
			if goal.File == t.File {
				numbers = append(numbers, fmt.Sprint(i+1))
			}
		}
		if len(numbers) > most {
			numbers = append(numbers[:most-1], fmt.Sprintf("%d more", len(numbers)-most+1))
		}
		if len(numbers) == 1 && len(r.trees) > 1 {
			r.timeline.notef("%s fits goal %s", t.File, numbers[0])
		} else if len(numbers) > 1 && len(r.trees) > 1 {
			r.timeline.notef("%s fits goals %s", t.File, plural.List(numbers))
		}
	}
}

// A timeline numbers ticks, and holds them until they are read.
type timeline struct {
	origin int64 // the time of tick 1
	last   record.Tick
	ticks  []record.Tick
	notes  []string
}

func (l *timeline) add(t record.Tick, at int64) record.Tick {
	t.Number, t.Time = l.last.Number+t.Lost+1, max(l.last.Time, record.Seconds(time.Duration(at-l.origin))) // a wall clock can step back
	l.last, l.ticks = t, append(l.ticks, t)
	return t
}

func (l *timeline) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}
