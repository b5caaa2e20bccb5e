package nav2log

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A reading is one way to give the changes so far to nodes. Its cost counts what it has to take for unusual.
type reading struct {
	tree     *tree
	statuses []spec.Status
	cost     weight
	choices  *choice

	last      *node       // that last changed to anything but IDLE, in this message
	lastGave  spec.Status // what it changed to
	isEntered bool        // it became RUNNING on entry, and not on return
}

// Besides the statuses that are logged:
const (
	unknown     = spec.Skipped + 1 + iota
	resting     // anything but RUNNING
	gaveSuccess // IDLE after a SUCCESS, in its parent's present run
	gaveFailure
)

type weight int

// The costs.
const (
	unusual    weight = 1 // some release logs this way
	irregular  weight = 3 // the rules of the nodes speak against it
	needsALoss weight = 10
)

func (w weight) when(holds bool) weight {
	if holds {
		return w
	}
	return 0
}

func newReading(t *tree, initial spec.Status) *reading {
	return &reading{tree: t, statuses: slices.Repeat([]spec.Status{initial}, len(t.nodes))}
}

func (r *reading) clone() *reading {
	c := *r
	c.statuses = slices.Clone(r.statuses)
	return &c
}

func (r *reading) isRunning(n *node) bool { return r.statuses[n.index] == spec.Running }

func (r *reading) mayRun(n *node) bool { return r.isRunning(n) || r.statuses[n.index] == unknown }

// results returns what a node may last have returned.
func (r *reading) results(n *node) spec.Set {
	switch s := r.statuses[n.index]; s {
	case unknown:
		return spec.Anything
	case gaveSuccess:
		return spec.Succeeds
	case gaveFailure:
		return spec.Fails
	case resting, spec.Idle:
		return 0
	default:
		return s.Set()
	}
}

// take gives a change to a node.
func (r *reading) take(n *node, c change) {
	switch was := r.statuses[n.index]; {
	case was == unknown || was == c.from || was == spec.Running && n.mayHideOwnReset(c):
	case was == spec.Running && c.from == spec.Idle: // halted, in a log that does not say so
		r.cost += irregular.when(n.parent != nil)
	case was == spec.Running || c.from == spec.Running && c.to != spec.Idle:
		r.cost += needsALoss
		for i := range r.statuses {
			r.statuses[i] = unknown
		}
	case c.from != spec.Idle:
		r.cost += unusual
	}
	if c.to == spec.Idle {
		r.reset(n, c.from)
		return
	}
	r.cost += r.costOfLeaving(n) + r.costOfReaching(n, c)
	isEntered := c.to == spec.Running && !n.holds(r.last)
	if c.to != spec.Running || c.from == spec.Idle {
		for i := n.index + 1; i < n.end; i++ {
			if s := r.statuses[i]; isEntered || s == unknown || c.to != spec.Running && !s.IsFinished() {
				r.statuses[i] = resting
			}
		}
	}
	r.statuses[n.index], r.last, r.lastGave, r.isEntered = c.to, n, c.to, isEntered
}

func (r *reading) reset(n *node, from spec.Status) {
	switch from {
	case spec.Success:
		r.statuses[n.index] = gaveSuccess
	case spec.Failure:
		r.statuses[n.index] = gaveFailure
	default:
		r.cost += unusual.when(slices.ContainsFunc(n.children, r.isRunning)) // children are halted first
		r.statuses[n.index] = spec.Idle
	}
}

// costOfLeaving is for the nodes whose tick must have ended on the way to n, or to the message's end if that is nil.
func (r *reading) costOfLeaving(n *node) (cost weight) {
	at := r.last
	for ; at != nil && !at.holds(n); at = at.parent {
		cost += irregular.when(at.isPrompt && r.isRunning(at) && !slices.ContainsFunc(at.children, r.mayRun))
	}
	goesBack := at != nil && at != n && at != r.last && n.index < r.last.index
	return cost + irregular.when(goesBack && !at.rules.GoesBack())
}

// costOfReaching is for the nodes whose tick must have begun on the way to n.
func (r *reading) costOfReaching(n *node, c change) (cost weight) {
	if c.to != spec.Running && len(n.children) > 0 {
		cost += unusual.when(!n.holds(r.last)) + unusual.when(slices.ContainsFunc(n.children, r.isRunning))
	}
	if c.to == spec.Running && !c.isOwnReset && n != r.last && n.holds(r.last) {
		cost += unusual.when(!n.rules.Logs.Quiet) // it says so only on its return
	}
	for at := n; at != nil && (at == n && len(n.children) == 0 || !at.holds(r.last)); at = at.parent {
		if at == n && c.from == spec.Running || at != n && r.mayRun(at) {
			continue
		}
		cost += unusual.when(at != n) + irregular.when(at.parent != nil && !r.mayStart(at))
	}
	return cost
}

// mayStart reports whether a node's siblings allow it.
func (r *reading) mayStart(n *node) bool {
	p := n.parent
	if !p.rules.PassesRunning() && !p.preempts() && slices.ContainsFunc(p.children, func(other *node) bool { return other != n && r.isRunning(other) }) {
		return false
	}
	needed := p.goesOnFrom() | spec.Skips | spec.Runs.If(p.rules.Flow == spec.Overlap)
	if n.previous == nil || needed == spec.Anything && p.rules.Flow != spec.Overlap {
		return true
	}
	if results := r.results(n.previous); results != 0 {
		return results.Has(needed)
	}
	return r.tree.maySkip || p.rules.RemembersPosition()
}

// objection says why n cannot change next in this message, whatever was lost before it, or returns "".
func (r *reading) objection(n *node, c change) string {
	if r.last == nil || c.to == spec.Idle || r.tree.maySkip {
		return ""
	}
	if p := r.last; r.isEntered && p.isPrompt && p != n && p.holds(n) && p.goesOnFrom() != spec.Anything && !p.rules.RemembersPosition() &&
		p.rules.Flow != spec.Overlap && p.rules.Flow != spec.Reactive && c.from == spec.Idle && p.branchTo(n).previous != nil {
		return fmt.Sprintf("%s would begin with %s", p.Label(), p.children[0].Label())
	}
	p := r.last.parent
	if p == nil || !p.isPrompt || !r.lastGave.IsFinished() || p.goesOnFrom() == spec.Anything || n == p {
		return ""
	}
	goesOn := p.goesOnFrom().Has(r.lastGave.Set())
	if p.rules.Flow == spec.Recover {
		goesOn = goesOn == (r.last.previous == nil)
	}
	switch {
	case !p.holds(n) && r.isRunning(p) && p.rules.Flow != spec.Reactive && p.rules.Flow != spec.Overlap,
		p.holds(n) && !goesOn && r.isRunning(p),
		p.holds(n) && p.rules.Flow == spec.InOrder && p.branchTo(n).previous != r.last && r.isRunning(p):
		return fmt.Sprintf("%s would not come to it after the %v of %s", p.Label(), r.lastGave, r.last.Label())
	}
	return ""
}

func (r *reading) endMessage() {
	r.cost += r.costOfLeaving(nil)
	r.last = nil
}
