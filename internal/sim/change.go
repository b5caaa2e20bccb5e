package sim

import (
	"strings"

	"github.com/ticktree/ticktree/internal/inside"
	"github.com/ticktree/ticktree/internal/scenario"
	"github.com/ticktree/ticktree/internal/source"
	"github.com/ticktree/ticktree/internal/value"
)

// Change makes a change between two steps, whatever its When says. If a key is wrong, it does nothing.
func (s *Simulation) Change(c scenario.Change) error {
	var mistakes source.List
	s.checkLeaves(c.Leaves, &mistakes)
	if err := mistakes.Err(); err != nil {
		return err
	}
	return s.apply([]scenario.Change{c})
}

// apply sets, then scripts, then halts, so that an _onHalted script sees all the new values.
func (s *Simulation) apply(changes []scenario.Change) error {
	halt := false
	for _, c := range changes {
		s.setAll(c.Set)
		s.script(c.Leaves)
		halt = halt || c.Halt
	}
	if halt {
		return s.halt(changes)
	}
	return nil
}

func (s *Simulation) setAll(entries []scenario.Entry) {
	for _, e := range entries {
		if entry := s.subtreeEntry(e.Key.Text); entry != nil {
			entry.Set(value.Of(e.Value))
		} else {
			s.instance.Set(rootKey(e.Key.Text), e.Value)
		}
	}
}

// get returns an entry by the name that a trace gives it, or nil if it is unset.
func (s *Simulation) get(name string) any {
	if entry := s.subtreeEntry(name); entry != nil {
		return entry.Value().Any()
	}
	v, _ := s.instance.Get(rootKey(name))
	return v
}

func rootKey(name string) string { return strings.TrimPrefix(name, "@") }

// subtreeEntry finds "instance path/key".
func (s *Simulation) subtreeEntry(name string) *value.Entry {
	if !strings.Contains(name, "/") {
		return nil
	}
	slots, entries := inside.Entries(s.instance)
	for i, slot := range slots {
		if slot != nil && slot.Scope != 0 && strings.HasSuffix(name, slot.Key) && s.outline.Qualify(slot.Scope, slot.Key) == name {
			return &entries[i]
		}
	}
	return nil
}
