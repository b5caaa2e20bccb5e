package bt

import (
	"reflect"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// The nodes that write an entry, or watch for writes.

// A keyPort names an entry, as key or {key}.
type keyPort struct{ b *binding }

func (keyPort) describe() (def.Direction, reflect.Type, portRole) {
	return def.Input, reflect.TypeFor[string](), keyRole
}

// updated reports whether the entry was written since n last looked. n's memory is the write count that it saw.
func (c *Context) updated(n *node, key keyPort) bool {
	e := c.entry(key.b.slot)
	if e.Kind() == value.Unset || e.Writes == c.word(n) {
		return false
	}
	c.setWord(n, e.Writes)
	return true
}

type wasUpdated struct {
	Entry keyPort `port:"entry" doc:"the entry to watch"`
}

func (w *wasUpdated) tick(c *Context, n *node) Status { return statusOf(c.updated(n, w.Entry)) }

// unlessUpdated is SkipUnlessUpdated and WaitValueUpdate.
type unlessUpdated struct {
	Entry     keyPort `port:"entry" doc:"the entry to watch"`
	otherwise Status
}

func (u *unlessUpdated) tick(c *Context, n *node) Status {
	if c.isRunning(n.kids[0]) || c.updated(n, u.Entry) {
		return c.tickChild(n, 0)
	}
	return u.otherwise
}

type setBlackboard struct {
	Key   keyPort `port:"output_key" doc:"the entry to write"`
	Value In[any] `port:"value" doc:"a literal, or an entry to copy"`
}

func (s *setBlackboard) tick(c *Context, _ *node) Status {
	slot, v := s.Key.b.slot, s.Value.b.read(c)
	switch e := c.entry(slot); {
	case v.Kind() == value.Unset:
		return c.Fail(s.Value.b.unset())
	case slot.Type == nil && v.Kind() != value.Text && (!v.IsNumber() || !e.Value().IsNumber()):
		e.Set(v.Clone()) // unlike a script's assignment, a copy may replace text
	default:
		if err := slot.Assign(e, v, c.program.enums); err != nil {
			c.raise(err)
		}
	}
	return Success
}

type unsetBlackboard struct {
	Key keyPort `port:"key" doc:"the entry to unset"`
}

func (u *unsetBlackboard) tick(c *Context, _ *node) Status {
	c.entry(u.Key.b.slot).Set(value.Value{})
	return Success
}
