package bt

import (
	"context"
	"slices"
)

// A HaltCause says why an [Async] node was halted. It is what [context.Cause] then returns for the node's context.
type HaltCause struct {
	_ extensible

	By  NodeInfo // the ancestor that halted it, or the node whose _while did; zero if no node did
	Err error    // the reason that By gave, as a Timeout does, or a *Fault, or why Run's context ended; may be nil
}

// Error says, for example, "halted by Timeout::3: timed out".
func (h *HaltCause) Error() string {
	text := "halted"
	if h.By.UID() != 0 {
		text += " by " + h.By.Path()
	}
	if h.Err != nil {
		text += ": " + h.Err.Error()
	}
	return text
}

// Unwrap returns [context.Canceled], and Err if there is one.
func (h *HaltCause) Unwrap() []error {
	if h.Err == nil {
		return []error{context.Canceled}
	}
	return []error{context.Canceled, h.Err}
}

// haltCause describes the halt that is under way. On its way down, a halt leaves e.node at the node that began it.
func (e *engine) haltCause() *HaltCause {
	services := e.extra.services
	switch {
	case e.phase == haltingAfterFault:
		return &HaltCause{Err: services.faults.all[0]}
	case services.async.programsHalt != nil:
		return services.async.programsHalt
	}
	cause := &HaltCause{By: e.program.info(e.node)}
	if at := slices.IndexFunc(e.reasons(), func(r reason) bool { return r.node == e.node && r.age == justGiven }); at >= 0 {
		cause.Err = e.reasons()[at].err
	}
	return cause
}
