package bt

// The Sequence and Fallback families. Each pair is written once: a node's goOn is the result with which
// a child lets it go on, Success for a Sequence and Failure for a Fallback.

// A place is a control's memory: the position of the child that it is at, and whether any before it went on,
// without which it would end as SKIPPED.
type place uint32

const placeBytes = wordBytes

func placeAt(position int, wentOn bool) place {
	if wentOn {
		return place(position)<<1 | 1
	}
	return place(position) << 1
}

func (p place) position() int { return int(p >> 1) }
func (p place) wentOn() bool  { return p&1 != 0 }

func (c *Context) place(n *node) place       { return place(c.word(n)) }
func (c *Context) setPlace(n *node, p place) { c.setWord(n, uint32(p)) }

// haltAtPlace halts the one child that can be running.
func haltAtPlace(c *Context, n *node) {
	if c.sweeping {
		c.resetAll(n.kids)
	} else if child := n.kids[c.place(n).position()]; c.isRunning(child) {
		c.halt(child)
	}
}

func wireLinear(goOn Status, reactive bool) func(*node) {
	return func(n *node) { n.own, n.halt, n.goOn, n.reactive = tickLinear, haltAtPlace, goOn, reactive }
}

// tickLinear is Sequence, Fallback and their reactive twins, where most of a tree's time goes.
func tickLinear(c *Context, n *node) Status {
	position, wentOn := 0, false
	if !n.reactive {
		p := c.place(n)
		position, wentOn = p.position(), p.wentOn()
	}
	result := Skipped
	for ; position < len(n.kids); position++ {
		var s Status
		if child := n.kids[position]; child.check != nil {
			c.node = child.id
			s = statusOf(child.check(c))
			if c.attention {
				c.attend(child, s)
			}
		} else {
			if !n.reactive {
				c.setPlace(n, placeAt(position, wentOn))
			}
			s = child.tick(c, child)
		}
		if s == n.goOn {
			wentOn = true
		} else if s != Skipped {
			result = s
			break
		}
	}
	if result == Skipped && wentOn {
		result = n.goOn
	}
	if n.reactive {
		// An earlier child that was running has ended by now. A later one is preempted.
		if was := c.place(n).position(); was > position && c.isRunning(n.kids[was]) {
			c.halt(n.kids[was])
		}
	}
	if c.attention {
		c.attend(n, result)
	}
	if result == Running {
		c.setPlace(n, placeAt(position, wentOn && !n.reactive))
		c.setStatus(n, Running)
	} else {
		c.setPlace(n, 0)
		c.setStatus(n, Idle)
	}
	return result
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
		wentOn := p.wentOn() || s == goOn
		if position+1 == count {
			c.setPlace(n, 0)
			if wentOn {
				return goOn
			}
			return Skipped
		}
		c.setPlace(n, placeAt(position+1, wentOn))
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
		c.setPlace(n, placeAt(position, true)) // this run does not skip the earlier children: it leaves them out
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
		c.setPlace(n, placeAt(catch, false))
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
	c.setPlace(n, placeAt(catch, false))
	if c.node = n.id; t.CatchOnHalt.Get(c) {
		c.tickChild(n, catch)
		c.reset(n.kids[catch])
	}
}
