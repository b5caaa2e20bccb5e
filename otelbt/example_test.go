package otelbt_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/otelbt"
)

func Example() {
	exporter := tracetest.NewInMemoryExporter() // a real program exports over OTLP
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))
	tracer := provider.Tracer("shop")

	charge := bt.AsyncFunc("Charge", func(ctx context.Context, _ *bt.Context) error {
		_, span := tracer.Start(ctx, "POST /payments") // hangs under the span of Charge
		defer span.End()
		return errors.New("card declined")
	})
	invoice := bt.AsyncFunc("Invoice", func(context.Context, *bt.Context) error { return nil })
	tree := bt.MustCompile(bt.Fallback(charge, invoice))

	telemetry, err := otelbt.New(otelbt.WithTracerProvider(provider))
	if err != nil {
		log.Fatal(err)
	}
	in := tree.New()
	stop := telemetry.Observe(in)
	defer stop()

	ctx, order := tracer.Start(context.Background(), "order")
	if _, err := in.Run(ctx, 100*time.Millisecond); err != nil {
		log.Fatal(err)
	}
	order.End()

	printUnder(exporter.GetSpans(), tracetest.SpanStub{}, "")
	// Output:
	// order
	//   run Main
	//     Charge: card declined
	//       POST /payments
	//     Invoice
}

func printUnder(all tracetest.SpanStubs, parent tracetest.SpanStub, indent string) {
	for _, span := range all {
		if span.Parent.SpanID() != parent.SpanContext.SpanID() {
			continue
		}
		if fmt.Print(indent, span.Name); span.Status.Description != "" {
			fmt.Print(": ", span.Status.Description)
		}
		fmt.Println()
		printUnder(all, span, indent+"  ")
	}
}
