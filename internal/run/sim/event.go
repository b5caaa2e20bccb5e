package sim

import (
	"fmt"
	"maps"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Events come from the world, so a node that takes them is a mock: a scenario can script it, and a proof leaves it free.
// Unless it is scripted, it takes the events that the scenario sends.

func (c Call) takeEvent(typ *def.Type) bt.Status {
	event, _ := c.Ports.Lookup(c.Context, typ.NameFor(spec.Event))
	payload, found := inside.TakeEvent(c.Context, fmt.Sprint(event))
	if !found {
		return bt.Status((typ.Alone &^ spec.Succeeds).All()[0])
	}
	c.Ports.Set(c.Context, typ.NameFor(spec.Payload), payload)
	return bt.Success
}

func (s *Simulation) sendAll(events []scenario.Entry) error {
	for _, e := range events {
		if err := s.instance.Send(e.Key.Text, e.Value); err != nil {
			return source.Errorf(e.Key.Pos, "%w", err)
		}
	}
	return nil
}

// checkSends refuses an event that would wait for ever.
func (s *Simulation) checkSends(changes []scenario.Change, mistakes *source.List) {
	for _, c := range changes {
		for _, e := range c.Send {
			if err := s.CheckEvent(e.Key.Text); err != nil {
				mistakes.Addf(e.Key.Pos, "%w", err)
			}
		}
	}
}

// CheckEvent returns an error if no node can take an event.
func (s *Simulation) CheckEvent(event string) error {
	taken := map[string]bool{}
	for _, n := range s.outline.Nodes {
		if a := n.Attr(n.Impl.NameFor(spec.Event)); a != nil {
			if _, isKey := a.Key(); isKey || a.Text == event {
				return nil
			}
			taken[a.Text] = true
		}
	}
	return fmt.Errorf("no node of the tree takes the event %q%s", event, source.Suggest(event, maps.Keys(taken)))
}
