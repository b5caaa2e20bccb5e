package bt

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/roster"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// In a run that outlives its process, the pool launches no goroutines. It hands each step out when it would have
// launched it, and is told of its end. Package hook documents the methods.

// A stepper is a [hook.Stepper].
type stepper struct {
	in    *Instance
	pool  *asyncPool
	newID func() string

	out         map[string]*asyncRun
	loaded      map[string]*asyncRun // those that were cut off, until the first Take
	due, halted []*asyncRun          // since they were last asked for
	before      []byte               // the nodes' state as the last tick began
}

func (internals) Steps(instance any, newID func() string) hook.Stepper {
	in := instance.(*Instance)
	s := &stepper{in: in, pool: &in.Inbox().pool, newID: newID, out: map[string]*asyncRun{}}
	s.pool.outside, in.engine.clock.rests = s, true
	in.engine.needServices()
	return s
}

func (in *Instance) isDurable() bool {
	box := in.inbox.Load()
	return box != nil && box.pool.outside != nil
}

var errDurable = errors.New("bt: the instance is in a durable run; put that aside, and take it up with an instance of the new tree")

func (s *stepper) Load(data []byte) error {
	if runs := s.in.engine.asyncRuns(); runs == nil || len(runs.byNode) == 0 {
		clear(s.in.engine.state.bytes(s.in.Tree())) // a run that was put aside on this instance is not to be halted
	}
	if _, err := s.in.Migrate(data); err != nil {
		return err
	}
	state, err := saved.Decode(data)
	if err != nil || len(state.Steps) == 0 {
		return err
	}
	e, nodes := &s.in.engine, map[string]int32{}
	runs := e.asyncRuns()
	for node, step := range runs.resumed {
		nodes[step.ID] = node
	}
	runs.resumed, s.loaded = nil, map[string]*asyncRun{}
	for _, step := range state.Steps {
		run, err := s.pool.runFor(e, &e.program.nodes[nodes[step.ID]], step)
		if err != nil {
			return err
		}
		if runs.add(e, run); step.Ending == saved.Unfinished {
			runs.started, s.loaded[step.ID] = append(runs.started, run), run
		} else {
			run.returned, run.collected, run.err = true, true, step.Err()
		}
	}
	return nil
}

func (s *stepper) Tick(now, asOf time.Duration, onlyCleanups bool) hook.Ticked {
	e, part := &s.in.engine, wholeTree
	if onlyCleanups {
		part = cleanupsAlone
	}
	s.before = append(s.before[:0], e.state.bytes(e.program.Tree)...)
	board, starts := stampOf(e.board.Entries), e.asyncRuns().startCount()
	e.clock.forgetWishes()
	e.extra.services.failedCleanups = nil
	s.pool.woken.Take() // this tick serves it
	e.clock.wall.late = now - asOf
	status, fault := s.in.fullTick(instant{true, now}, part)
	e.clock.wall.late = 0
	return hook.Ticked{
		Status: spec.Status(status), Fault: fault, FailedCleanups: errors.Join(e.extra.services.failedCleanups...),
		Yielded: e.clock.yielded, Deadline: e.clock.wall.wakeAt, Wake: s.in.nextWake(part),
		Settled: board == stampOf(e.board.Entries) && starts == e.asyncRuns().startCount() &&
			slices.Equal(s.before, e.state.bytes(e.program.Tree)) && !e.hasRunningAction(),
	}
}

func (e *engine) hasRunningAction() bool {
	for i := range e.program.nodes {
		if n := &e.program.nodes[i]; e.state.isRunning(n) && len(n.kids) == 0 && !n.typ.IsBuiltin() && !n.typ.async {
			return true
		}
	}
	return false
}

func (s *stepper) Halt(why error) error { return s.in.haltNodes(why, 0) }

func (s *stepper) Take() (due []hook.Step, halted []hook.HaltedStep, err error) {
	if runs := s.in.engine.asyncRuns(); runs != nil {
		err, runs.unrecorded = runs.unrecorded, nil
	}
	for len(s.due) > 0 {
		run := s.due[0]
		if s.due = s.due[1:]; run.halted { // before anybody heard of it
			s.pool.finish(run, nil)
			continue
		}
		s.out[run.id] = run
		due = append(due, hook.Step{ID: run.id, Type: run.node.typ.ID, Path: run.c.Path(), Data: run.recorded.Encode(), Context: run.ctx})
	}
	for _, run := range s.halted {
		if s.out[run.id] != nil {
			halted = append(halted, hook.HaltedStep{ID: run.id, Cause: context.Cause(run.ctx)})
		}
	}
	s.halted, s.loaded = nil, nil
	return due, halted, err
}

func (s *stepper) Deliver(id string, outcome []byte, reason error) error {
	run := s.out[id]
	if run == nil {
		run = s.loaded[id]
	}
	if run == nil || run.returned {
		return nil
	}
	o, err := saved.DecodeOutcome(outcome)
	if err == nil && !run.halted {
		err = run.decodePorts(o.Outputs, run.write)
	}
	if err != nil || o.Ending == saved.Unfinished {
		return err
	}
	if reason == nil {
		reason = o.Err()
	}
	if o.Ending == saved.Faulted {
		s.pool.report(run, &Fault{Node: run.c.program.info(run.node.id), Err: o.Err(), Stack: []byte(o.Stack)})
	}
	if s.out[id] == nil {
		s.withdraw(run)
	}
	delete(s.out, id)
	s.pool.finish(run, reason)
	return nil
}

// withdraw keeps a step that was loaded from being launched, since it had ended in the process before.
func (s *stepper) withdraw(run *asyncRun) {
	runs, isThis := s.in.engine.asyncRuns(), func(other *asyncRun) bool { return other == run }
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	runs.started, s.pool.queued, s.due = slices.DeleteFunc(runs.started, isThis), slices.DeleteFunc(s.pool.queued, isThis), slices.DeleteFunc(s.due, isThis)
	if !run.launched {
		s.pool.countIn(run)
	}
}

// A job is a [hook.Job].
type job struct{ run *asyncRun }

func (internals) Job(instance any, data []byte) (hook.Job, error) {
	step, err := saved.DecodeStep(data)
	if err != nil {
		return nil, err
	}
	e := &instance.(*Instance).engine
	n, err := e.nodeFor(step)
	if err != nil {
		return nil, err
	}
	pool := &asyncPool{seat: new(atomic.Pointer[roster.Seat]), wrote: await.NewSignal()}
	run, err := pool.runFor(e, n, step)
	return job{run}, err
}

func (j job) Wrote() <-chan struct{} { return j.run.pool.wrote }

func (j job) Run(ctx context.Context) (reason error) {
	run := j.run
	run.ctx, run.cancel = context.WithCancelCause(ctx)
	run.pool.enqueue([]*asyncRun{run})
	if idle := run.pool.whenIdle(); idle != nil {
		<-idle
	}
	return run.err
}

func (j job) Outcome() ([]byte, error) {
	run := j.run
	run.pool.mu.Lock()
	defer run.pool.mu.Unlock()
	var o saved.Outcome
	switch {
	case !run.returned:
	case run.fault != nil:
		o.Result, o.Stack = saved.Result{Ending: saved.Faulted, Reason: run.fault.Err.Error()}, string(run.fault.Stack)
	default:
		o.Result = resultOf(run.err)
	}
	var err error
	o.Outputs, err = run.encodePorts(func(port portCopy) bool { return port.written })
	return o.Encode(), err
}
