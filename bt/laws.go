package bt

import (
	"encoding/binary"
	"time"
	"unsafe"
)

// This file is how a node ends, by a result or by a halt, whatever its type.
//
// A node leaves its own status RUNNING or IDLE. Only a parent that may tick a finished child again without
// resetting it, or that asks what it returned, stores the result with keep. For the others, resetting the child
// at once cannot be told from resetting it later.

// ended is the status of a node that is being halted or cleaned up, and whose own code has had its last call.
// A fault on the way leaves it there, so that the sweep does not call that code again.
const ended = Skipped + 1

// stateAt leaves out the bounds check, which every node would pay. The compiler lays out the state and gives
// each node its offsets, and an instance's state always has the size that its program says.
func (c *Context) stateAt(offset int32) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.state)), offset)
}

func (c *Context) status(n *node) Status { return *(*Status)(c.stateAt(n.id)) }

func (c *Context) setStatus(n *node, s Status) { *(*Status)(c.stateAt(n.id)) = s }

func (c *Context) isRunning(n *node) bool { return c.status(n) == Running }

// end closes a node's tick. It is just too large to inline, so the busiest nodes spell it out.
func (c *Context) end(n *node, s Status) Status {
	if c.attention {
		c.attend(n, s)
	}
	c.settle(n, s)
	return s
}

func (c *Context) settle(n *node, s Status) {
	if s != Running {
		s = Idle
	}
	c.setStatus(n, s)
}

// attend is the rare part of ending a tick.
func (c *Context) attend(n *node, s Status) {
	c.rethrow()
	c.reviewReasons(n, s)
}

// finish is end for a node that may have children to reset and memory to clear.
func (c *Context) finish(n *node, s Status) Status {
	if s != Running {
		if !n.tidy {
			c.resetAll(n.kids)
		}
		clear(c.memory(n)[:n.working])
	}
	if c.attention {
		c.attend(n, s)
	}
	c.settle(n, s)
	return s
}

// tickChild ticks n's child at a position, and then makes n the running node again.
func (c *Context) tickChild(n *node, position int) Status {
	child := n.kids[position]
	s := child.tick(c, child)
	c.node = n.id
	return s
}

// keep leaves a finished child its result.
func (c *Context) keep(child *node, s Status) Status {
	if s.isFinished() {
		c.setStatus(child, s)
	}
	return s
}

// reset makes a node IDLE, by halting it if it has not ended.
func (c *Context) reset(n *node) {
	switch c.status(n) {
	case Running, ended:
		caller := c.node
		c.halt(n)
		c.node = caller
	case Success, Failure:
		c.setStatus(n, Idle)
	}
}

func (c *Context) resetAll(nodes []*node) {
	for _, n := range nodes {
		c.reset(n)
	}
}

func haltChildren(c *Context, n *node) { c.resetAll(n.kids) }

// halt ends a RUNNING node. If a fault interrupts it, calling it again does only what is left.
func (c *Context) halt(n *node) {
	if n.halt != nil {
		n.halt(c, n)
	}
	if c.attention {
		c.attend(n, Idle)
	}
	clear(c.memory(n)[:n.working])
	c.setStatus(n, Idle)
	if n.scripts != nil || c.program.isWatched {
		c.afterHalt(n)
	}
}

// A node's memory is a word or an instant, and then any single bytes. Saved instances hold it as it is.

func (c *Context) memory(n *node) []byte { return c.state[n.mem:] }

func (c *Context) word(n *node) uint32 {
	return binary.LittleEndian.Uint32((*[wordBytes]byte)(c.stateAt(n.mem))[:])
}

func (c *Context) setWord(n *node, w uint32) {
	binary.LittleEndian.PutUint32((*[wordBytes]byte)(c.stateAt(n.mem))[:], w)
}

func (c *Context) deadline(n *node) time.Duration {
	return time.Duration(binary.LittleEndian.Uint64(c.memory(n)))
}

func (c *Context) setDeadline(n *node, at time.Duration) {
	binary.LittleEndian.PutUint64(c.memory(n), uint64(at))
}

const (
	wordBytes     = 4
	deadlineBytes = 8
)
