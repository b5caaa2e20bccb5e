package bt

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/ticktree/ticktree/internal/data/script"
)

// A Fault is a panic in a node, an error in a script, or a read of an input that is unset or does not convert.
// It stops the tick on the spot. The node that faulted and every RUNNING node are halted, and the instance
// can be ticked again. A further fault while halting is joined to the first, as by [errors.Join].
type Fault struct {
	_ extensible

	Node  NodeInfo // zero if it is no node's, as an inbox function's panic, or if Swap has replaced its tree
	Err   error
	Stack []byte // where it panicked, if it did
}

// Error names the node and its place.
func (f *Fault) Error() string {
	text := f.Err.Error()
	if f.Node.UID() != 0 {
		text = f.Node.Path() + ": " + text
	}
	if place := f.Node.Source(); place != "" {
		text = place + ": " + text
	}
	return text
}

// Unwrap returns Err.
func (f *Fault) Unwrap() error { return f.Err }

// panicFault describes what recover returned. It must be called while the stack still shows the panic.
func panicFault(at NodeInfo, thrown any) *Fault {
	switch thrown := thrown.(type) {
	case nil:
		return &Fault{Node: at, Err: errors.New("its goroutine exited"), Stack: debug.Stack()}
	case *script.Error:
		return &Fault{Node: at, Err: withTextOrigin(thrown, at.tree())}
	case error:
		return &Fault{Node: at, Err: fmt.Errorf("panic: %w", thrown), Stack: debug.Stack()}
	}
	return &Fault{Node: at, Err: fmt.Errorf("panic: %v", thrown), Stack: debug.Stack()}
}

// faults are those of one tick or halt.
type faults struct {
	all       []*Fault
	unhandled bool // the tree has not been halted since the newest
}

// take returns them as one error, and starts over.
func (f *faults) take() error {
	errs := make([]error, len(f.all))
	for i, fault := range f.all {
		errs[i] = fault
	}
	f.all = nil
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}

// raise faults the running node. The fault is recorded first, so that no recover can hide it.
func (c *Context) raise(err error) {
	fault := &Fault{Node: c.program.info(c.node), Err: err}
	if run := c.asyncRun(); run != nil {
		run.pool.report(run, fault)
	} else {
		c.recordInNode(fault)
	}
	panic(fault)
}

// record notes a fault from outside any node's call.
func (c *Context) record(fault *Fault) {
	f := &c.needServices().faults
	f.all, f.unhandled, c.hasError = append(f.all, fault), true, true
}

// recordInNode also marks the nodes whose calls the fault cuts short, since they have started and must end.
func (c *Context) recordInNode(fault *Fault) {
	c.record(fault)
	n := &c.program.nodes[fault.Node.ref.id]
	if c.inScript {
		n = c.state.caller(c.program, n)
	}
	c.inScript = false
	c.state.markStarted(c.program, n)
}

// markStarted makes n and its ancestors RUNNING, so that a halt reaches them.
func (s nodeStates) markStarted(p *program, n *node) {
	for ; n != nil; n = s.caller(p, n) {
		if s.status(n) != ending {
			s.setStatus(n, Running)
		}
	}
}

func (e *engine) isFaulted() bool { return e.hasServices && e.extra.services.faults.unhandled }

// recordPanic records what recover returned, unless it is a fault on its way out.
func (e *engine) recordPanic(thrown any) {
	if e.hasServices && e.observers().calling != 0 {
		all := e.observers()
		var at NodeInfo
		if all.calling != ofTheTick {
			at = e.program.info(all.calling - 1)
		}
		all.calling = 0
		all.blame(&e.Context, all.listening[0], at, thrown, true)
	} else if _, ours := thrown.(*Fault); !ours || !e.isFaulted() {
		e.recordInNode(panicFault(e.program.info(e.node), thrown))
	}
}

// recoverTick deals with what unwound a tick.
func (e *engine) recoverTick(thrown any) error {
	e.recordPanic(thrown)
	return e.haltAfterFault()
}

// rethrow goes on unwinding if a program's own code recovered from a fault.
func (e *engine) rethrow() {
	if e.isFaulted() {
		all := e.extra.services.faults.all
		panic(all[len(all)-1])
	}
}

// haltAfterFault halts whatever a fault left running, and returns all faults; with none, it does nothing.
// Halting calls nothing twice, so each further fault leaves less to do.
func (e *engine) haltAfterFault() error {
	if !e.isFaulted() {
		return nil
	}
	f, reported := &e.extra.services.faults, 0
	e.phase = haltingAfterFault
	for f.unhandled {
		f.unhandled = false
		for ; reported < len(f.all); reported++ {
			e.condemnCleanups(f.all[reported])
			e.emit(Event{Kind: EventFault, Node: f.all[reported].Node, Err: f.all[reported]})
		}
		if !f.unhandled {
			e.haltUntilFault(e.program.root)
			e.haltCondemned()
		}
	}
	e.phase = busy
	e.dropReasons()
	return f.take()
}

func (e *engine) faultBetweenTicks(fault *Fault) error {
	e.enter()
	defer e.leave()
	e.record(fault)
	e.noteProgramsWrites()
	return e.haltAfterFault()
}

// haltUntilFault halts a node as far as the first fault.
func (e *engine) haltUntilFault(n *node) {
	done := false
	defer func() {
		if !done {
			e.recordPanic(recover())
		}
	}()
	e.reset(n)
	done = true
}

// try calls a function of the program's between ticks, and returns its panic as a fault.
func try[T any](what string, f func(T), argument T) (fault *Fault) {
	defer func() {
		if thrown := recover(); thrown != nil {
			fault = panicFault(NodeInfo{}, thrown)
			fault.Err = fmt.Errorf("in %s: %w", what, fault.Err)
		}
	}()
	f(argument)
	return nil
}
