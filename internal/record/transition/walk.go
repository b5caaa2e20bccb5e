package transition

import (
	"math"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A visit is a node's tick in progress.
type visit struct {
	*node
	Kind, Guard  string
	last         *node         // the child that it ticked last in this visit
	gave         spec.Status   // what that child returned
	since, until time.Duration // when it reported RUNNING and its result in this visit, or else unreported
	isCut        bool          // the changes stop here, perhaps in the middle of the tick
}

const unreported time.Duration = math.MinInt64

// canTick reports whether the node can go on to a child within this visit.
func (v *visit) canTick(child *node, paused bool) bool {
	switch {
	case v.last == nil:
		return !paused || !v.has(waits)
	case child.position <= v.last.position:
		return !paused && v.has(loops) && v.gave != spec.Running
	case v.has(together):
		return !paused || v.has(prompt) && v.Kind == record.Start
	default:
		return v.gave != spec.Running && (!paused || v.has(prompt))
	}
}

// canEnd reports whether the node can give a result within this visit.
func (v *visit) canEnd(paused bool) bool { return !paused || v.has(prompt) && v.gave.IsFinished() }

// canHalt reports whether the node can halt a child within this visit.
func (v *visit) canHalt(child *node, paused bool) bool {
	return v.last != child && (!paused || v.has(reactive))
}

func (a *Assembler) top() *visit { return &a.path[len(a.path)-1] }

// reach makes n the end of the path, in this tick if it can. A node that is on the path must be its end.
func (a *Assembler) reach(n *node, at time.Duration, paused bool) {
	if a.depth[n.UID] > 0 {
		return
	}
	branch := n
	for branch.parent != nil && a.depth[branch.Parent] == 0 {
		branch = branch.parent
	}
	if depth := a.depth[branch.Parent]; depth > 0 {
		if a.leaveTo(depth); !a.top().canTick(branch, paused) {
			a.leaveTo(0)
		}
	}
	if len(a.path) == 0 {
		a.beginTick(at)
	}
	a.descend(n)
}

func (a *Assembler) descend(n *node) {
	if p := n.parent; p != nil {
		if a.depth[p.UID] == 0 {
			if !a.synced && !p.has(silent) && p.mayPredate() {
				p.status = spec.Running // since before the first change
			}
			a.descend(p)
		}
		a.passOver(n.position)
	}
	a.enter(n)
}

func (a *Assembler) enter(n *node) {
	if n.parent != nil {
		a.top().last, a.top().gave, a.resume[n.Parent] = n, spec.Idle, n.position
	}
	v := visit{node: n, Kind: record.Running, since: unreported, until: unreported}
	if n.status != spec.Running {
		v.Kind, a.resume[n.UID] = record.Start, 0
	}
	a.path = append(a.path, v)
	a.depth[n.UID] = len(a.path)
}

// leave ends the last visit of the path.
func (a *Assembler) leave(s spec.Status) {
	v := *a.top()
	a.path, a.depth[v.UID] = a.path[:len(a.path)-1], 0
	if v.status = s; s == spec.Skipped {
		v.status = spec.Idle
	}
	e := record.Event{UID: v.UID, Kind: v.Kind, Status: s, Guard: v.Guard}
	if v.since != unreported && v.until > v.since && s != spec.Running {
		e.Lasted = record.Seconds(v.until - v.since)
	}
	a.addEvent(e, max(v.since, v.until))
	if len(a.path) == 0 {
		a.endTick(s)
	} else {
		a.top().gave = s
	}
}

// leaveTo ends the visits past a depth, which reported no result.
func (a *Assembler) leaveTo(depth int) {
	for len(a.path) > depth {
		v := a.top()
		if !v.isCut && a.wasSkipped(len(a.path)) {
			if v.has(inTurn) {
				a.passOver(len(v.children) + 1)
			}
			a.leave(spec.Skipped)
			continue
		}
		if v.has(together) {
			a.passOver(len(v.children) + 1)
		} else if i := slices.IndexFunc(v.children, isRunning); i >= 0 && v.gave != spec.Running {
			a.passOver(i + 2)
		}
		a.leave(spec.Running)
	}
}

func isRunning(n *node) bool { return n.status == spec.Running }

// wasSkipped reports whether the visits from a depth on entered controls and ran nothing. Such controls
// stay RUNNING among the changes, although they returned SKIPPED.
func (a *Assembler) wasSkipped(depth int) bool {
	for _, v := range a.path[depth-1:] {
		if v.Kind != record.Start || !v.has(prompt|inTurn) || v.gave != spec.Idle && v.gave != spec.Skipped {
			return false
		}
		if slices.ContainsFunc(v.children, func(n *node) bool { return n.status != spec.Idle && a.depth[n.UID] == 0 }) {
			return false
		}
	}
	return true
}

// passOver adds the ticks that changed nothing, for the children before a position that the last node of
// the path must have ticked: those that stayed RUNNING, gave the same result again, or were skipped.
func (a *Assembler) passOver(position int) {
	v := *a.top()
	from, knowsPlace := 0, v.Kind == record.Start && !v.has(remembers) || v.has(reactive)
	if v.last != nil {
		from, knowsPlace = v.last.position, true
	} else if resume := a.resume[v.UID]; resume > 0 && v.has(inTurn) && !v.has(reactive) {
		from, knowsPlace = resume-1, true
		if !isRunning(v.children[from]) {
			from++
		}
	}
	ticksAll := v.has(inTurn) && knowsPlace || v.has(together) && v.has(prompt) && v.Kind == record.Start
	for _, child := range v.children[min(from, position-1) : position-1] {
		switch {
		case isRunning(child):
			a.enter(child)
			a.leaveTo(len(a.path) - 1)
		case child.status.IsFinished() && len(child.children) == 0 && v.has(repeats) && (v.has(together) || child.position == 1):
			a.enter(child)
			a.leave(child.status)
		case child.status == spec.Idle && ticksAll && !v.isCut:
			a.skipIfItCan(child)
		}
	}
}

// skipIfItCan names the guard only if there is no other way for the node to be skipped.
func (a *Assembler) skipIfItCan(n *node) {
	skipIf, while := n.Attrs[def.SkipIf] != "", n.Attrs[def.While] != ""
	switch {
	case n.has(maySkip) || skipIf && while:
		a.skip(n, "")
	case skipIf:
		a.skip(n, def.SkipIf)
	case while:
		a.skip(n, def.While)
	}
}

func (a *Assembler) skip(n *node, guard string) {
	if a.enter(n); guard != "" {
		a.top().Kind, a.top().Guard = record.Guard, guard
	}
	a.leave(spec.Skipped)
}
