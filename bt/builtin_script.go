package bt

import (
	"reflect"

	"github.com/ticktree/ticktree/internal/tree/def"
)

// A scriptPort holds a script, or refers to an entry that holds one.
type scriptPort struct{ b *binding }

// A testPort is a scriptPort whose last value counts.
type testPort scriptPort

func (scriptPort) describe() (def.Direction, reflect.Type, portRole) {
	return def.Input, reflect.TypeFor[string](), scriptRole
}

func (testPort) describe() (def.Direction, reflect.Type, portRole) {
	return def.Input, reflect.TypeFor[string](), testRole
}

func (c *Context) runPort(b *binding, isTest bool) bool {
	if b.program != nil {
		return b.program(&c.board)
	}
	return c.runCode(In[string]{b}.Get(c), isTest)
}

type scriptAction struct {
	Code scriptPort `port:"code" doc:"the script to run"`
}

type scriptCondition struct {
	Code testPort `port:"code" doc:"the script whose last value must be true"`
}

// wireScript makes a Script a condition that is always true, which is the cheapest kind of node to tick.
func wireScript(n *node) {
	code, isTest := n.ports[0], n.typ.Category == def.Condition
	if program := code.program; program != nil {
		n.check = func(c *Context) bool { return program(&c.board) }
		n.own = func(c *Context, n *node) Status {
			c.node = n.id
			s := statusOf(program(&c.board))
			if c.attention {
				c.attend(n, s)
			}
			c.setStatus(n, Idle)
			return s
		}
	} else {
		wireCheck(func(c *Context) bool { return c.runPort(code, isTest) })(n)
	}
}
