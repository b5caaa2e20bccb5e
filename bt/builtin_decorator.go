package bt

import (
	"fmt"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
)

// The decorators that change a result, or decide whether the child is ticked at all.

// wireMapping makes a decorator that only replaces its child's result.
func wireMapping(success, failure, skipped Status) func(*node) {
	results := [8]Status{Running: Running, Success: success, Failure: failure, Skipped: skipped}
	tick := func(c *Context, n *node) Status {
		child := n.kids[0]
		s := results[child.tick(c, child)%8]
		if c.attention {
			c.attend(n, s)
		}
		c.settle(n, s)
		return s
	}
	return func(n *node) { n.own, n.halt = tick, haltChildren }
}

// checkResult refuses the literal IDLE in a port that gives a node's result.
func checkResult(p In[Status]) error {
	if s, ok := literalOf(p); ok && !s.isResult() {
		return fmt.Errorf("port %q: %v is not a result", p.b.name, s)
	}
	return nil
}

func (c *Context) resultFrom(p In[Status]) Status {
	s := p.Get(c)
	if !s.isResult() {
		c.raise(fmt.Errorf("%v: %v is not a result", p.b, s))
	}
	return s
}

type runOnce struct {
	ThenSkip In[bool] `port:"then_skip" default:"true" doc:"whether later ticks are SKIPPED, or repeat the result"`
}

func (r *runOnce) tick(c *Context, n *node) Status {
	if kept := Status(c.memory(n)[0]); kept != Idle {
		if inputOr(c, r.ThenSkip, true) {
			return Skipped
		}
		return kept
	}
	s := c.tickChild(n, 0)
	if s.isFinished() {
		c.memory(n)[0] = byte(s)
	}
	return s
}

type precondition struct {
	If   testPort   `port:"if" doc:"the script that must be true for the child to start"`
	Else In[Status] `port:"else" default:"FAILURE" doc:"the result when it is not"`
}

func (p *precondition) prepare(*compiler, *node) error { return checkResult(p.Else) }

func (p *precondition) tick(c *Context, n *node) Status {
	if c.isRunning(n.kids[0]) || c.runPort(p.If.b, true) {
		return c.tickChild(n, 0)
	}
	return c.resultFrom(p.Else)
}

// blackboardCheck is version 3's BlackboardCheckInt and its kin.
type blackboardCheck struct {
	A        In[any]    `port:"value_A"`
	B        In[any]    `port:"value_B"`
	Mismatch In[Status] `port:"return_on_mismatch" default:"FAILURE" doc:"the result when they differ"`
	typ      *value.Type
}

func (b *blackboardCheck) prepare(c *compiler, _ *node) error {
	for _, port := range []*binding{b.A.b, b.B.b} {
		if port.isLiteral() {
			v, err := b.typ.Convert(port.literal.Value(), c.enums)
			if err != nil {
				return fmt.Errorf("%v: %w", port, err)
			}
			port.literal.Set(v)
		}
	}
	return checkResult(b.Mismatch)
}

func (b *blackboardCheck) tick(c *Context, n *node) Status {
	x, xErr := b.typ.Convert(b.A.b.read(c), c.program.enums)
	y, yErr := b.typ.Convert(b.B.b.read(c), c.program.enums)
	if xErr == nil && yErr == nil && sameValue(x, y) {
		return c.tickChild(n, 0)
	}
	c.reset(n.kids[0])
	return c.resultFrom(b.Mismatch)
}

// sameValue compares two numbers or texts of one kind.
func sameValue(x, y value.Value) bool {
	switch x.Kind() {
	case value.Real:
		return script.Near(x.Real(), y.Real())
	case value.Text:
		return x.Text() == y.Text()
	}
	return x.Int() == y.Int()
}
