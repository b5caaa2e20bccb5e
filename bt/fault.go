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
		return &Fault{Node: at, Err: thrown}
	case error:
		return &Fault{Node: at, Err: fmt.Errorf("panic: %w", thrown), Stack: debug.Stack()}
	}
	return &Fault{Node: at, Err: fmt.Errorf("panic: %v", thrown), Stack: debug.Stack()}
}

func (c *Context) info(id int32) NodeInfo { return NodeInfo{c.program.Tree, id} }

// raise faults the running node. The fault is recorded first, so that no recover can hide it.
func (c *Context) raise(err error) {
	fault := &Fault{Node: c.info(c.node), Err: err}
	if run := c.detached(); run != nil {
		run.pool.report(run, fault)
	} else {
		c.recordInTick(fault)
	}
	panic(fault)
}

// record notes a fault from outside any node's call.
func (c *Context) record(fault *Fault) {
	h := c.needHost()
	h.faults, h.faulted, c.attention = append(h.faults, fault), true, true
}

// recordInTick also marks the nodes whose calls the fault cuts short, since they have started and must end.
func (c *Context) recordInTick(fault *Fault) {
	c.record(fault)
	n := &c.program.nodes[fault.Node.id]
	if c.inScript {
		n = c.program.parent(n)
	}
	c.inScript = false
	c.markStarted(n)
}

func (c *Context) markStarted(n *node) {
	for ; n != nil; n = c.program.parent(n) {
		if c.status(n) != ended {
			c.setStatus(n, Running)
		}
	}
}

func (c *Context) isFaulted() bool {
	h := c.host()
	return h != nil && h.faulted
}

// recordPanic records what recover returned, unless it is a fault on its way out.
func (c *Context) recordPanic(thrown any) {
	if _, ours := thrown.(*Fault); !ours || !c.isFaulted() {
		c.recordInTick(panicFault(c.info(c.node), thrown))
	}
}

// rethrow goes on unwinding if a program's own code recovered from a fault.
func (c *Context) rethrow() {
	if c.isFaulted() {
		faults := c.extra.host.faults
		panic(faults[len(faults)-1])
	}
}

// sweep halts whatever a fault left running, and returns all faults. Halting calls nothing twice,
// so each further fault leaves less to do.
func (c *Context) sweep() error {
	h, reported := c.needHost(), 0
	c.sweeping = true
	for h.faulted {
		h.faulted = false
		for ; reported < len(h.faults); reported++ {
			c.emit(Event{Kind: EventFault, Node: h.faults[reported].Node, Err: h.faults[reported]})
		}
		if !h.faulted {
			c.tryHalt()
		}
	}
	errs := make([]error, len(h.faults))
	for i, fault := range h.faults {
		errs[i] = fault
	}
	h.faults, c.sweeping = nil, false
	c.dropReasons()
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}

// tryHalt halts the tree as far as the first fault.
func (c *Context) tryHalt() {
	done := false
	defer func() {
		if !done {
			c.recordPanic(recover())
		}
	}()
	c.reset(c.program.root)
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
