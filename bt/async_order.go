package bt

import "slices"

// This file says which runs an Async node's goroutine must wait for before it is launched.

// WithResource returns an [Async] node that holds a resource, such as "arm", for as long as its Run lasts. Of an instance's
// nodes that name one resource, whatever their types, only one runs at a time. The others are RUNNING and wait their turn.
// A node that was halted holds it until it has returned. Call it again for each further resource.
func (n Node) WithResource(name string) Node {
	edited := n.edit()
	if !edited.Impl.HasCode() {
		return n // Compile refuses it anyway
	}
	t := *edited.Impl.Engine.(*nodeType)
	t.Engine, t.resources = &t, append(slices.Clip(t.resources), name)
	if !t.async {
		t.Pos, t.problems = edited.Pos, append(slices.Clip(t.problems), "only an Async node can hold a resource")
	}
	edited.Impl = &t.Type
	return Node{edited}
}

// mustWait is called with the pool locked.
func (p *asyncPool) mustWait(run *asyncRun) bool {
	return slices.ContainsFunc(run.node.typ.resources, func(name string) bool { return p.held[name] != nil }) ||
		slices.ContainsFunc(p.stopping, func(halted *asyncRun) bool {
			return halted.node.typ.ID == run.node.typ.ID || run.cleansUpAfter(halted)
		})
}

func (p *asyncPool) hold(run *asyncRun, holds bool) {
	for _, name := range run.node.typ.resources {
		if p.held == nil {
			p.held = map[string]*asyncRun{}
		}
		if holds {
			p.held[name] = run
		} else if p.held[name] == run {
			delete(p.held, name)
		}
	}
}

// cleansUpAfter reports whether run is in the cleanup of a Finally whose first child the other is in.
// It errs towards waiting if a Reload came between them.
func (run *asyncRun) cleansUpAfter(other *asyncRun) bool {
	p := run.c.program
	for n := run.node; n != nil && len(p.finallies) > 0; n = p.parent(n) {
		if p.isCleanup(n) && (other.c.program.Tree != p.Tree || other.node.id > p.parent(n).id && other.node.id < n.id) {
			return true
		}
	}
	return false
}
