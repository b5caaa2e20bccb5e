package bt

import (
	"errors"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// WaitForEvent is RUNNING until an event of that name has been sent, and then takes it and succeeds.
// Its port payload takes an entry for what the event carries. See [Instance.Send].
func WaitForEvent(event string) Node { return build("WaitForEvent", nil, "event", event) }

// TakeEvent is a [WaitForEvent] that fails if no event is waiting, so that it can guard a branch of a [ReactiveFallback].
func TakeEvent(event string) Node { return build("TakeEvent", nil, "event", event) }

var (
	waitForEventType = eventType("WaitForEvent", Running, "It is RUNNING until such an event has been sent, and then takes the oldest and succeeds.")
	takeEventType    = eventType("TakeEvent", Failure, "It takes the oldest such event and succeeds, or fails if none is waiting.")
)

func eventType(id string, otherwise Status, doc string) *def.Type {
	return builtin(spec.Spec{
		ID: id, Origin: spec.Ticktree, Category: spec.Action, Flow: spec.Leaf, Alone: spec.Succeeds | spec.Status(otherwise).Set(),
		Words: spec.Words{Alone: "found no event waiting{ports event}", AloneSuccess: "took an event{ports event}"},
		Doc:   doc, Portable: "write a node of your own that subscribes to a topic",
	}, &eventTaker{otherwise: otherwise})
}

type eventTaker struct {
	Event     In[string] `port:"event" role:"event" doc:"the event's name"`
	Payload   Out[any]   `port:"payload" role:"payload" bt:"optional" doc:"what the event carries; unset if nothing"`
	otherwise Status
}

func (t *eventTaker) prepare(*compiler, *node) error {
	if event, known := literalOf(t.Event); known && event == "" {
		return errors.New(`port "event" is empty; give it the event's name`)
	}
	return nil
}

func (t *eventTaker) tick(e *engine, _ *node) Status {
	payload, found := e.takeEvent(t.Event.Get(&e.Context))
	if !found {
		return t.otherwise
	}
	if slot := t.Payload.b.slot; slot != nil {
		e.board.entry(slot).Set(payload)
	}
	return Success
}
