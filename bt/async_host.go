package bt

import (
	"context"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// This file makes a stepper a [hook.Host], which documents its methods. It does for a durable run what Run does for any other.

func (s *stepper) Edition() string                   { return s.in.Tree().edition().encoded }
func (s *stepper) SaveBare() ([]byte, error)         { return s.in.engine.save("") }
func (s *stepper) PortTypes() map[string]*value.Type { return s.in.Tree().portTypes }

func (s *stepper) Receive(name string, v value.Value, isEvent bool) {
	if e := &s.in.engine; isEvent {
		e.queueFor(name).push(v)
	} else {
		e.board.entry(e.board.slot(rootName(name))).Set(v)
	}
}

func (s *stepper) HasMessages() bool { return s.in.Inbox().waiting.Load() }

func (s *stepper) Waiting() (nodes []int32) {
	e := &s.in.engine
	for i := range e.program.nodes {
		if n := &e.program.nodes[i]; e.state.isRunning(n) && !slices.ContainsFunc(n.kids, e.state.isRunning) {
			nodes = append(nodes, n.id)
		}
	}
	return nodes
}

func (s *stepper) Wakes(ctx context.Context) {
	services := s.in.engine.extra.services
	if services.values == nil {
		services.values = context.WithoutCancel(ctx)
	}
	services.pulse.runWakes(ctx)
}

func (s *stepper) Sleeps(d time.Duration) <-chan struct{} {
	s.in.engine.extra.services.pulse.runSleeps(d)
	return s.pool.woken
}

func (s *stepper) Close() (allReturned func()) {
	services, p := s.in.engine.extra.services, s.pool
	services.values = nil
	services.pulse.runReturns()
	if runs := services.async; runs != nil {
		runs.resumed = map[int32]saved.Step{}
		for node, run := range runs.byNode {
			runs.resumed[node] = run.recorded
		}
		clear(runs.byNode)
		runs.started, runs.unrecorded = nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.outside, p.queued, p.stopping, p.held, p.updated = nil, nil, nil, nil, nil
	p.hasUpdates.Store(false)
	if p.live += 1 - len(s.out) - len(s.due); p.idle == nil { // one stands in for all the steps
		p.idle = make(chan struct{})
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.countOut()
	}
}
