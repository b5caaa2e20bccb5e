package bt

// The Sequence and Fallback families. Each pair is written once: a node's goOn is the result with which
// a child lets it go on, Success for a Sequence and Failure for a Fallback.

// A place is a control's memory: the position of the child that it is at, and whether any before it went on,
// without which it would end as SKIPPED.
type place uint32

const (
	placeBytes       = wordBytes
	wentOn     place = 1
)

func placeAt(position int) place { return place(position) << 1 }

func (p place) position() int { return int(p >> 1) }
func (p place) next() place   { return p + placeAt(1) }

func (c *Context) place(n *node) place       { return place(c.word(n)) }
func (c *Context) setPlace(n *node, p place) { c.setWord(n, uint32(p)) }

// haltAtPlace halts the one child that can be running.
func haltAtPlace(c *Context, n *node) {
	if c.sweeping {
		c.resetAll(n.kids)
	} else {
		c.reset(n.kids[c.place(n).position()])
	}
}

// preempt is halt, with a shorter way for the commonest branch: Sequences and their kin down to an action.
func (c *Context) preempt(n *node) {
	leaf := n
	for leaf.direct {
		leaf = leaf.kids[c.place(leaf).position()]
	}
	if leaf.action == nil || c.attention {
		c.halt(n)
		return
	}
	c.node = leaf.id
	c.setStatus(leaf, ended)
	if leaf.action.OnHalted(c); c.attention {
		c.halt(n) // it does only what is left
		return
	}
	for ; n != leaf; n = n.kids[c.takePlace(n).position()] {
		c.setStatus(n, Idle)
	}
	c.setStatus(leaf, Idle)
}

func (c *Context) takePlace(n *node) place {
	at := c.place(n)
	c.setPlace(n, 0)
	return at
}

func wireLinear(goOn Status, reactive bool) func(*node) {
	return func(n *node) {
		n.own, n.halt, n.goOn, n.reactive, n.direct = tickLinear, haltAtPlace, goOn, reactive, true
	}
}

// tickLinear is Sequence, Fallback and their reactive twins.
func tickLinear(c *Context, n *node) Status {
	child, went := c.resume(n)
	return c.linear(n, child, went)
}

// resume returns the child at which a tick of n begins, and wentOn if an earlier one did.
func (c *Context) resume(n *node) (*node, place) {
	if n.reactive {
		return n.first, 0
	}
	at := c.place(n)
	return n.kids[at.position()], at & wentOn
}

// linear runs n from a child on. Most of a tree's time goes here, so it calls the commonest kinds of child
// directly.
func (c *Context) linear(n, child *node, went place) (s Status) {
children:
	for {
		switch {
		case child.check != nil:
			// Conditions in a row get a loop of their own, which is measurably faster than the outer one.
			c.node = child.id
			ok := child.check(c)
			for ok == child.passes && child.next != nil && !c.attention {
				if child, went = child.next, wentOn; child.check == nil {
					continue children
				}
				c.node = child.id
				ok = child.check(c)
			}
			if s = statusOf(ok); c.attention {
				c.attend(child, s)
			}

		case c.isRunning(child):
			if child.action != nil {
				c.node = child.id
				if s = child.action.OnRunning(c); s != Running || c.attention {
					c.endAction(child, s)
				}
			} else if child.direct {
				from, went := c.resume(child)
				s = c.linear(child, from, went)
			} else {
				s = child.tick(c, child)
			}
			if s == Running && !c.attention {
				return Running // n is where it was
			}

		default:
			if !n.reactive {
				c.setPlace(n, child.at|went)
			}
			if child.action != nil {
				c.node = child.id
				if s = child.action.OnStart(c); s == Running && !c.attention {
					c.setStatus(child, Running)
				} else {
					c.endAction(child, s)
				}
			} else if !child.direct {
				s = child.tick(c, child)
			} else if gate := child.first; gate.check == nil || c.attention {
				s = c.linear(child, gate, 0)
			} else {
				// A branch that its first condition turns down leaves no trace, so it need not be entered.
				c.node = gate.id
				if s = statusOf(gate.check(c)); c.attention {
					c.attendGate(child, s)
				}
				if s == child.goOn && child.first.next != nil {
					s = c.linear(child, child.first.next, wentOn)
				}
			}
		}
		if s == n.goOn {
			went = wentOn
		} else if s != Skipped {
			break
		}
		if child.next == nil {
			if went != 0 {
				s = n.goOn
			}
			break
		}
		child = child.next
	}
	if n.reactive {
		// An earlier child that was running has ended by now. A later one is preempted.
		if was := c.place(n); was > child.at {
			if preempted := n.kids[was.position()]; c.isRunning(preempted) {
				c.preempt(preempted)
			}
		}
		went = 0
	}
	if c.attention {
		c.attend(n, s)
	}
	if s == Running {
		c.setPlace(n, child.at|went)
		c.setStatus(n, Running)
	} else {
		c.setPlace(n, 0)
		c.setStatus(n, Idle)
	}
	return s
}

// attendGate is attend for a branch's first condition, and for the branch if that ends it.
func (c *Context) attendGate(n *node, s Status) {
	if c.attend(n.first, s); c.attention && (s != n.goOn || n.first.next == nil) {
		c.attend(n, s)
	}
}

// step runs n's first count children from its place. It leaves the place at the child that stopped it,
// or at 0 if none did.
func (c *Context) step(n *node, count int, goOn Status, yields bool) Status {
	for {
		p := c.place(n)
		position := p.position()
		started := !c.isRunning(n.kids[position])
		s := c.tickChild(n, position)
		if s != goOn && s != Skipped {
			return s
		}
		if s == goOn {
			p |= wentOn
		}
		if position+1 == count {
			c.setPlace(n, 0)
			if p&wentOn != 0 {
				return goOn
			}
			return Skipped
		}
		c.setPlace(n, p.next())
		if yields && started && s == goOn {
			return c.Yield()
		}
	}
}

// yielding is AsyncSequence and AsyncFallback.
type yielding struct{ goOn Status }

func (y *yielding) tick(c *Context, n *node) Status { return c.step(n, len(n.kids), y.goOn, true) }
func (*yielding) halt(c *Context, n *node)          { haltAtPlace(c, n) }

type sequenceWithMemory struct{}

func (*sequenceWithMemory) tick(c *Context, n *node) Status {
	if position := c.place(n).position(); position > 0 && !c.isRunning(n) {
		c.setPlace(n, placeAt(position)|wentOn) // this run does not skip the earlier children: it leaves them out
	}
	return c.step(n, len(n.kids), Success, true)
}

func (*sequenceWithMemory) halt(c *Context, n *node) { haltAtPlace(c, n) }

type tryCatch struct {
	CatchOnHalt In[bool] `port:"catch_on_halt" default:"false" doc:"whether a halt in the first part ticks the last child once"`
}

func (*tryCatch) tick(c *Context, n *node) Status {
	catch := len(n.kids) - 1
	if c.place(n).position() < catch {
		if s := c.step(n, catch, Success, false); s != Failure {
			return s
		}
		c.setPlace(n, placeAt(catch))
	}
	if c.tickChild(n, catch) == Running {
		return Running
	}
	return Failure
}

func (t *tryCatch) halt(c *Context, n *node) {
	haltAtPlace(c, n)
	catch := len(n.kids) - 1
	if c.place(n).position() == catch {
		return
	}
	c.setPlace(n, placeAt(catch))
	if c.node = n.id; inputOr(c, t.CatchOnHalt, false) {
		c.tickChild(n, catch)
		c.reset(n.kids[catch])
	}
}
