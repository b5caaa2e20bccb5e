package bt

import (
	"fmt"
	"math"
	"math/big"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The controls that choose one child.

const (
	conditionChild = iota
	thenChild
	elseChild
)

// tickOnly halts any other running child from the first given on, and then ticks the chosen one.
func tickOnly(e *engine, n *node, first, chosen int) Status {
	for position := first; position < len(n.kids); position++ {
		if position != chosen {
			e.reset(n.kids[position])
		}
	}
	return e.tickChild(n, chosen)
}

// branch follows the result of the condition.
func branch(e *engine, n *node, condition Status) Status {
	switch {
	case condition == Success:
		return tickOnly(e, n, thenChild, thenChild)
	case condition == Failure && len(n.kids) > elseChild:
		return tickOnly(e, n, thenChild, elseChild)
	}
	return condition
}

var ifThenElseType = builtin(spec.Spec{
	ID: "IfThenElse", Flow: spec.Branch,
	Doc: "It runs child 1 to a result, and then child 2 on SUCCESS or child 3 on FAILURE. If there is no child 3, it fails instead.",
}, &ifThenElse{})

type ifThenElse struct{}

func (*ifThenElse) tick(e *engine, n *node) Status {
	for position := thenChild; position < len(n.kids); position++ {
		if e.state.isRunning(n.kids[position]) {
			return e.tickChild(n, position)
		}
	}
	return branch(e, n, e.tickChild(n, conditionChild))
}

var whileDoElseType = builtin(spec.Spec{
	ID: "WhileDoElse", Flow: spec.Branch, Rechecks: true,
	Doc: "It is an IfThenElse that asks child 1 on every tick, and halts one branch before it ticks the other. " +
		"While child 1 is RUNNING, it touches neither.",
}, &whileDoElse{})

type whileDoElse struct{}

func (*whileDoElse) tick(e *engine, n *node) Status {
	return branch(e, n, e.state.keep(n.kids[conditionChild], e.tickChild(n, conditionChild)))
}

var switchTypes = []*def.Type{switchType(2), switchType(3), switchType(4), switchType(5), switchType(6)}

func switchType(cases int) *def.Type {
	t := builtin(spec.Spec{
		ID: fmt.Sprint("Switch", cases), Flow: spec.Switch, Children: spec.Exactly(cases + 1), Logs: spec.Logging{Quiet: true},
		Doc: "SwitchN has N cases and N + 1 children. Each tick goes to the first case that equals the variable as text, " +
			"number or enum, or else to the last child. It halts another running child first.",
	}, &switcher{})
	t.Ports = t.Ports[:1+cases]
	return t
}

// switcher is Switch2 to Switch6. Each has only as many of the cases as its name says.
type switcher struct {
	Variable In[any] `port:"variable" role:"subject" bt:"optional" doc:"the value to match"`
	Case1    In[any] `port:"case_1" role:"case" bt:"optional"`
	Case2    In[any] `port:"case_2" role:"case" bt:"optional"`
	Case3    In[any] `port:"case_3" role:"case" bt:"optional"`
	Case4    In[any] `port:"case_4" role:"case" bt:"optional"`
	Case5    In[any] `port:"case_5" role:"case" bt:"optional"`
	Case6    In[any] `port:"case_6" role:"case" bt:"optional"`
}

func (s *switcher) tick(e *engine, n *node) Status {
	variable, cases := s.Variable.b.read(&e.Context), n.ports[1:]
	chosen := 0
	for chosen < len(cases) && !matches(variable, cases[chosen].read(&e.Context), e.program.enums) {
		chosen++
	}
	return tickOnly(e, n, 0, chosen)
}

// matches reports whether two values are the same text, or the same number or enum value.
func matches(a, b value.Value, enums value.Enums) bool {
	x, xOK := caseNumber(a, b, enums)
	y, yOK := caseNumber(b, a, enums)
	if isHuge(x) || isHuge(y) {
		if m, n := bigInteger(a), bigInteger(b); m != nil && n != nil {
			return m.Cmp(n) == 0
		}
	}
	if xOK || yOK {
		return xOK && yOK && script.Equal(x, y)
	}
	aText, aOK := a.Spelled()
	bText, bOK := b.Spelled()
	return aOK && bOK && aText == bText
}

// isHuge reports whether v may be an integer that was rounded, since no int64 holds it.
func isHuge(v value.Value) bool { return v.Kind() == value.Real && math.Abs(v.Real()) >= 1<<63 }

// bigInteger returns nil unless v is spelled as a decimal integer.
func bigInteger(v value.Value) *big.Int {
	const mostDigits = 400 // more than any real has; reading them takes quadratic time
	text, _ := v.Spelled()
	if len(text) > mostDigits {
		return nil
	}
	n, _ := new(big.Int).SetString(text, 10)
	return n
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
