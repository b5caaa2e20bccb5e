package bt

import (
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// scripts are a node's guards and post scripts. Those that it lacks are nil.
type scripts struct {
	onStart                              []guard
	while                                script.Program
	onSuccess, onFailure, onHalted, post script.Program
	hasPost                              bool // any of onSuccess, onFailure and post
}

// A guard gives a result, in place of a start, when its test is true.
type guard struct {
	test   script.Program
	result Status
	name   string
}

// tickGuarded ticks a node that has scripts, or to which _haltFirst applies.
func tickGuarded(e *engine, n *node) Status {
	s, _ := n.scripts.askGuards(e, n)
	if s == Idle {
		if n.preemptsFirst && !e.state.isRunning(n) {
			haltLaterBranches(e, n)
		}
		s = n.own(e, n)
	}
	if n.scripts != nil && n.scripts.hasPost {
		n.scripts.afterResult(e, n, s)
	}
	return s
}

// oneGuardFor returns a fast path: tickGuarded for one guard that is asked at the start, and nothing else.
func oneGuardFor(n *node) tickFunc {
	test, result, own := n.scripts.onStart[0].test, n.scripts.onStart[0].result, n.own
	if n.check == nil || !n.typ.IsBuiltin() || len(n.ports) == 0 || n.ports[0].program == nil {
		return func(e *engine, n *node) Status {
			if !e.state.isRunning(n) && runScript(e, n, test) {
				return e.end(n, result)
			}
			return own(e, n)
		}
	}
	code := n.ports[0].program // it is a script itself
	return func(e *engine, n *node) Status {
		s := result
		if !runScript(e, n, test) {
			s = statusOf(code(&e.board.Board))
		}
		if e.hasError {
			e.reviewErrors(n, s)
		}
		e.state.setStatus(n, Idle)
		return s
	}
}

func (s *scripts) isOneGuard() bool {
	return s != nil && len(s.onStart) == 1 && s.while == nil && !s.hasPost
}

// askGuards returns the result that a guard gives, with its name, or Idle if the node is to run.
func (s *scripts) askGuards(e *engine, n *node) (Status, string) {
	if s == nil {
		return Idle, ""
	}
	if !e.state.isRunning(n) {
		for i := range s.onStart {
			if g := &s.onStart[i]; runScript(e, n, g.test) {
				return e.end(n, g.result), g.name
			}
		}
	}
	if s.while != nil && !runScript(e, n, s.while) {
		e.reset(n)
		return e.end(n, Skipped), def.While
	}
	return Idle, ""
}

func (s *scripts) afterResult(e *engine, n *node, result Status) {
	if s == nil || !result.isFinished() {
		return
	}
	first := s.onSuccess
	if result == Failure {
		first = s.onFailure
	}
	for _, p := range [...]script.Program{first, s.post} {
		if p != nil {
			runScript(e, n, p)
		}
	}
}

func (s *scripts) afterHalt(e *engine, n *node) {
	if s != nil && s.onHalted != nil {
		runScript(e, n, s.onHalted)
	}
}

func runScript(e *engine, n *node, p script.Program) bool {
	e.node, e.inScript = n.id, true
	result := p(&e.board.Board)
	e.inScript = false
	return result
}

// haltLaterBranches halts what n, which is about to start, preempts under each ancestor with _haltFirst.
func haltLaterBranches(e *engine, n *node) {
	done := false
	defer func() {
		if !done { // the fault is in another branch, so it does not mark this one
			e.state.markStarted(e.program, e.state.caller(e.program, n))
		}
	}()
	starting := e.node
	for above := e.state.caller(e.program, n); above != nil; above = e.state.caller(e.program, above) {
		if e.node = above.id; above.haltsFirst && above.typ.Flow == spec.Ranked {
			for _, child := range above.kids {
				if child.id > n.id || e.program.outline.Nodes[child.id].End <= n.id {
					e.reset(child)
				}
			}
		} else if above.haltsFirst {
			if running := e.state.current(above); running.id > n.id {
				e.reset(running)
			}
		}
	}
	e.node = starting
	done = true
}
