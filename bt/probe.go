package bt

import (
	"context"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/engine/hook"
)

// A probe is a [hook.Probe], which documents its methods.
type probe struct{ e *engine }

func (internals) Probe(instance any) hook.Probe {
	e := &instance.(*Instance).engine
	e.needServices().lastStart.probes++
	return probe{e}
}

// lastStart is when an action's OnStart was last called. Observers hear of a start only once that has returned.
type lastStart struct {
	probes int // with none, the clock is not read
	node   *nodeRef
	at     time.Time
}

func (l *lastStart) note(n *node) {
	if l.probes > 0 {
		l.node, l.at = n.ref, time.Now()
	}
}

func (p probe) Close()                      { p.e.extra.services.lastStart.probes-- }
func (p probe) RunContext() context.Context { return p.e.extra.services.runValues() }
func (p probe) CleanupsOnly() bool          { return p.e.observers().cleanupsOnly }
func (p probe) CleansUp() bool              { return p.e.hasLeftCleanup(0, int32(len(p.e.program.nodes))) }
func (p probe) IsRunning(node int32) bool   { return p.e.state.isRunning(&p.e.program.nodes[node]) }

func (p probe) Began(node int32) time.Time {
	if last := &p.e.extra.services.lastStart; last.node == p.e.program.nodes[node].ref {
		return last.at
	}
	return time.Now() // the start of any other leaf calls no code of the program's
}

func (p probe) WrapAsync(node int32, wrap func(context.Context) context.Context) {
	runs := p.e.extra.services.async
	if runs == nil {
		return
	}
	for _, run := range slices.Backward(runs.started) {
		if run.node.id == node {
			run.ctx = wrap(run.ctx)
			return
		}
	}
}
