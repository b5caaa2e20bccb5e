package bt

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The decorators that run their child again. Their memory is the number of rounds so far.

const endless = -1

var count = spec.Memory{Holds: spec.Count}

// rounds runs the child until it has returned again as often as port says, or returns something else.
func rounds(e *engine, n *node, port In[int], again Status) Status {
	limit := port.Get(&e.Context)
	left := func() bool { return limit == endless || int64(e.state.word(n)) < int64(limit) }
	for left() {
		started := !e.state.isRunning(n.kids[0])
		if s := e.tickChild(n, 0); s != again {
			return s
		}
		// Counting would make the states of an endless loop endless too. An entry may yet set a limit.
		if limit != endless || !port.b.isLiteral() {
			e.state.setWord(n, e.state.word(n)+1)
		}
		// As in BehaviorTree.CPP, a failing child can change its own attempts, but a Repeat's must wait a tick.
		if again == Failure && !port.b.isLiteral() {
			limit = inputOr(&e.Context, port, limit)
		}
		if started && left() {
			return e.Yield()
		}
	}
	return again
}

var repeatType = builtin(spec.Spec{
	ID: "Repeat", Flow: spec.Repeating, GoOn: spec.Succeeds, Yields: true, Keeps: count, Words: spec.Words{Rounds: "cycles"},
	Doc: "It succeeds after that many successes of the child, and fails when the child does. -1 is endless. " +
		"It yields after a round that took one tick.",
}, &repeat{})

type repeat struct {
	Cycles In[int] `port:"num_cycles" role:"rounds" doc:"how often the child must succeed; -1 is endless"`
}

func (r *repeat) tick(e *engine, n *node) Status { return rounds(e, n, r.Cycles, Success) }

var retryType = builtin(spec.Spec{
	ID: "RetryUntilSuccessful", Flow: spec.Repeating, GoOn: spec.Fails, Yields: true, Keeps: count, Words: spec.Words{Rounds: "attempts"},
	Doc: "It is the mirror image of Repeat, and fails after that many failures. " +
		"It reads the port again after each, so a child can end or extend its retries.",
}, &retry{})

type retry struct {
	Attempts In[int] `port:"num_attempts" role:"rounds" doc:"how often the child may fail; -1 is endless"`
}

func (r *retry) tick(e *engine, n *node) Status { return rounds(e, n, r.Attempts, Failure) }

var loopTypes = []*def.Type{loopType[int]("Int"), loopType[float64]("Double"), loopType[bool]("Bool"), loopType[string]("String")}

func loopType[T any](suffix string) *def.Type {
	return builtin(spec.Spec{
		ID: "Loop" + suffix, Targets: spec.NewerOnly, Flow: spec.EachItem, Results: runsUntilFailure, Withholds: spec.UnlessRunning, Keeps: count,
		Logs:  spec.Logging{QuietAlone: true},
		Words: spec.Words{Alone: "had no item left{ports queue}", Changes: "it goes on to the next item after {child which}"},
		Doc: "It runs the child once for each item, at most once a tick, with the item in `value`. A FAILURE ends the loop. " +
			"`queue` is a slice or text such as `1;2;3`, and is read at the start.",
	}, &loop[T]{})
}

type loop[T any] struct {
	Queue   In[any]    `port:"queue" role:"items" doc:"the items, as a list or as text split at ;"`
	Value   Out[T]     `port:"value" bt:"optional" doc:"the current item"`
	IfEmpty In[Status] `port:"if_empty" role:"result" default:"SUCCESS" doc:"the result once no item is left"`

	list    *value.Type
	literal []T
	taken   *value.Slot // holds the queue as it was at the start, if it comes from an entry
}

func (l *loop[T]) prepare(c *compiler, n *node) (err error) {
	l.list = value.TypeOf(reflect.TypeFor[[]T]())
	if !l.Queue.b.isLiteral() {
		l.taken = c.privateSlot(n, "queue", value.Value{})
	} else if l.literal, err = value.Load[[]T](l.Queue.b.literal.Value(), l.list, c.enums); err != nil {
		return fmt.Errorf("%v: %w", l.Queue.b, err)
	}
	return checkResult(l.IfEmpty)
}

func (l *loop[T]) items(e *engine, n *node) []T {
	if l.taken == nil {
		return l.literal
	}
	from, starting := e.board.entry(l.taken).Value(), !e.state.isRunning(n)
	if starting {
		from = l.Queue.b.read(&e.Context)
	}
	if from.Kind() == value.Unset {
		e.raise(l.Queue.b.unset())
	}
	items, err := value.Load[[]T](from, l.list, e.program.enums)
	if err != nil {
		e.raise(fmt.Errorf("%v: %w", l.Queue.b, err))
	}
	if starting {
		items = slices.Clone(items)
		value.Store(e.board.entry(l.taken), l.list, items)
	}
	return items
}

func (l *loop[T]) tick(e *engine, n *node) Status {
	if !e.state.isRunning(n.kids[0]) {
		items, next := l.items(e, n), e.state.word(n)
		if int(next) >= len(items) {
			return resultFrom(e, l.IfEmpty)
		}
		l.Value.Set(&e.Context, items[next])
		e.state.setWord(n, next+1)
	}
	if e.tickChild(n, 0) == Failure {
		return Failure
	}
	return Running
}
