package sim

import (
	"iter"
	"strings"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Change makes a change between two steps, whatever its When says. If a key matches no node of the running tree, it does nothing.
func (s *Simulation) Change(c scenario.Change) error {
	var mistakes source.List
	s.checkLeaves(c.Leaves, &mistakes)
	s.checkTriggers(c.Triggers, &mistakes)
	if err := mistakes.Err(); err != nil {
		return err
	}
	return s.apply([]scenario.Change{c}, nil)
}

// apply sets and sends, then scripts, then halts, so that an _onHalted script sees all the new values.
func (s *Simulation) apply(changes []scenario.Change, edit func()) error {
	halt := false
	for _, c := range changes {
		s.setAll(c.Set)
		if err := s.sendAll(c.Send); err != nil {
			return err
		}
		s.script(c.Leaves, c.Triggers)
		s.scriptEach(c.Decisions, func(node int32) *mockState { return s.unknown.scripts[node] })
		halt, s.root.isStopping = halt || c.Halt || c.Stop, s.root.isStopping || c.Stop
	}
	if edit != nil {
		edit()
	}
	if halt {
		return s.halt(changes)
	}
	return nil
}

func (s *Simulation) setAll(entries []scenario.Entry) {
	for _, e := range entries {
		s.entries.Set(e.Key.Text, e.Value)
	}
}

// HasEntry reports whether the tree uses an entry, or something has written it.
func (s *Simulation) HasEntry(name string) bool { return s.entries.Has(rootKey(name)) }

// EntryNames lists those entries, but for any whose names are very long.
func (s *Simulation) EntryNames() iter.Seq[string] { return s.entries.ShortNames() }

func rootKey(name string) string { return strings.TrimPrefix(name, "@") }
