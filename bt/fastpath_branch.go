package bt

// A fast path (see fastpath.go) for the commonest branch: a Sequence or its kin with some conditions and then one action,
// none of which has state. Only that action can be RUNNING, so neither a tick nor a halt needs the branch's place.

// findSoleAction gives n its sole action if it is such a branch.
func (n *node) findSoleAction() {
	child := n.first
	for child != nil && child.check != nil {
		child = child.next
	}
	if n.sole = nil; !n.direct || child == nil || child == n.first || child.action == nil || child.next != nil {
		return
	}
	if n.sole, n.soleAt = child, child.at; !n.reactive {
		n.soleAt |= wentOn
	}
}

// startBranch is the tick of one that is not RUNNING, once its first condition has passed.
func (e *engine) startBranch(n *node) Status {
	for child := n.first.next; child.check != nil; child = child.next {
		e.node = child.id
		if ok := child.check(&e.Context); e.hasError {
			return e.leaveBranch(n, child, statusOf(ok))
		} else if ok != child.passes {
			return statusOf(ok)
		}
	}
	e.node = n.sole.id
	if s := n.sole.action.OnStart(&e.Context); s != Running || e.hasError {
		return e.leaveBranch(n, n.sole, s)
	}
	state := e.state
	state.setPlace(n, n.soleAt)
	state.setStatus(n.sole, Running)
	state.setStatus(n, Running)
	return Running
}

// continueBranch is the tick of one that is.
func (e *engine) continueBranch(n *node) Status {
	for child := n.first; n.reactive && child.check != nil; child = child.next {
		e.node = child.id
		if ok := child.check(&e.Context); e.hasError {
			return e.leaveBranch(n, child, statusOf(ok))
		} else if ok != child.passes {
			if e.lastCallOf(n.sole).OnHalted(&e.Context); e.hasError {
				return e.leaveBranch(n, child, statusOf(ok))
			}
			e.state.clearBranch(n)
			return statusOf(ok)
		}
	}
	e.node = n.sole.id
	if s := n.sole.action.OnRunning(&e.Context); s != Running || e.hasError {
		return e.leaveBranch(n, n.sole, s)
	}
	return Running
}

// leaveBranch goes on the usual way from a child that has just returned.
func (e *engine) leaveBranch(n, child *node, s Status) Status {
	if child != n.sole {
		if e.reviewErrors(child, s); s == n.goOn {
			return e.runChildren(n, child.next, wentOn)
		}
		e.reset(n.sole)
	} else if s = endAction(e, child, s); s == Running {
		e.state.setPlace(n, n.soleAt)
	} else if s == Skipped {
		s = n.goOn
	}
	return e.finish(n, s)
}

// lastCallOf precedes an action's OnHalted.
func (e *engine) lastCallOf(n *node) actor {
	e.node = n.id
	e.state.setStatus(n, ending)
	return n.action
}

func (s nodeStates) clearBranch(n *node) {
	s.setPlace(n, 0)
	s.setStatus(n.sole, Idle)
	s.setStatus(n, Idle)
}
