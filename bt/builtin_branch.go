package bt

import (
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
)

// The controls that choose one child.

const (
	conditionChild = iota
	thenChild
	elseChild
)

// tickOnly halts any other running child from the first given on, and then ticks the chosen one.
func (c *Context) tickOnly(n *node, first, chosen int) Status {
	for position := first; position < len(n.kids); position++ {
		if position != chosen {
			c.reset(n.kids[position])
		}
	}
	return c.tickChild(n, chosen)
}

// branch follows the result of the condition.
func (c *Context) branch(n *node, condition Status) Status {
	switch {
	case condition == Success:
		return c.tickOnly(n, thenChild, thenChild)
	case condition == Failure && len(n.kids) > elseChild:
		return c.tickOnly(n, thenChild, elseChild)
	}
	return condition
}

type ifThenElse struct{}

func (*ifThenElse) tick(c *Context, n *node) Status {
	for position := thenChild; position < len(n.kids); position++ {
		if c.isRunning(n.kids[position]) {
			return c.tickChild(n, position)
		}
	}
	return c.branch(n, c.tickChild(n, conditionChild))
}

type whileDoElse struct{}

func (*whileDoElse) tick(c *Context, n *node) Status {
	return c.branch(n, c.keep(n.kids[conditionChild], c.tickChild(n, conditionChild)))
}

// switcher is Switch2 to Switch6. Each has only as many of the cases as its name says.
type switcher struct {
	Variable In[any] `port:"variable" bt:"optional" doc:"the value to match"`
	Case1    In[any] `port:"case_1" bt:"optional"`
	Case2    In[any] `port:"case_2" bt:"optional"`
	Case3    In[any] `port:"case_3" bt:"optional"`
	Case4    In[any] `port:"case_4" bt:"optional"`
	Case5    In[any] `port:"case_5" bt:"optional"`
	Case6    In[any] `port:"case_6" bt:"optional"`
}

func (s *switcher) tick(c *Context, n *node) Status {
	variable, cases := s.Variable.b.read(c), n.ports[1:]
	chosen := 0
	for chosen < len(cases) && !matches(variable, cases[chosen].read(c), c.program.enums) {
		chosen++
	}
	return c.tickOnly(n, 0, chosen)
}

// matches reports whether two values are the same text, or the same number or enum value.
func matches(a, b value.Value, enums value.Enums) bool {
	x, xOK := caseNumber(a, b, enums)
	y, yOK := caseNumber(b, a, enums)
	if xOK || yOK {
		return xOK && yOK && script.Near(x.Real(), y.Real())
	}
	aText, aOK := a.Spelled()
	bText, bOK := b.Spelled()
	return aOK && bOK && aText == bText
}

// caseNumber reads v as a number. The words true and false are numbers only beside a number.
func caseNumber(v, other value.Value, enums value.Enums) (value.Value, bool) {
	if v.Kind() != value.Text {
		return v, v.IsNumber()
	}
	if b, ok := value.ParseBool(v.Text()); ok && other.IsNumber() {
		return value.OfBool(b), true
	}
	return enums.Number(v.Text())
}
