package bt

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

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
		"The number of successes has no default, and a count of 0 is never met.", nil)
	inVersion3(whileDoElseType, &whileDoElse{}, "It needs all three children.", func(s *spec.Spec) { s.Children = spec.Exactly(3) })
	inVersion3(setBlackboardType, &oldSetBlackboard{}, "To copy an entry that is unset is a fault, and not a FAILURE.",
		func(s *spec.Spec) { s.Alone = spec.Succeeds })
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

type oldRepeat struct{ repeat }

func (r *oldRepeat) tick(e *engine, n *node) Status { return roundsAtOnce(e, n, r.Cycles, Success) }

type oldRetry struct{ retry }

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
	return (*parallel)(p).prepare(c, n)
}

func (p *oldParallel) tick(e *engine, n *node) Status {
	enough, tooMany := readThreshold(e, n, p.SuccessCount), readThreshold(e, n, p.FailureCount)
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

type oldSetBlackboard struct{ setBlackboard }

func (s *oldSetBlackboard) tick(e *engine, n *node) Status {
	if s.Value.b.read(&e.Context).Kind() == value.Unset {
		e.raise(s.Value.b.unset())
	}
	return s.setBlackboard.tick(e, n)
}

type textSwitcher struct{ switcher }

func (s *textSwitcher) tick(e *engine, n *node) Status {
	variable, hasText := oldText(s.Variable.b.read(&e.Context))
	chosen := slices.IndexFunc(n.ports[1:], func(port *binding) bool {
		text, ok := oldText(port.read(&e.Context))
		return hasText && ok && text == variable
	})
	if chosen < 0 {
		chosen = len(n.kids) - 1
	}
	return tickOnly(e, n, 0, chosen)
}

// oldText spells a value as C++ does.
func oldText(v value.Value) (text string, ok bool) {
	switch v.Kind() {
	case value.Text:
		return v.Text(), true
	case value.Int, value.Bool:
		return strconv.FormatInt(v.Int(), 10), true
	case value.Real:
		return strconv.FormatFloat(v.Real(), 'f', 6, 64), true
	}
	return "", false
}
