package incident

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A trace lists the outputs of an Async node among the program's writes, just before the tick in which the node ends.
// They are better repeated as the node's, since they then follow an edit of the tree.

// findAsyncOutputs returns the entries of which every write between ticks came so, and which the tree itself does not read.
func (s *subject) findAsyncOutputs() map[string]bool {
	outputs := map[string]bool{}
	for _, t := range s.history[1:] { // the first may list every entry
		for name := range t.Given {
			soFar, isKnown := outputs[name]
			outputs[name] = (soFar || !isKnown) && s.asyncWriter(t, name) >= 0
		}
	}
	for _, in := range s.inputs {
		delete(outputs, in.name)
	}
	return outputs
}

// asyncWriter returns the place among a tick's events of the action that ends there and could have written an entry, or -1.
func (s *subject) asyncWriter(t record.Tick, entry string) int {
	return slices.IndexFunc(t.Events, func(e record.Event) bool {
		n := s.Nodes[e.UID]
		return e.Kind == record.Running && e.Status.IsFinished() && len(e.Wrote) == 0 && n.Category == string(spec.Action) && s.sim.IsMock(e.UID) &&
			t.Given[entry] != nil && len(s.WriteBy(e.UID, entry, nil).Ports) == 1
	})
}

// withAsyncOutputs returns a tick in which the nodes make those writes.
func (s *subject) withAsyncOutputs(t record.Tick) record.Tick {
	moved := t
	for name, v := range t.Given {
		i := s.asyncWriter(t, name)
		if i < 0 || !s.asyncOutputs[name] {
			continue
		}
		if len(moved.Given) == len(t.Given) {
			moved.Given, moved.Events = maps.Clone(t.Given), slices.Clone(t.Events)
		}
		if moved.Events[i].Wrote == nil {
			moved.Events[i].Wrote = map[string]any{}
		}
		moved.Events[i].Wrote[name] = v
		delete(moved.Given, name)
	}
	return moved
}
