package otelbt_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/otelbt"
)

// A trial is one instance's random life. It is the instance's agent, and also its tracer, because the SDK hides a
// second End.
type trial struct {
	noop.Tracer
	dice    *rand.Rand
	faults  bool
	running map[string]bool // the paths of the Erratic nodes that are RUNNING, by their own account
	spans   []*countedSpan
	broken  []string

	stop     func() // nil while nothing observes
	overlaps bool   // a run has begun while cleanups of the one before went on
	settled  bool   // the observer has heard a tick since it was attached, or since the last Restore
}

type provider struct {
	noop.TracerProvider
	trial *trial
}

func (p provider) Tracer(string, ...trace.TracerOption) trace.Tracer { return p.trial }

type countedSpan struct {
	noop.Span
	trial          *trial
	parent         *countedSpan // nil for a run
	nodeType, path string
	ends, children int // children that are open
}

func (w *trial) require(ok bool, law string) {
	if !ok {
		w.broken = append(w.broken, law)
	}
}

func (w *trial) Start(ctx context.Context, _ string, opts ...trace.SpanStartOption) (context.Context, trace.Span) {
	config := trace.NewSpanStartConfig(opts...)
	s := &countedSpan{trial: w, nodeType: attributeOf(config.Attributes(), "ticktree.node.type"), path: attributeOf(config.Attributes(), "ticktree.node.path")}
	if s.parent, _ = trace.SpanFromContext(ctx).(*countedSpan); s.parent != nil {
		s.parent.children++
	}
	w.require((s.path == "") == (s.parent == nil), "an action is under a run, and a run is not")
	w.require(s.parent == nil || s.parent.ends == 0, "a span starts while its run is open")
	w.spans = append(w.spans, s)
	return trace.ContextWithSpan(ctx, s), s
}

func (s *countedSpan) End(...trace.SpanEndOption) {
	if s.ends++; s.parent != nil {
		s.parent.children--
	}
	s.trial.require(s.ends == 1, "a span ends once")
	s.trial.require(s.children == 0 || s.trial.overlaps, "a run ends after its actions")
}

func (w *trial) oneIn(n int) bool { return w.dice.IntN(n) == 0 }

// misbehave is called from within ticks and halts.
func (w *trial) misbehave() {
	if w.stop != nil && w.oneIn(60) {
		w.detach()
	}
	if w.faults && w.oneIn(25) {
		panic("at random")
	}
}

func (w *trial) detach() {
	w.stop()
	w.stop, w.settled = nil, false
}

type erratic struct{}

func (e *erratic) OnStart(c *bt.Context) bt.Status { return e.OnRunning(c) }

func (*erratic) OnRunning(c *bt.Context) bt.Status {
	w := c.Agent().(*trial)
	delete(w.running, c.Path())
	switch w.misbehave(); w.dice.IntN(8) {
	case 0:
		return bt.Success
	case 1:
		return c.Fail(errors.New("by chance"))
	}
	w.running[c.Path()] = true
	return bt.Running
}

func (*erratic) OnHalted(c *bt.Context) {
	w := c.Agent().(*trial)
	delete(w.running, c.Path())
	w.misbehave()
}

var randomLeaves = []bt.Node{
	bt.Action("Erratic", erratic{}),
	bt.AsyncFunc("Remote", func(ctx context.Context, c *bt.Context) error {
		if span, ok := trace.SpanFromContext(ctx).(*countedSpan); ok && span.path != c.Path() {
			panic(errWrongSpan)
		}
		select {
		case <-ctx.Done():
		case <-time.After(250 * time.Millisecond):
		}
		return nil
	}),
}

var errWrongSpan = errors.New("an Async node was given another node's span")

// checkOpenSpans holds the open spans to what is RUNNING.
func (w *trial) checkOpenSpans(goesOn bool) {
	runs, open, paths := 0, 0, map[string]bool{}
	for _, s := range w.spans {
		if s.ends > 0 {
			continue
		}
		if open++; s.parent == nil {
			runs++
		} else if s.nodeType == "Erratic" {
			paths[s.path] = true
		}
	}
	if !w.settled || !goesOn {
		w.require(open == 0, "no span is open outside an observed run")
	} else {
		w.require(runs == 1, "a run has one span")
		w.require(maps.Equal(paths, w.running), fmt.Sprintf("the open spans %v are those of the RUNNING actions %v", paths, w.running))
	}
}

func (w *trial) live(t testing.TB, trees []*bt.Tree) {
	telemetry, err := otelbt.New(otelbt.WithTracerProvider(provider{trial: w}))
	if err != nil {
		t.Fatal(err)
	}
	in := trees[0].New(bt.WithAgent(w), bt.WithSeed(1))
	in.Set(treegen.Counter, 0)
	counted := newRig(t) // a second observer of the same instance, which is never stopped
	counted.Observe(in)
	heard := map[string]float64{}
	in.Observe(func(e bt.Event) { countResult(heard, e) })

	var saved []byte
	var savedRunning map[string]bool
	isRunning, began := false, time.Now()
	for range 30 {
		for _, key := range treegen.Inputs {
			in.Set(key, w.dice.IntN(2))
		}
		if w.stop == nil && w.oneIn(2) {
			w.stop = telemetry.Observe(in)
		}
		switch w.dice.IntN(20) {
		case 0:
			err, isRunning = in.Halt(), false
		case 1:
			err, isRunning = in.Reset(), false
		case 2:
			err, isRunning, saved = in.Swap(trees[w.dice.IntN(len(trees))]), false, nil
		case 3, 4:
			saved, err = in.Save()
			savedRunning = maps.Clone(w.running)
		case 5, 6:
			if saved != nil {
				err, w.running, w.settled = in.Restore(saved), maps.Clone(savedRunning), false
			}
		case 7:
			if w.stop != nil {
				w.detach()
			}
		case 8, 9, 10:
			if !isRunning && w.settled && in.CleansUp() {
				err = inside.TickCleanups(in, time.Since(began))
			}
		default:
			var status bt.Status
			w.overlaps = w.overlaps || in.CleansUp()
			status, err = in.Tick()
			isRunning, w.settled = status == bt.Running, w.stop != nil
		}
		w.require(!errors.Is(err, errWrongSpan), errWrongSpan.Error())
		w.require(!strings.Contains(fmt.Sprint(err), "in an observer"), fmt.Sprint(err))
		w.checkOpenSpans(isRunning || in.CleansUp())
		time.Sleep(100 * time.Millisecond)
	}
	_ = in.Reset()
	w.checkOpenSpans(false)
	synctest.Wait()

	results := counted.collect()
	maps.DeleteFunc(results, func(name string, _ float64) bool { return !strings.HasPrefix(name, "ticktree.node.results") })
	diff := cmp.Diff(heard, results)
	w.require(diff == "", "the results are those that an observer hears: "+diff)
}

func countResult(to map[string]float64, e bt.Event) {
	result := strings.ToLower(e.Status.String())
	if e.Kind == bt.EventHalt {
		result = "halted"
	}
	if e.Node.UID() != 0 && e.Kind != bt.EventFault && e.Status != bt.Running {
		to["ticktree.node.results "+e.Node.Type()+" "+result+" Main"]++
	}
}

func TestEverySpanEndsExactlyOnce(t *testing.T) {
	runs, actions := 0, 0
	treegen.Check(t, 1000, func(rt *rapid.T) {
		runs++
		w := &trial{dice: rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0)), faults: rapid.Bool().Draw(rt, "faults"), running: map[string]bool{}}
		var trees []*bt.Tree
		var texts []string
		for range 2 {
			drawn := treegen.Draw(rt, treegen.Options{
				Types: randomLeaves, Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: w.faults,
			})
			tree, err := drawn.Compile()
			if err != nil {
				rt.Fatal(err)
			}
			text, _ := drawn.XML()
			trees, texts = append(trees, tree), append(texts, text)
		}
		synctest.Test(t, func(t *testing.T) { w.live(t, trees) })
		if len(w.broken) > 0 {
			rt.Fatalf("this does not hold: %s\n%s", w.broken[0], strings.Join(texts, "\n"))
		}
		if slices.ContainsFunc(w.spans, func(s *countedSpan) bool { return s.nodeType == "Erratic" }) {
			actions++
		}
	})
	if actions < runs/4 && !t.Failed() {
		t.Errorf("only %d of %d trials had an action that lasted", actions, runs)
	}
}
