package bt

import (
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The nodes that write an entry, or watch for writes.

// updated reports whether the entry was written since n last looked. n's memory is the write count that it saw.
func updated(e *engine, n *node, key In[string]) bool {
	entry := e.board.entry(key.b.slot)
	if entry.Kind() == value.Unset || entry.Writes == e.state.word(n) {
		return false
	}
	e.state.setWord(n, entry.Writes)
	return true
}

var (
	writeCount  = spec.Memory{Holds: spec.WriteCount, Kept: true}
	updateWords = spec.Words{Alone: "saw no new write to {attr entry}", AloneSuccess: "saw a new write to {attr entry}"}
)

var wasEntryUpdatedType = builtin(spec.Spec{
	ID: "WasEntryUpdated", Targets: spec.NewerOnly, Category: spec.Action, Flow: spec.Leaf, Alone: spec.Finishes, Keeps: writeCount, Words: updateWords,
	Doc: "It succeeds if the entry was written since it last looked, and otherwise fails.",
}, &wasUpdated{})

type wasUpdated struct {
	Entry In[string] `port:"entry" role:"watches" doc:"the entry to watch"`
}

func (w *wasUpdated) tick(e *engine, n *node) Status { return statusOf(updated(e, n, w.Entry)) }

var (
	skipUnlessUpdatedType = unlessUpdatedType("SkipUnlessUpdated", Skipped)
	waitValueUpdateType   = unlessUpdatedType("WaitValueUpdate", Running)
)

func unlessUpdatedType(id string, otherwise Status) *def.Type {
	return builtin(spec.Spec{
		ID: id, Targets: spec.NewerOnly, Flow: spec.Gate, Alone: spec.Status(otherwise).Set(), Withholds: spec.UnlessRunning, Keeps: writeCount,
		Logs: spec.Logging{Quiet: true, ResetsLate: true}, Words: updateWords,
		Doc: "It starts the child only if the entry was written since it last looked, and is otherwise " + otherwise.String() + ".",
	}, &unlessUpdated{otherwise: otherwise})
}

type unlessUpdated struct {
	Entry     In[string] `port:"entry" role:"watches" doc:"the entry to watch"`
	otherwise Status
}

func (u *unlessUpdated) tick(e *engine, n *node) Status {
	if e.state.isRunning(n.kids[0]) || updated(e, n, u.Entry) {
		return e.tickChild(n, 0)
	}
	return u.otherwise
}

var setBlackboardType = builtin(spec.Spec{
	ID: "SetBlackboard", Category: spec.Action, Flow: spec.Leaf, Alone: spec.Finishes,
	Doc: "It copies a `{key}`, and fails if that is unset. It writes a literal as text, unless the entry has a type or holds a number.",
}, &setBlackboard{})

type setBlackboard struct {
	Key   In[string] `port:"output_key" role:"sets" doc:"the entry to write"`
	Value In[any]    `port:"value" role:"copies" doc:"a literal, or an entry to copy"`
}

func (s *setBlackboard) tick(e *engine, _ *node) Status {
	slot, v := s.Key.b.slot, s.Value.b.read(&e.Context)
	switch entry := e.board.entry(slot); {
	case v.Kind() == value.Unset:
		return e.Fail(s.Value.b.unset())
	case slot.Type == nil && v.Kind() != value.Text && (!v.IsNumber() || !entry.Value().IsNumber()):
		entry.Set(v.Clone()) // unlike a script's assignment, a copy may replace text
	default:
		if err := slot.Assign(entry, v, e.program.enums); err != nil {
			e.raise(err)
		}
	}
	return Success
}

var unsetBlackboardType = builtin(spec.Spec{
	ID: "UnsetBlackboard", Targets: spec.NewerOnly, Category: spec.Action, Flow: spec.Leaf, Alone: spec.Succeeds, Doc: "It unsets the entry.",
}, &unsetBlackboard{})

type unsetBlackboard struct {
	Key In[string] `port:"key" role:"unsets" doc:"the entry to unset"`
}

func (u *unsetBlackboard) tick(e *engine, _ *node) Status {
	e.board.entry(u.Key.b.slot).Set(value.Value{})
	return Success
}
