package live

import (
	"maps"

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

func (t *Tap) readEntries() map[string]any {
	all := map[string]any{}
	for name, e := range inside.NamedEntries(t.instance) {
		all[name] = record.Plain(e.Value.Any())
	}
	return all
}

// Held returns the entries that are set at the breakpoint where a tick waits, or nil if none does.
func (t *Tap) Held() map[string]any {
	if _, paused := t.Paused(); !paused {
		return nil
	}
	held := t.Entries()
	maps.DeleteFunc(held, func(_ string, v any) bool { return v == nil })
	return held
}
