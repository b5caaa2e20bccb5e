package otelbt

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// spans are one instance's open spans: its run's, and under it one for each RUNNING leaf.
//
// The engine ends every start exactly once, and halts the tree before it replaces its state, so spans only have to
// follow events. They are left with two things to do: to open spans for what was RUNNING before they heard of it,
// and to end all that is open when they are stopped.
type spans struct {
	tracer  trace.Tracer
	probe   hook.Probe
	parent  context.Context
	common  []attribute.KeyValue
	outline *outline.Outline

	inTick     bool
	run        trace.Span // nil between runs
	runContext context.Context
	firstFault string           // of this run
	outcome    func(trace.Span) // ends a run whose root has ended, and which is open only for its cleanups
	actions    map[int32]action
	halted     []haltedAction
}

type action struct {
	span        trace.Span
	resumed     bool // and not ticked since; if it is Async, it may start again
	faultedWith string
}

// A haltedAction waits to learn who halted it: the nearest ancestor that is not halted too.
type haltedAction struct {
	span    trace.Span
	at      time.Time
	highest int32 // the highest node that has been halted with it
}

const (
	haltedByProgram  = "halted by the program"
	haltedAfterFault = "halted after a fault"
)

func (s *spans) beginTick(now time.Time) {
	if s.inTick = true; s.probe.CleanupsOnly() {
		return
	}
	if s.closeRun(); s.run != nil {
		return
	}
	ctx := s.probe.RunContext()
	if parent := trace.SpanFromContext(s.parent); !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = trace.ContextWithSpan(ctx, parent)
	}
	resumed := s.probe.IsRunning(0)
	s.runContext, s.run = s.start(ctx, "run "+s.outline.ID, now, resumed, placeAttributes(s.outline.Nodes[0]))
	if !resumed && !s.probe.CleansUp() {
		return
	}
	for node := range int32(len(s.outline.Nodes)) {
		if _, isOpen := s.actions[node]; !isOpen && s.isLeaf(node) && s.probe.IsRunning(node) {
			s.startAction(node, now, true)
		}
	}
}

func (s *spans) start(ctx context.Context, name string, at time.Time, resumed bool, own []attribute.KeyValue) (context.Context, trace.Span) {
	all := slices.Concat(s.common, own, []attribute.KeyValue{treeKey.String(clean(s.outline.ID))})
	if resumed {
		all = append(all, resumedKey.Bool(true))
	}
	return s.tracer.Start(ctx, clean(name), trace.WithTimestamp(at), trace.WithAttributes(all...))
}

func (s *spans) isLeaf(node int32) bool { return s.outline.Nodes[node].End == node+1 }

func (s *spans) startAction(node int32, at time.Time, resumed bool) trace.Span {
	_, span := s.start(s.runContext, s.outline.Nodes[node].DisplayName(), at, resumed, nodeAttributes(s.outline, node))
	if s.actions == nil {
		s.actions = map[int32]action{}
	}
	s.actions[node] = action{span: span, resumed: resumed}
	return span
}

// ticked follows a node that is RUNNING, or was, or that a guard gave a result.
func (s *spans) ticked(node int32, e *bt.Event) {
	if !s.isLeaf(node) || s.run == nil { // a halt may tick a cleanup, in a run that has no span yet
		return
	}
	if e.Kind == bt.EventStart {
		s.giveToAsync(node, s.startAction(node, s.probe.Began(node), false))
		return
	}
	switch a, isOpen := s.actions[node]; {
	case isOpen && e.Status != bt.Running:
		delete(s.actions, node)
		endWithStatus(a.span, e.Status, e.Err, e.Err != nil)
	case a.resumed:
		s.actions[node] = action{span: a.span}
		s.giveToAsync(node, a.span)
	}
}

func (s *spans) giveToAsync(node int32, span trace.Span) {
	s.probe.WrapAsync(node, func(ctx context.Context) context.Context { return trace.ContextWithSpan(ctx, span) })
}

func (s *spans) halt(node int32) {
	for i := range s.halted {
		if h := &s.halted[i]; s.outline.Nodes[h.highest].Parent == node {
			h.highest = node
		}
	}
	if a, isOpen := s.actions[node]; isOpen {
		delete(s.actions, node)
		switch {
		case a.faultedWith != "":
			endWithFault(a.span, a.faultedWith)
		case s.firstFault != "":
			end(a.span, halted, haltedAfterFault)
		case !s.inTick:
			end(a.span, halted, haltedByProgram)
		default:
			s.halted = append(s.halted, haltedAction{a.span, time.Now(), node})
		}
	}
	// Within a tick, only a fault is sure to end the run: the root's own guard may halt it and give a result.
	if node == 0 && s.run != nil && (!s.inTick || s.firstFault != "") {
		s.endRun(func(run trace.Span) { end(run, halted, haltedByProgram) })
	}
	if !s.inTick && len(s.actions) == 0 && s.outline.IsCleanup(node) { // it was cut off
		s.closeRun()
	}
}

// endHalted ends the halted actions that an event explains. After a fault, none will be explained.
func (s *spans) endHalted(e *bt.Event) {
	node := int32(e.Node.UID() - 1)
	s.halted = slices.DeleteFunc(s.halted, func(h haltedAction) bool {
		reason := ""
		switch {
		case e.Kind == bt.EventFault, node < 0:
		case e.Kind == bt.EventGuard && node == h.highest:
			reason = "halted by " + e.Guard + " on " + e.Node.Path()
		case node == s.outline.Nodes[h.highest].Parent:
			reason = "halted by " + e.Node.Path()
		default:
			return false
		}
		end(h.span, halted, clean(reason), trace.WithTimestamp(h.at))
		return true
	})
}

func (s *spans) endTick(e *bt.Event) {
	if s.inTick = false; s.run != nil && e.Status != bt.Running {
		status, reason := e.Status, e.Err
		s.endRun(func(run trace.Span) { endWithStatus(run, status, reason, true) })
	}
}

// endRun settles the run's outcome, if that is still open. Its span lasts while cleanups do, or until the next run.
func (s *spans) endRun(outcome func(trace.Span)) {
	if s.outcome == nil {
		s.outcome = outcome
	}
	if !s.probe.CleansUp() {
		s.closeRun()
	}
}

// closeRun ends the span of a run that has its outcome. A fault takes the place of that.
func (s *spans) closeRun() {
	switch {
	case s.outcome == nil:
		return
	case s.firstFault != "":
		endWithFault(s.run, s.firstFault)
	default:
		s.outcome(s.run)
	}
	s.run, s.runContext, s.firstFault, s.outcome = nil, nil, "", nil
}

// abandon ends all that is open, though the instance may go on.
func (s *spans) abandon() {
	s.endHalted(&bt.Event{})
	for _, a := range s.actions {
		if a.faultedWith != "" {
			endWithFault(a.span, a.faultedWith)
		} else {
			end(a.span, unfinished, "")
		}
	}
	if clear(s.actions); s.run != nil {
		s.endRun(func(run trace.Span) { end(run, unfinished, "") })
		s.closeRun()
	}
}

// fault records an exception on the span of the node that faulted if it has one, and otherwise on the run's.
func (s *spans) fault(node int32, err error) {
	if s.run == nil {
		return
	}
	text, span := textOf(err), s.run
	if s.firstFault == "" {
		s.firstFault = text
	}
	if a, isOpen := s.actions[node]; isOpen {
		if span = a.span; a.faultedWith == "" {
			s.actions[node] = action{span: span, faultedWith: text}
		}
	}
	details := []attribute.KeyValue{semconv.ExceptionType(faultType), semconv.ExceptionMessage(text)}
	if fault, ok := errors.AsType[*bt.Fault](err); ok && fault.Stack != nil {
		details = append(details, semconv.ExceptionStacktrace(clean(string(fault.Stack))))
	}
	if node >= 0 {
		details = append(details, nodeAttributes(s.outline, node)...)
	}
	span.AddEvent(semconv.ExceptionEventName, trace.WithAttributes(details...))
}

func (s *spans) overrun(err error) {
	if o, ok := errors.AsType[*bt.Overrun](err); ok && s.run != nil {
		s.run.AddEvent("ticktree.overrun", trace.WithAttributes(tookKey.Float64(o.Took.Seconds()), periodKey.Float64(o.Period.Seconds())))
	}
}

const faultType = "bt.Fault"

func end(span trace.Span, r result, reason string, opts ...trace.SpanEndOption) {
	if span.SetAttributes(r.attribute()); reason != "" {
		span.SetAttributes(reasonKey.String(reason))
	}
	span.End(opts...)
}

func endWithFault(span trace.Span, text string) {
	span.SetAttributes(semconv.ErrorTypeKey.String(faultType))
	span.SetStatus(codes.Error, text)
	end(span, faulted, text)
}

func endWithStatus(span trace.Span, status bt.Status, reason error, failureIsError bool) {
	text, errorType := "", semconv.ErrorTypeOther
	if reason != nil {
		text, errorType = textOf(reason), semconv.ErrorType(reason)
	}
	if status == bt.Failure && failureIsError {
		span.SetAttributes(errorType)
		span.SetStatus(codes.Error, text)
	}
	end(span, resultOf(status), text)
}
