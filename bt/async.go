package bt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// This file is the ticking goroutine's side of Async nodes. asyncpool.go is the side that goroutines share.

// asyncRuns are the runs of an instance's RUNNING Async nodes.
type asyncRuns struct {
	pool    *asyncPool
	byNode  map[int32]*asyncRun
	started []*asyncRun // in this tick, and so not yet launched
	starts  uint        // ever

	resumed      map[int32]saved.Step // of the nodes that were restored as RUNNING, until they start again
	programsHalt *HaltCause           // while the program halts nodes
	unrecorded   error                // why a step of a durable run cannot be stored
}

// asyncRuns returns nil if the instance has never had an Async node.
func (e *engine) asyncRuns() *asyncRuns {
	if !e.hasServices {
		return nil
	}
	return e.extra.services.async
}

func wireAsync(n *node) { n.own, n.halt = tickAsync, haltAsync }

func tickAsync(e *engine, n *node) Status {
	e.node = n.id
	runs := e.extra.services.async
	run := runs.byNode[n.id]
	switch {
	case run == nil: // also a RUNNING node after Restore
		runs.start(e, n)
	case run.collected:
		delete(runs.byNode, n.id)
		if run.err != nil {
			return e.end(n, e.Fail(run.err))
		}
		return e.end(n, Success)
	}
	return e.end(n, Running)
}

func haltAsync(e *engine, n *node) {
	runs := e.extra.services.async
	delete(runs.resumed, n.id)
	if run := runs.byNode[n.id]; run != nil {
		delete(runs.byNode, n.id)
		runs.started = slices.DeleteFunc(runs.started, func(other *asyncRun) bool { return other == run })
		runs.pool.halt(run, e.haltCause())
	}
}

func (runs *asyncRuns) start(e *engine, n *node) {
	run := runs.pool.newRun(e, n, e.Now())
	for i, port := range n.ports {
		if port.slot != nil {
			run.ports[i].v = e.board.entry(port.slot).Value().Clone()
		}
	}
	step, resumes := runs.resumed[n.id]
	if delete(runs.resumed, n.id); !resumes {
		step.Stream = uint64(e.stream.fork())
	}
	run.id, run.recorded = step.ID, step
	run.stream.Store(step.Stream)
	if outside := runs.pool.outside; outside != nil {
		run.id = outside.newID()
		runs.unrecorded = errors.Join(runs.unrecorded, run.record())
	}
	runs.add(e, run)
	runs.started = append(runs.started, run)
}

func (p *asyncPool) newRun(e *engine, n *node, now time.Duration) *asyncRun {
	run := &asyncRun{pool: p, node: n, reloaded: n, user: n.typ.clone(n.bound).(runner), ports: make([]portCopy, len(n.ports))}
	run.c = &Context{program: e.program, agent: e.agent, node: n.id, clock: clock{now: now, source: given}, extra: &extra{run: run}}
	return run
}

func (runs *asyncRuns) add(e *engine, run *asyncRun) {
	run.ctx, run.cancel = context.WithCancelCause(e.extra.services.runValues())
	runs.starts++
	runs.byNode[run.node.id], run.serial = run, runs.starts
}

func (s *services) runValues() context.Context {
	if s.values == nil {
		return context.Background()
	}
	return s.values
}

func (runs *asyncRuns) startCount() uint {
	if runs == nil {
		return 0
	}
	return runs.starts
}

// launch follows a tick.
func (runs *asyncRuns) launch() {
	if runs != nil && len(runs.started) > 0 {
		runs.pool.enqueue(runs.started)
		clear(runs.started)
		runs.started = runs.started[:0]
	}
}

// collect precedes a tick: it applies outputs, and takes results and faults.
func (runs *asyncRuns) collect(e *engine) {
	if runs == nil || !runs.pool.hasUpdates.Load() {
		return
	}
	pool := runs.pool
	pool.mu.Lock()
	defer pool.mu.Unlock()
	for _, run := range pool.updated {
		run.isListed = false
		if run.fault != nil && !run.faultTaken {
			run.faultTaken = true
			fault := *run.fault
			fault.Node = NodeInfo{run.reloaded.ref}
			e.record(fault.within(e.program.Tree))
		}
		if run.halted {
			continue
		}
		for i := range run.ports {
			if port := &run.ports[i]; port.written {
				e.board.entry(Ports{all: run.reloaded.ports}.find(run.node.ports[i].name).slot).Set(port.v.Clone())
				port.written = false
			}
		}
		run.collected = run.returned
	}
	pool.updated = nil
	pool.hasUpdates.Store(false)
}

// within keeps a run that a Swap halted from passing for the node that now has its UID.
func (f *Fault) within(t *Tree) *Fault {
	if f.Node.tree() == t {
		return f
	}
	return &Fault{Err: fmt.Errorf("in the tree before Swap: %w", f), Stack: f.Stack}
}

// A portCopy is a run's own view of a port. A box in it is never changed, only replaced.
type portCopy struct {
	v       value.Value
	written bool
}

// Wait returns once every goroutine of the instance's Async nodes has, or else with ctx's error.
// After [Instance.Halt], or when [Instance.Run] has returned, that is how to know that all has stopped.
// Any goroutine may call it.
func (in *Instance) Wait(ctx context.Context) error {
	box := in.inbox.Load()
	if box == nil {
		return nil
	}
	idle := box.pool.whenIdle()
	if idle == nil {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
