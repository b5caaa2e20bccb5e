package live

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/admit"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// maxEdits is how many entries may wait for a tick to write them.
const maxEdits = 100

// An edit is a write that waits for the goroutine that ticks, which alone can see what the entries hold.
type edit struct {
	name    string
	given   any
	verdict chan error
}

// Edits are the writes that Set took without being able to say how they ended.
type Edits struct {
	Waiting []string `json:"waiting,omitempty"` // the entries
	Refused string   `json:"refused,omitempty"` // why the last was dropped, if it was
}

// Set writes an entry before the next tick, or at once at a breakpoint. Package admit says how the entry is named, and
// what is refused. If no tick comes, only the newest write to each entry is kept.
func (t *Tap) Set(name string, given any) error {
	t.mu.Lock()
	rules := t.rules
	t.mu.Unlock()
	entry, err := rules().Find(name)
	if err != nil {
		return err
	}
	if err := t.screen(rules(), entry, given); err != nil {
		return err
	}
	e := &edit{rules().Name(entry), given, make(chan error, 1)}
	if entry.Scope == 0 {
		e.name = "@" + e.name
	}
	state := t.Activity().State
	if err := t.queue(e); err != nil || state != "" && state != Waiting {
		return err
	}
	return t.await(e)
}

// screen refuses what it can without waiting for a tick. The Reel has lost the Go types, so here structures count as unset.
func (t *Tap) screen(rules *admit.Rules, entry outline.Entry, given any) error {
	shown := t.Entries()
	if value.Of(given).Kind() == value.Boxed && value.Of(shown[rules.Name(entry)]).Kind() == value.Boxed {
		return nil // only its type can say what the JSON means
	}
	_, err := rules.Value(entry, given, func(e outline.Entry) value.Value {
		if v := value.Of(shown[rules.Name(e)]); v.IsNumber() || e != entry && v.Kind() == value.Text {
			return v
		}
		return value.Value{}
	})
	return err
}

func (t *Tap) queue(e *edit) error {
	t.mu.Lock()
	t.edits, t.refusal = slices.DeleteFunc(t.edits, func(old *edit) bool { return old.name == e.name }), nil
	full := len(t.edits) == maxEdits
	if !full {
		t.edits = append(t.edits, e)
	}
	t.mu.Unlock()
	if full {
		return fmt.Errorf("the instance is not ticking, and %d entries wait to be written already", maxEdits)
	}
	t.wake()
	t.nudge()
	return nil
}

// await gives an instance that seems to be ticking the time to come to an edit.
func (t *Tap) await(e *edit) error {
	const verdictTime = 500 * time.Millisecond
	select {
	case err := <-e.verdict:
		t.mu.Lock()
		defer t.mu.Unlock()
		t.refusal = nil // it has been told
		return err
	case <-time.After(verdictTime):
		return nil
	}
}

// Edits says what has become of the writes.
func (t *Tap) Edits() (edits Edits) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.edits {
		edits.Waiting = append(edits.Waiting, strings.TrimPrefix(e.name, "@"))
	}
	if t.refusal != nil {
		edits.Refused = t.refusal.Error()
	}
	return edits
}

// wake has a sleeping instance make a tick, which writes the edits. The inbox never holds two of these messages.
func (t *Tap) wake() {
	if t.woken.CompareAndSwap(false, true) {
		t.inbox.Do(func(*bt.Instance) {
			t.woken.Store(false)
			t.applyEdits(func() {})
		})
	}
}

// applyEdits runs on the goroutine that ticks. It calls show before those who wait hear the verdicts.
func (t *Tap) applyEdits(show func()) {
	t.mu.Lock()
	edits, rules := t.edits, t.rules
	t.edits = nil
	t.mu.Unlock()
	verdicts := make([]error, len(edits))
	for i, e := range edits {
		if verdicts[i] = t.write(rules(), e); verdicts[i] != nil {
			t.mu.Lock()
			t.refusal = verdicts[i]
			t.mu.Unlock()
		}
	}
	show()
	for i, e := range edits {
		e.verdict <- verdicts[i]
	}
}

func (t *Tap) write(rules *admit.Rules, e *edit) error {
	entry, err := rules.Find(e.name) // again, since the tree may have been swapped
	if err != nil {
		return err
	}
	slots, entries := inside.Entries(t.instance)
	places := map[outline.Entry]int32{}
	for _, slot := range slots {
		if slot != nil {
			places[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = slot.Index
		}
	}
	v, err := rules.Value(entry, e.given, func(e outline.Entry) value.Value {
		if at, ok := places[e]; ok {
			return entries[at].Value()
		}
		return value.Value{}
	})
	if err != nil {
		return err
	}
	if at, ok := places[entry]; ok {
		entries[at].Set(v)
		t.pulse.Wrote(at)
	} else {
		t.instance.Set(entry.Key, v.Any())
	}
	return nil
}
