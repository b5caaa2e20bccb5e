package bt

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
)

// The decorators that run their child again. Their memory is the number of rounds so far.

const endless = -1

// rounds runs the child until it has returned again as often as port says, or returns something else.
func (c *Context) rounds(n *node, port In[int], again Status) Status {
	limit := port.Get(c)
	left := func() bool { return limit == endless || int64(c.word(n)) < int64(limit) }
	for left() {
		started := !c.isRunning(n.kids[0])
		if s := c.tickChild(n, 0); s != again {
			return s
		}
		// Counting would make the states of an endless loop endless too. An entry may yet set a limit.
		if limit != endless || !port.b.isLiteral() {
			c.setWord(n, c.word(n)+1)
		}
		// As in BehaviorTree.CPP, a failing child can change its own attempts, but a Repeat's must wait a tick.
		if again == Failure && !port.b.isLiteral() {
			limit = inputOr(c, port, limit)
		}
		if started && left() {
			return c.Yield()
		}
	}
	return again
}

type repeat struct {
	Cycles In[int] `port:"num_cycles" doc:"how often the child must succeed; -1 is endless"`
}

func (r *repeat) tick(c *Context, n *node) Status { return c.rounds(n, r.Cycles, Success) }

type retry struct {
	Attempts In[int] `port:"num_attempts" doc:"how often the child may fail; -1 is endless"`
}

func (r *retry) tick(c *Context, n *node) Status { return c.rounds(n, r.Attempts, Failure) }

// loop is LoopInt and its kin.
type loop[T any] struct {
	Queue   In[any]    `port:"queue" doc:"the items, as a list or as text split at ;"`
	Value   Out[T]     `port:"value" bt:"optional" doc:"the current item"`
	IfEmpty In[Status] `port:"if_empty" default:"SUCCESS" doc:"the result once no item is left"`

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

func (l *loop[T]) items(c *Context, n *node) []T {
	if l.taken == nil {
		return l.literal
	}
	from, starting := c.entry(l.taken).Value(), !c.isRunning(n)
	if starting {
		from = l.Queue.b.read(c)
	}
	if from.Kind() == value.Unset {
		c.raise(l.Queue.b.unset())
	}
	items, err := value.Load[[]T](from, l.list, c.program.enums)
	if err != nil {
		c.raise(fmt.Errorf("%v: %w", l.Queue.b, err))
	}
	if starting {
		items = slices.Clone(items)
		value.Store(c.entry(l.taken), l.list, items)
	}
	return items
}

func (l *loop[T]) tick(c *Context, n *node) Status {
	if !c.isRunning(n.kids[0]) {
		items, next := l.items(c, n), c.word(n)
		if int(next) >= len(items) {
			return c.resultFrom(l.IfEmpty)
		}
		l.Value.Set(c, items[next])
		c.setWord(n, next+1)
	}
	if c.tickChild(n, 0) == Failure {
		return Failure
	}
	return Running
}
