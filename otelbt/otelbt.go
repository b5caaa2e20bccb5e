// Package otelbt reports what instances do to OpenTelemetry: a span for each run and for each action that lasts,
// and metrics for ticks, overruns, faults and results. The context of an Async node carries that node's span.
//
// It is a module of its own, so that a program without it does not depend on OpenTelemetry.
// docs/tasks/telemetry.md lists the spans, the metrics and their attributes.
package otelbt

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
)

const scopeName = "github.com/ticktree/ticktree/otelbt"

// A Telemetry holds what all observed instances share. A program needs one, and goroutines may share it.
type Telemetry struct {
	tracer trace.Tracer
	meters *meters
}

// An Option sets up a Telemetry, in [New].
type Option struct {
	_       [0]func() // not comparable, so that it can take any field later
	tracers trace.TracerProvider
	meters  metric.MeterProvider
}

// WithTracerProvider makes spans with p, and not with the global provider.
func WithTracerProvider(p trace.TracerProvider) Option { return Option{tracers: p} }

// WithMeterProvider reports metrics to p, and not to the global provider.
func WithMeterProvider(p metric.MeterProvider) Option { return Option{meters: p} }

// New returns a Telemetry, which lasts as long as its meter provider. Its error is that provider's.
func New(opts ...Option) (*Telemetry, error) {
	tracers, meters := otel.GetTracerProvider(), otel.GetMeterProvider()
	for _, option := range opts {
		tracers, meters = cmp.Or(option.tracers, tracers), cmp.Or(option.meters, meters)
	}
	m, err := newMeters(meters.Meter(scopeName, metric.WithSchemaURL(semconv.SchemaURL)))
	if err != nil {
		return nil, fmt.Errorf("otelbt: %w", err)
	}
	return &Telemetry{tracers.Tracer(scopeName, trace.WithSchemaURL(semconv.SchemaURL)), m}, nil
}

// An ObserveOption adjusts [Telemetry.Observe] for one instance.
type ObserveOption struct {
	parent     context.Context
	attributes []attribute.KeyValue
}

// WithParent hangs runs under the span in ctx, unless [bt.Instance.Run] is given a context that has a span.
func WithParent(ctx context.Context) ObserveOption { return ObserveOption{parent: ctx} }

// WithAttributes adds attributes, such as an agent's name, to each of the instance's spans. Metrics do not get them.
func WithAttributes(attributes ...attribute.KeyValue) ObserveOption {
	return ObserveOption{attributes: attributes}
}

// Observe reports what an instance does from its next tick on, until stop is called, which ends any open spans.
// Both calls belong to the goroutine that uses the instance.
func (t *Telemetry) Observe(in *bt.Instance, opts ...ObserveOption) (stop func()) {
	probe := inside.Probe(in)
	o := &observer{instance: in, meters: t.meters, spans: spans{tracer: t.tracer, probe: probe, parent: context.Background()}}
	for _, option := range opts {
		o.spans.parent = cmp.Or(option.parent, o.spans.parent)
		o.spans.common = append(o.spans.common, option.attributes...)
	}
	o.adoptTree()
	detach := in.Observe(o.listener())
	return sync.OnceFunc(func() {
		detach()
		probe.Close()
		o.tally.flush()
		o.spans.abandon()
	})
}
