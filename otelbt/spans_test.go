package otelbt_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/otelbt"
)

// A rig is a Telemetry over the SDK's in-memory exporters.
type rig struct {
	*otelbt.Telemetry
	t        testing.TB
	began    time.Time
	exporter *tracetest.InMemoryExporter
	reader   *sdkmetric.ManualReader
	tracer   trace.Tracer
}

func newRig(t testing.TB) *rig {
	t.Helper()
	r := &rig{t: t, began: time.Now(), exporter: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(r.exporter))
	r.tracer = provider.Tracer("test")
	var err error
	r.Telemetry, err = otelbt.New(otelbt.WithTracerProvider(provider), otelbt.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.reader))))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func inBubble(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t)) })
}

// work takes some ticks, and then ends as its port says.
type work struct {
	Ticks   bt.In[int]    `port:"ticks" default:"1"`
	StartMS bt.In[int]    `port:"start_ms" default:"0"`
	End     bt.In[string] `port:"end" default:"success"`
	left    int
}

type brokenError struct{}

func (brokenError) Error() string { panic("no text") }

func (w *work) OnStart(c *bt.Context) bt.Status {
	time.Sleep(time.Duration(w.StartMS.Get(c)) * time.Millisecond)
	w.left = w.Ticks.Get(c)
	return w.OnRunning(c)
}

func (w *work) OnRunning(c *bt.Context) bt.Status {
	if w.left--; w.left >= 0 {
		return bt.Running
	}
	switch w.End.Get(c) {
	case "failure":
		return bt.Failure
	case "reason":
		return c.Fail(errors.New("no path"))
	case "bad bytes":
		return c.Fail(errors.New("a\xffb"))
	case "broken error":
		return c.Fail(brokenError{})
	case "panic":
		panic("oops")
	}
	return bt.Success
}

func (w *work) OnHalted(c *bt.Context) {
	if w.End.Get(c) == "panic in halt" {
		panic("stuck")
	}
}

func (r *rig) load(xml string, types ...bt.Node) *bt.Tree {
	r.t.Helper()
	file := `<root BTCPP_format="4"><BehaviorTree ID="Job">` + "\n" + xml + `</BehaviorTree></root>`
	loader := btxml.Loader{FS: fstest.MapFS{"job.xml": {Data: []byte(file)}}, Types: append(types, bt.Action("Work", work{}))}
	tree, err := loader.Load("job.xml")
	if err != nil {
		r.t.Fatal(err)
	}
	return tree
}

func attributeOf(attributes []attribute.KeyValue, key attribute.Key) string {
	set := attribute.NewSet(attributes...)
	if v, ok := set.Value(key); ok {
		return fmt.Sprint(v.AsInterface())
	}
	return ""
}

// expect compares the ended spans with a text that has a line for each, indented under its parent.
func (r *rig) expect(want string) {
	r.t.Helper()
	if diff := cmp.Diff(strings.TrimSpace(strings.ReplaceAll(want, "\t", "")), strings.TrimSpace(r.draw(trace.SpanID{}, ""))); diff != "" {
		r.t.Errorf("spans (-want +got):\n%s", diff)
	}
}

func (r *rig) draw(parent trace.SpanID, indent string) (text string) {
	for _, s := range r.exporter.GetSpans() {
		if s.Parent.SpanID() != parent {
			continue
		}
		words := []string{s.Name, fmt.Sprintf("%d-%d", s.StartTime.Sub(r.began).Milliseconds(), s.EndTime.Sub(r.began).Milliseconds())}
		add := func(present bool, word string) {
			if present && word != "" {
				words = append(words, word)
			}
		}
		reason := attributeOf(s.Attributes, "ticktree.reason")
		add(attributeOf(s.Attributes, "ticktree.resumed") == "true", "resumed")
		add(true, attributeOf(s.Attributes, "ticktree.result"))
		add(s.Status.Code == codes.Error, "ERROR")
		add(reason != "", "("+reason+")")
		for _, event := range s.Events {
			add(true, "+"+event.Name)
		}
		text += indent + strings.Join(words, " ") + "\n" + r.draw(s.SpanContext.SpanID(), indent+"  ")
	}
	return text
}

// tick ticks once, and lets 10 ms pass.
func tick(in *bt.Instance) {
	_, _ = in.Tick() // the spans show the result
	time.Sleep(10 * time.Millisecond)
}

func TestARunAndItsActionsEndAsTheyDid(t *testing.T) {
	for _, c := range []struct{ name, xml, want string }{
		{"only what lasts has a span", `<Sequence><Work ticks="0"/><Work name="Drive" ticks="2"/><Sleep msec="150"/></Sequence>`, `
			run Job 0-350 success
			  Drive 0-200 success
			  Sleep 200-350 success`},
		{"a span begins with its own OnStart", `<Sequence><Work ticks="0" start_ms="20"/><Work name="Slow" start_ms="30"/></Sequence>`, `
			run Job 0-100 success
			  Slow 20-100 success`},
		{"a failure is an error only with a reason", `<Fallback><Work end="failure"/><Work end="reason"/><Work/></Fallback>`, `
			run Job 0-300 success
			  Work 0-100 failure
			  Work 100-200 failure ERROR (no path)
			  Work 200-300 success`},
		{"the root's failure is an error", `<Work end="failure"/>`, `
			run Job 0-100 failure ERROR
			  Work 0-100 failure`},
		{"the run has the root's reason", `<Sequence><Work ticks="0" end="reason"/></Sequence>`, `
			run Job 0-0 failure ERROR (no path)`},
		{"a reason is valid text", `<Fallback><Work end="broken error"/><Work end="bad bytes"/></Fallback>`, `
			run Job 0-200 failure ERROR (a�b)
			  Work 0-100 failure ERROR (%!v(PANIC=Error method: no text))
			  Work 100-200 failure ERROR (a�b)`},
		{"a halt names the node that wanted it", `<ForceSuccess><Timeout name="Limit" msec="250"><Sequence><Work ticks="9"/></Sequence></Timeout></ForceSuccess>`, `
			run Job 0-250 success
			  Work 0-250 halted (halted by Limit)`},
		{"or the guard", `<Sequence><Script code="go := true"/><Sequence name="Leg" _while="go"><Work _post="go := false"/><Work ticks="9"/></Sequence></Sequence>`, `
			run Job 0-200 success
			  Work 0-100 success
			  Work 100-200 halted (halted by _while on Leg)`},
		{"also past a cleanup", `<ForceSuccess><Timeout name="Limit" msec="50"><TryCatch catch_on_halt="true"><Work/><AlwaysSuccess/></TryCatch></Timeout></ForceSuccess>`, `
			run Job 0-50 success
			  Work 0-50 halted (halted by Limit)`},
		{"a fault is an error of its action and of the run", `<Parallel><Work name="Other" ticks="9"/><Work name="Bad" end="panic"/></Parallel>`, `
			run Job 0-100 fault ERROR (job.xml:2:41: Bad: panic: oops)
			  Other 0-100 halted (halted after a fault)
			  Bad 0-100 fault ERROR (job.xml:2:41: Bad: panic: oops) +exception`},
		{"a node with no span leaves its fault on the run", `<Work name="Bad" ticks="0" end="panic"/>`, `
			run Job 0-0 fault ERROR (job.xml:2:1: Bad: panic: oops) +exception`},
		{"an overrun is an event", `<Work start_ms="130"/>`, `
			run Job 0-200 success +ticktree.overrun
			  Work 0-200 success`},
	} {
		t.Run(c.name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, r *rig) {
				in := r.load(c.xml).New()
				r.Observe(in)
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				_, _ = in.Run(ctx, 100*time.Millisecond) // the spans show the result
				r.expect(c.want)
			})
		})
	}
}

func TestSpansSayWhereTheyComeFrom(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		in := r.load("<Sequence>\n<Work end=\"panic\"/></Sequence>").New()
		r.Observe(in, otelbt.WithAttributes(attribute.String("robot", "r2")))
		tick(in)
		tick(in)
		action := r.exporter.GetSpans()[0]
		for key, want := range map[attribute.Key]string{
			"ticktree.tree.id": "Job", "ticktree.node.type": "Work", "ticktree.node.path": "Work::2",
			"code.file.path": "job.xml", "code.line.number": "3", "error.type": "bt.Fault", "robot": "r2",
		} {
			if got := attributeOf(action.Attributes, key); got != want {
				t.Errorf("%s is %q, not %q", key, got, want)
			}
		}
		if stack := attributeOf(action.Events[0].Attributes, "exception.stacktrace"); !strings.Contains(stack, "OnRunning") {
			t.Errorf("the stack does not show the panic:\n%s", stack)
		}
	})
}

func TestAHaltBetweenTicksEndsTheRun(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		in := r.load(`<Work ticks="9"/>`).New()
		r.Observe(in)
		tick(in)
		_ = in.Swap(r.load(`<Work name="New" end="panic in halt"/>`))
		tick(in)
		_ = in.Halt()
		r.expect(`
			run Job 0-10 halted (halted by the program)
			  Work 0-10 halted (halted by the program)
			run Job 10-20 fault ERROR (job.xml:2:1: New: panic: stuck)
			  New 10-20 fault ERROR (job.xml:2:1: New: panic: stuck) +exception`)
	})
}

func TestObservingPartOfARunSaysSo(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		in := r.load(`<Sequence><Work name="A" ticks="2"/><Work name="B" ticks="9"/></Sequence>`).New()
		tick(in)
		stop := r.Observe(in)
		tick(in)
		tick(in)
		stop()
		stop()
		tick(in)
		r.expect(`
			run Job 10-30 resumed unfinished
			  A 10-20 resumed success
			  B 20-30 unfinished`)
	})
}

// call is an Async node that makes a span of its own, which lasts a second unless it is cancelled.
func (r *rig) call(inspect func(context.Context)) bt.Node {
	return bt.AsyncFunc("Call", func(ctx context.Context, _ *bt.Context) error {
		inspect(ctx)
		_, span := r.tracer.Start(ctx, "request")
		defer span.End()
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
		return ctx.Err()
	})
}

func TestAnAsyncNodeHasItsSpanAndTheValuesOfRun(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		type key struct{}
		in := r.load(`<Sequence><Call/><Call/></Sequence>`, r.call(func(ctx context.Context) {
			if ctx.Value(key{}) != "kept" {
				t.Error("Run's value is lost")
			}
		})).New()
		ignored, _ := r.tracer.Start(t.Context(), "ignored")
		r.Observe(in, otelbt.WithParent(ignored))
		ctx, order := r.tracer.Start(context.WithValue(t.Context(), key{}, "kept"), "order")
		ctx, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
		defer cancel()
		_, _ = in.Run(ctx, time.Minute)
		synctest.Wait()
		order.End()
		r.expect(`
			order 0-1500
			  run Job 0-1500 halted (halted by the program)
			    Call 0-1000 success
			      request 0-1000
			    Call 1000-1500 halted (halted by the program)
			      request 1000-1500`)
	})
}

func TestARestoredAsyncNodeHasItsNewSpan(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		in := r.load(`<Call/>`, r.call(func(context.Context) {})).New()
		ctx, level := r.tracer.Start(t.Context(), "level")
		r.Observe(in, otelbt.WithParent(ctx))
		tick(in)
		saved, err := in.Save()
		if err := errors.Join(err, in.Restore(saved)); err != nil {
			t.Fatal(err)
		}
		tick(in)
		time.Sleep(time.Second)
		tick(in)
		level.End()
		r.expect(`
			level 0-1030
			  run Job 0-10 halted (halted by the program)
			    Call 0-10 halted (halted by the program)
			      request 0-10
			  run Job 10-1020 resumed success
			    Call 10-1020 resumed success
			      request 10-1010`)
	})
}
