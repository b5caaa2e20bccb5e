package bt

import "github.com/ticktree/ticktree/internal/tree/spec"

var scriptType = builtin(spec.Spec{
	ID: "Script", Targets: spec.NewerOnly, Category: spec.Action, Flow: spec.Leaf, Alone: spec.Succeeds,
	Doc: "It runs a script, or the one that a `{key}` holds, and succeeds.",
}, &scriptAction{})

type scriptAction struct {
	Code In[string] `port:"code" role:"script" doc:"the script to run"`
}

// A Script is wired as a condition that is always true, which is the cheapest kind of node to tick.
func (*scriptAction) wire(n *node) { wireScript(n, false) }

var scriptConditionType = builtin(spec.Spec{
	ID: "ScriptCondition", Targets: spec.NewerOnly, Category: spec.Condition, Flow: spec.Leaf, Alone: spec.Finishes,
	Words: spec.Words{Alone: "found {attr code} false{values}", AloneSuccess: "found {attr code} true{values}"},
	Doc:   "It succeeds if the script's last value is true, and otherwise fails.",
}, &scriptCondition{})

type scriptCondition struct {
	Code In[string] `port:"code" role:"test" doc:"the script whose last value must be true"`
}

func (*scriptCondition) wire(n *node) { wireScript(n, true) }

func wireScript(n *node, isTest bool) {
	code := n.ports[0]
	program := code.program
	if program == nil {
		wireCheck(func(c *Context) bool { return runPort(c, code, isTest) })(n)
		return
	}
	n.check = func(c *Context) bool { return program(&c.board.Board) }
	n.own = func(e *engine, n *node) Status {
		e.node = n.id
		s := statusOf(program(&e.board.Board))
		if e.hasError {
			e.reviewErrors(n, s)
		}
		e.state.setStatus(n, Idle)
		return s
	}
}

// runPort runs the script that a port holds, or that its entry does.
func runPort(c *Context, b *binding, isTest bool) bool {
	if b.program != nil {
		return b.program(&c.board.Board)
	}
	return runCode(c, In[string]{b}.Get(c), isTest)
}
