package bt

// The engine walks a tree. This file is how a node is ticked and how it ends, by a result or by a halt,
// whatever its type. Read tick.go first, and fastpath.go last.
//
// A node leaves its own status RUNNING or IDLE. Only a parent that may tick a finished child again without
// resetting it, or that asks what it returned, stores the result with keep. For the others, resetting the child
// at once cannot be told from resetting it later.
//
// A fault unwinds by a panic. Since a program's code may recover from that, each node asks hasError as it ends.

// An engine has the Context that it hands to the nodes' code, and the right to tick and halt them.
type engine struct{ Context }

// tickChild ticks n's child at a position, and then makes n the running node again.
func (e *engine) tickChild(n *node, position int) Status {
	child := n.kids[position]
	s := child.tick(e, child)
	e.node = n.id
	return s
}

// end closes the tick of a node that has no children to reset and no memory to clear.
// It is just too large to inline, so the busiest nodes spell it out.
func (e *engine) end(n *node, s Status) Status {
	if e.hasError {
		e.reviewErrors(n, s)
	}
	e.state.settle(n, s)
	return s
}

// finish closes the tick of any node.
func (e *engine) finish(n *node, s Status) Status {
	if s != Running {
		if !n.resetsOwn {
			e.resetAll(n.kids)
		}
		e.state.forget(n)
	}
	if e.hasError {
		e.reviewErrors(n, s)
	}
	e.state.settle(n, s)
	return s
}

// reviewErrors is the rare part of ending a node with a result, or with Idle for a halt.
func (e *engine) reviewErrors(n *node, s Status) {
	e.rethrow()
	if status := e.state.status(n); len(e.extra.reasons) > 0 {
		e.extra.reasons.review(n.id, e.program.outline.Nodes[n.id].End, s, status != Running && status != ending)
	}
	e.hasError = e.clock.promised && e.reviewPromises(n, s) || len(e.extra.reasons) > 0
}

// reset makes a node IDLE, by halting it if it has not ended.
func (e *engine) reset(n *node) {
	switch e.state.status(n) {
	case Running, ending:
		caller := e.node
		e.halt(n)
		e.node = caller
	case Success, Failure:
		e.state.setStatus(n, Idle)
	}
}

func (e *engine) resetAll(nodes []*node) {
	for _, n := range nodes {
		e.reset(n)
	}
}

func haltChildren(e *engine, n *node) { e.resetAll(n.kids) }

// halt ends a RUNNING node. If a fault interrupts it, calling it again does only what is left.
func (e *engine) halt(n *node) {
	if n.halt != nil {
		n.halt(e, n)
	}
	if e.hasError {
		e.reviewErrors(n, Idle)
	}
	e.state.forget(n)
	e.state.setStatus(n, Idle)
	if n.scripts != nil || e.program.isObserved {
		e.afterHalt(n)
		e.rethrow()
	}
}
