package live

import (
	"fmt"
	"maps"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
)

// Entries returns the blackboard as of the last tick or breakpoint, named as in a trace. An unset entry is nil.
func (t *Tap) Entries() map[string]any {
	t.mu.Lock()
	held, entries := maps.Clone(t.held), maps.Clone(t.initial)
	t.mu.Unlock()
	if held != nil {
		return held
	}
	maps.Copy(entries, t.reel.Entries())
	return entries
}

// Set writes an entry, named as in a trace, before the next tick. It refuses a value that the entry's
// ports cannot read, since that would be a fault in the program.
func (t *Tap) Set(name string, v any) error {
	name = strings.TrimPrefix(name, "@")
	t.mu.Lock()
	portType := t.portTypes[name]
	t.mu.Unlock()
	if portType != nil && v != nil {
		if _, err := portType.Convert(value.Of(v), t.Header().Enums); err != nil {
			return fmt.Errorf("the ports on %q cannot read that: %w", name, err)
		}
	}
	t.inbox.Do(func(in *bt.Instance) { inside.SetNamed(in, name, v) })
	return nil
}

func (t *Tap) readEntries() map[string]any {
	all := map[string]any{}
	for name, e := range inside.NamedEntries(t.instance) {
		all[name] = record.Plain(e.Value.Any())
	}
	return all
}

func (t *Tap) readPortTypes() map[string]*value.Type {
	types := map[string]*value.Type{}
	for name, e := range inside.NamedEntries(t.instance) {
		if e.Slot.Type != nil {
			types[name] = e.Slot.Type
		}
	}
	return types
}
