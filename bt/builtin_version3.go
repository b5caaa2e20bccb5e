package bt

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The built-ins that BehaviorTree.CPP 3.8 has in another form. Each is a variant under the same ID,
// which a target chooses at compile time.

// inVersion3 gives a type its variant, whose Spec differs from the type's as change says.
func inVersion3(t *def.Type, prototype any, differs string, change func(*spec.Spec)) {
	s := t.Spec
	s.Targets, s.Differs, s.Ports = spec.Version3, differs, nil
	if change != nil {
		change(&s)
	}
	variant := builtin(s, prototype)
	variant.Ports = variant.Ports[:len(t.Ports)]
	def.Family(t, variant)
}

func neverYields(s *spec.Spec) { s.Yields, s.SavesProgress = false, true }

func init() {
	inVersion3(sequenceWithMemoryType, &sequenceStar{},
		"It goes on to the next child within the tick, and a halt sends it back to its first child.", neverYields)

	const rounds = "It starts its child again within the tick. An endless one whose child never waits hangs the robot, and here it is a fault."
	inVersion3(repeatType, &oldRepeat{}, rounds, neverYields)
	inVersion3(retryType, &oldRetry{}, rounds, neverYields)

	inVersion3(parallelType, &oldParallel{}, "It counts a finished child only when the tick comes to it, so it may tick more children before it ends. "+
		"The number of successes has no default, and a count of 0 is never met.", func(s *spec.Spec) { s.Logs.Quiet = true })
	inVersion3(whileDoElseType, &whileDoElse{}, "It needs all three children.", func(s *spec.Spec) { s.Children = spec.Exactly(3) })
	inVersion3(setBlackboardType, &oldSetBlackboard{}, "It copies an entry without converting it. To copy one that is unset succeeds, and unsets the other. A `value` of `=` is a literal.",
		func(s *spec.Spec) { s.Alone = spec.Succeeds })
	for _, t := range blackboardCheckTypes {
		kind := t.Engine.(*nodeType).prototype.Interface().(*blackboardCheck).typ.Kind
		inVersion3(t, &oldCheck{kind: kind}, "It converts as C++ does: the text `1.5` is the integer 1, any number but 0 is true, and as text a real has six decimals and true is `1`. "+
			"A value that is missing or does not convert is a mismatch. A `return_on_mismatch` that is unset, or is not a status in capitals, means FAILURE.", nil)
	}
	for _, t := range switchTypes {
		inVersion3(t, &textSwitcher{}, "It compares only text, so `1.0` is not `1`, and a real has six decimals.", nil)
	}
}

type sequenceStar struct{ sequenceWithMemory }

func (s *sequenceStar) halt(e *engine, n *node) {
	s.sequenceWithMemory.halt(e, n)
	e.state.setPlace(n, 0)
}

// mostRounds is how often an endless loop may go round in one tick before it is taken to hang.
const mostRounds = 10_000

// roundsAtOnce is rounds without yields.
func roundsAtOnce(e *engine, n *node, port In[int], again Status) Status {
	limit := port.Get(&e.Context)
	if !fitsOldInt(int64(limit)) {
		e.raise(fmt.Errorf("%v: %d is too large for BehaviorTree.CPP 3, whose counts have 32 bits", port.b, limit))
	}
	for round := 0; limit == endless || int64(e.state.word(n)) < int64(limit); round++ {
		if limit == endless && round == mostRounds {
			e.raise(fmt.Errorf("its child returned %v %d times within one tick. In BehaviorTree.CPP 3 an endless loop does not "+
				"end the tick until its child is RUNNING, so the robot would hang here; put a Delay inside the loop", again, mostRounds))
		}
		if s := e.tickChild(n, 0); s != again {
			return s
		}
		if limit != endless || !port.b.isLiteral() {
			e.state.setWord(n, e.state.word(n)+1)
		}
	}
	return again
}

// checkOldCount refuses a count's text if version 3 cannot read it, or reads another number from it.
func checkOldCount(c *compiler, n *node, port In[int]) error {
	a := c.outline.Nodes[n.id].Attr(port.b.name)
	if a == nil || port.b.slot != nil {
		return nil
	}
	count, _ := literalOf(port)
	switch old, ok := oldInt(value.OfText(a.Spelled())); {
	case !ok:
		return fmt.Errorf("%v: BehaviorTree.CPP 3 cannot read %.40q, and throws when it ticks the node; give a whole number that fits in 32 bits", port.b, a.Spelled())
	case old != int64(count):
		return fmt.Errorf("%v: BehaviorTree.CPP 3 reads %.40q as %d; write %d", port.b, a.Spelled(), old, count)
	}
	return nil
}

type oldRepeat struct{ repeat }

func (r *oldRepeat) prepare(c *compiler, n *node) error { return checkOldCount(c, n, r.Cycles) }

func (r *oldRepeat) tick(e *engine, n *node) Status { return roundsAtOnce(e, n, r.Cycles, Success) }

type oldRetry struct{ retry }

func (r *oldRetry) prepare(c *compiler, n *node) error { return checkOldCount(c, n, r.Attempts) }

func (r *oldRetry) tick(e *engine, n *node) Status { return roundsAtOnce(e, n, r.Attempts, Failure) }

type oldParallel struct {
	SuccessCount In[int] `port:"success_count" role:"successes" bt:"optional" doc:"how many children must succeed; -1 is all"`
	FailureCount In[int] `port:"failure_count" role:"failures" default:"1" doc:"how many children must fail; -1 is all"`
}

func (p *oldParallel) prepare(c *compiler, n *node) error {
	if b := p.SuccessCount.b; b.slot == nil && !b.isLiteral() {
		return errors.New(`in BehaviorTree.CPP 3 it has no default for how many children must succeed; ` +
			`give it success_threshold="-1" for all, which in Go is success_count`)
	}
	for _, port := range []In[int]{p.SuccessCount, p.FailureCount} {
		count, _ := literalOf(port)
		err := checkOldThreshold(port, count, len(c.outline.Nodes[n.id].Children))
		if err := cmp.Or(err, checkOldCount(c, n, port)); err != nil {
			return err
		}
	}
	return nil
}

// checkOldThreshold is threshold's check, but a count that goes back past 0 is a mistake too.
func checkOldThreshold(p In[int], count, children int) error {
	if count < -children-1 {
		return fmt.Errorf("%s is %d, but with %d children BehaviorTree.CPP 3 takes no less than %d", p.b.name, count, children, -children-1)
	}
	_, err := threshold(p, count, children)
	return err
}

func readOldThreshold(e *engine, n *node, p In[int]) int {
	count, children := p.Get(&e.Context), len(n.kids)
	if count < -children-1 || count > children {
		e.raise(checkOldThreshold(p, count, children))
	}
	if count < 0 {
		return children + count + 1
	}
	return count
}

func (p *oldParallel) tick(e *engine, n *node) Status {
	enough, tooMany := readOldThreshold(e, n, p.SuccessCount), readOldThreshold(e, n, p.FailureCount)
	var t tally
	for position, child := range n.kids {
		s := e.state.status(child)
		if !s.isFinished() {
			s = e.state.keep(child, e.tickChild(n, position))
		}
		t.add(s)
		if s == Success && t.successes == enough {
			return Success
		}
		if s == Failure && (t.failures == tooMany || len(n.kids)-t.failures < enough) {
			return Failure
		}
	}
	return Running
}
