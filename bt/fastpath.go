package bt

import "github.com/ticktree/ticktree/internal/tree/spec"

// Fast paths. Nothing here means anything of its own: it does what inOrder and reactive (builtin_sequence.go)
// and halt (engine.go) do, in fewer calls. A timed instance runs without them, and the tests of the laws
// hold the two ways to the same results.
//
// Most of a tree's time goes to Sequence, Fallback and their reactive twins. One loop serves all four, and
// skips the call through a child's tick function wherever the child's record offers a shorter way:
//
//	check   a condition without state, which is called directly
//	action  an action without state, likewise
//	instant an Instant without state, likewise
//	direct  another of the four, whose children the loop runs by calling itself
//	sole    one of those that has only conditions and an action; see fastpath_branch.go

// offerFastPath says that n is one of the four.
func (n *node) offerFastPath() { n.goOn, n.reactive = goOnOf(n), n.typ.Flow == spec.Reactive }

// useFastPath puts it on the loop.
func (n *node) useFastPath() { n.own, n.direct = tickFast, true }

// dropFastPaths makes a parent tick n through its tick function.
func (n *node) dropFastPaths() { n.check, n.action, n.instant, n.direct = nil, nil, nil, false }

// chainBranches links the first conditions of a reactive node's branches, where one that turns its branch down leads to the next.
func (n *node) chainBranches() {
	isGated := func(branch *node) bool { return branch != nil && branch.direct && branch.first.check != nil }
	for _, branch := range n.kids {
		if branch.first == nil {
			continue
		}
		if branch.first.otherwise = nil; n.reactive && isGated(branch) && isGated(branch.next) && branch.goOn != n.goOn {
			branch.first.otherwise = branch.next.first
		}
	}
}

func tickFast(e *engine, n *node) Status {
	child, went := e.resumeAt(n)
	return e.runChildren(n, child, went)
}

// resumeAt returns the child at which a tick of n begins, and wentOn if an earlier one did.
func (e *engine) resumeAt(n *node) (*node, place) {
	if n.reactive {
		return n.first, 0
	}
	at := e.state.place(n)
	return n.kids[at.position()], at & wentOn
}

// runChildren is a tick of n from a child on. It is one function because each call that is taken out of it
// is measurable.
func (e *engine) runChildren(n, child *node, went place) (s Status) {
children:
	for {
		switch {
		case child.check != nil:
			// A condition. Those in a row get a loop of their own.
			e.node = child.id
			ok := child.check(&e.Context)
			for ok == child.passes && child.next != nil && !e.hasError {
				if child, went = child.next, wentOn; child.check == nil {
					continue children
				}
				e.node = child.id
				ok = child.check(&e.Context)
			}
			if s = statusOf(ok); e.hasError {
				e.reviewErrors(child, s)
			}

		case e.state.isRunning(child):
			// A child that continues. If it stays RUNNING, n's place and status are right already.
			if child.action != nil {
				e.node = child.id
				if s = child.action.OnRunning(&e.Context); s != Running || e.hasError {
					endAction(e, child, s)
				}
			} else if child.sole != nil && !e.hasError {
				s = e.continueBranch(child)
			} else if child.direct {
				from, went := e.resumeAt(child)
				s = e.runChildren(child, from, went)
			} else {
				s = child.tick(e, child)
			}
			if s == Running && !e.hasError {
				return Running
			}

		default:
			// A child that starts.
			if !n.reactive {
				e.state.setPlace(n, child.at|went)
			}
			if child.action != nil {
				e.node = child.id
				if s = child.action.OnStart(&e.Context); s == Running && !e.hasError {
					e.state.setStatus(child, Running)
				} else {
					endAction(e, child, s)
				}
			} else if !child.direct {
				if child.instant == nil {
					s = child.tick(e, child)
				} else {
					child, went, s = e.runInstants(child, went, n.goOn)
				}
			} else if first := child.first; first.check == nil || e.hasError {
				s = e.runChildren(child, first, 0)
			} else {
				// A branch that its first condition turns down leaves no trace, so it need not be entered.
				e.node = first.id
				ok := first.check(&e.Context)
				for ok != first.passes && first.otherwise != nil && !e.hasError && !e.state.isRunning(child.next) {
					child, first, went = child.next, first.otherwise, wentOn
					e.node = first.id
					ok = first.check(&e.Context)
				}
				if s = statusOf(ok); e.hasError {
					e.reviewFirstCondition(child, s)
				}
				if s == child.goOn && child.first.next != nil {
					if child.sole != nil && !e.hasError {
						s = e.startBranch(child)
					} else {
						s = e.runChildren(child, child.first.next, wentOn)
					}
				}
			}
		}

		// Go on to the next child, or stop with s.
		if s == n.goOn {
			went = wentOn
		} else if s != Skipped {
			break
		}
		if child.next == nil {
			if went != 0 {
				s = n.goOn
			}
			break
		}
		child = child.next
	}

	if n.reactive {
		if was := e.state.place(n); was > child.at {
			switch preempted := n.kids[was.position()]; {
			case !e.state.isRunning(preempted):
			case preempted.sole == nil || e.hasError:
				e.haltFast(preempted)
			default:
				if e.lastCallOf(preempted.sole).OnHalted(&e.Context); e.hasError {
					e.halt(preempted) // it does only what is left
				} else {
					e.state.clearBranch(preempted)
				}
			}
		}
		went = 0
	}

	// This is finish.
	if e.hasError {
		e.reviewErrors(n, s)
	}
	if s == Running {
		e.state.setPlace(n, child.at|went)
		e.state.setStatus(n, Running)
	} else {
		e.state.setPlace(n, 0)
		e.state.setStatus(n, Idle)
	}
	return s
}

// runInstants ticks Instants in a row for as long as they go on, and returns the last.
func (e *engine) runInstants(child *node, went place, goOn Status) (*node, place, Status) {
	for {
		e.node = child.id
		if s := child.instant.Do(&e.Context); s != goOn || e.hasError {
			return child, went, endInstant(e, child, s)
		}
		if child.next == nil || child.next.instant == nil {
			return child, went, goOn
		}
		child, went = child.next, wentOn
	}
}

// reviewFirstCondition is reviewErrors for a branch's first condition, and for the branch if that ends it.
func (e *engine) reviewFirstCondition(n *node, s Status) {
	if e.reviewErrors(n.first, s); e.hasError && (s != n.goOn || n.first.next == nil) {
		e.reviewErrors(n, s)
	}
}

// haltFast is halt, with a shorter way for the commonest branch: Sequences and their kin down to an action.
func (e *engine) haltFast(n *node) {
	leaf := n
	for leaf.direct {
		leaf = e.state.current(leaf)
	}
	if leaf.action == nil || e.hasError {
		e.node = e.program.parent(n).id
		e.halt(n)
		return
	}
	if e.lastCallOf(leaf).OnHalted(&e.Context); e.hasError {
		e.halt(n) // it does only what is left
		return
	}
	for n != leaf {
		child := e.state.current(n)
		e.state.setPlace(n, 0)
		e.state.setStatus(n, Idle)
		n = child
	}
	e.state.setStatus(leaf, Idle)
}
