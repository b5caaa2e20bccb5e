package bt

import (
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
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

func (c *compiler) compileScripts(d outline.Node) *scripts {
	if !slices.ContainsFunc(d.Attrs, func(a def.Attr) bool { return a.IsScript() && !a.IsBlank() }) {
		return nil
	}
	compile := func(name string) script.Program {
		a := d.Attr(name)
		if a == nil || a.IsBlank() {
			return nil
		}
		return c.compileScript(a, d.Scope, slices.Contains(def.Guards, name))
	}
	s := &scripts{
		while: compile(def.While), onSuccess: compile(def.OnSuccess), onFailure: compile(def.OnFailure),
		onHalted: compile(def.OnHalted), post: compile(def.Post),
	}
	s.hasPost = s.onSuccess != nil || s.onFailure != nil || s.post != nil
	for _, g := range []guard{{nil, Failure, def.FailureIf}, {nil, Success, def.SuccessIf}, {nil, Skipped, def.SkipIf}} {
		if g.test = compile(g.name); g.test != nil {
			s.onStart = append(s.onStart, g)
		}
	}
	return s
}

// tickGuarded ticks a node that has scripts, or to which _haltFirst applies.
func tickGuarded(c *Context, n *node) Status {
	s, _ := c.askGuards(n)
	if s == Idle {
		if n.yieldsFirst && !c.isRunning(n) {
			c.haltLaterBranches(n)
		}
		s = n.own(c, n)
	}
	if n.scripts != nil && n.scripts.hasPost {
		c.runPostScripts(n, s)
	}
	return s
}

// tickOneGuard is tickGuarded for the commonest case: one guard that is asked at the start, and nothing else.
func tickOneGuard(c *Context, n *node) Status {
	if g := &n.scripts.onStart[0]; !c.isRunning(n) && c.runScript(n, g.test) {
		return c.end(n, g.result)
	}
	return n.own(c, n)
}

func (s *scripts) isOneGuard() bool {
	return s != nil && len(s.onStart) == 1 && s.while == nil && !s.hasPost
}

// askGuards returns the result that a guard gives, with its name, or Idle if the node is to run.
func (c *Context) askGuards(n *node) (Status, string) {
	x := n.scripts
	if x == nil {
		return Idle, ""
	}
	if !c.isRunning(n) {
		for i := range x.onStart {
			if g := &x.onStart[i]; c.runScript(n, g.test) {
				return c.end(n, g.result), g.name
			}
		}
	}
	if x.while != nil && !c.runScript(n, x.while) {
		c.reset(n)
		return c.end(n, Skipped), def.While
	}
	return Idle, ""
}

func (c *Context) runScript(n *node, p script.Program) bool {
	c.node, c.inScript = n.id, true
	result := p(&c.board)
	c.inScript = false
	return result
}

func (c *Context) runPostScripts(n *node, s Status) {
	if n.scripts == nil || !s.isFinished() {
		return
	}
	first := n.scripts.onSuccess
	if s == Failure {
		first = n.scripts.onFailure
	}
	for _, p := range [...]script.Program{first, n.scripts.post} {
		if p != nil {
			c.runScript(n, p)
		}
	}
}

func (c *Context) afterHalt(n *node) {
	c.emit(Event{Kind: EventHalt, Node: c.info(n.id)})
	if n.scripts != nil && n.scripts.onHalted != nil {
		c.runScript(n, n.scripts.onHalted)
	}
	c.rethrow()
}

// haltLaterBranches halts what n, which is about to start, preempts under each ancestor with _haltFirst.
func (c *Context) haltLaterBranches(n *node) {
	done := false
	defer func() {
		if !done { // the fault is in another branch, so it does not mark this one
			c.markStarted(c.program.parent(n))
		}
	}()
	for above := c.program.parent(n); above != nil; above = c.program.parent(above) {
		if above.haltsFirst {
			if running := above.kids[c.place(above).position()]; running.id > n.id {
				c.reset(running)
			}
		}
	}
	done = true
}
