package trials_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/trials"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(node, yaml string) (*project.Project, *scenario.Scenario) {
	xml := `<root BTCPP_format="4"><BehaviorTree ID="Main">` + node + `</BehaviorTree></root>`
	return must(project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})),
		must(scenario.Parse("s.yaml", []byte(yaml)))
}

func report(node, yaml string, o trials.Options) *trials.Report {
	p, sc := load(node, yaml)
	return must(trials.Run(p, sc, o))
}

func runs() int {
	if testing.Short() {
		return 2000
	}
	return 40000
}

// near allows four standard deviations.
func near(t *testing.T, what string, got int, p float64) {
	t.Helper()
	n := float64(runs())
	if math.Abs(float64(got)-n*p) > 4*math.Sqrt(n*p*(1-p)) {
		t.Errorf("%s: %d of %d, want about %.0f", what, got, runs(), n*p)
	}
}

func TestRatesAreThoseWorkedOutOnPaper(t *testing.T) {
	const abc = `leaves: {A: {fails: 0.1}, B: {fails: 20%}, C: {fails: 0.5}}`
	for _, c := range []struct {
		name, node, yaml string
		causes           map[string]float64
	}{
		{"series", `<Sequence><A/><B/><C/></Sequence>`, abc, map[string]float64{"A::2 failed": .1, "B::3 failed": .9 * .2, "C::4 failed": .9 * .8 * .5}},
		{"fallback", `<Fallback><A/><B/><C/></Fallback>`, abc, map[string]float64{"C::4 failed": .1 * .2 * .5}},
		{"namesakes draw apart", `<Fallback><C/><C/></Fallback>`, `leaves: {C: {fails: 0.5}}`, map[string]float64{"C::3 failed": .25}},
		{"retry", `<RetryUntilSuccessful num_attempts="3"><C/></RetryUntilSuccessful>`, `leaves: {C: {fails: 0.6}}`, map[string]float64{"C::2 failed": .6 * .6 * .6}},
		{
			"two of three", `<Parallel success_count="2" failure_count="2"><A/><B/><C/></Parallel>`, abc,
			map[string]float64{"B::3 failed": .1 * .2, "C::4 failed": (.1*.8 + .9*.2) * .5},
		},
		{"inverted", `<Inverter><A/></Inverter>`, `leaves: {A: {fails: 0.1}}`, map[string]float64{"A::2 succeeded": .9}},
		{"a draw for each end, and not for each tick", `<A/>`, `leaves: {A: {fails: 0.3, after: 500ms}}`, map[string]float64{"A::1 failed": .3}},
		{
			"a guard", `<Sequence><ForceSuccess><A/></ForceSuccess><B _failureIf="!ok"/></Sequence>`,
			"blackboard: {ok: false}\nleaves: {A: {fails: 0.3, script: 'ok := true'}}", map[string]float64{"B::4 failed by its _failureIf": .3},
		},
		// The last tick that reaches the mock comes after 3s.
		{
			"timeout", `<Timeout msec="3500"><A/></Timeout>`, "period: 1s\nleaves: {A: {after: 1s..5s, fails: 0.2}}",
			map[string]float64{"Timeout::1 halted its child and failed": .5, "A::2 failed": .5 * .2},
		},
		{
			"a new time after each halt", `<RetryUntilSuccessful num_attempts="2"><Timeout msec="3500"><A/></Timeout></RetryUntilSuccessful>`,
			"period: 1s\nleaves: {A: {after: 1s..5s}}", map[string]float64{"Timeout::2 halted its child and failed": .25},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, all := report(c.node, c.yaml, trials.Options{Runs: runs()}), 0.0
			for _, cause := range r.Causes {
				near(t, cause.Path+" "+cause.Did, cause.Runs, c.causes[cause.Path+" "+cause.Did])
			}
			for _, p := range c.causes {
				all += p
			}
			near(t, "failed", r.Failed.Runs, all)
			near(t, "succeeded", r.Succeeded.Runs, 1-all)
		})
	}
}

func TestDurationsAreThoseWorkedOutOnPaper(t *testing.T) {
	// Each mock takes 1, 2 or 3 ticks more than its first, so that 1, 3, 6, 8 and 9 in 9 runs end within 2s to 6s.
	r := report(`<Sequence><A/><B/></Sequence>`, "period: 1s\nleaves: {'*': {after: 0s..3s}}", trials.Options{Runs: runs()})
	got := *r.Duration
	if want := (trials.Duration{Runs: runs(), Mean: got.Mean, Min: 2, P50: 4, P90: 6, P95: 6, P99: 6, Max: 6}); got != want || math.Abs(got.Mean-4) > 0.1 {
		t.Errorf("got %+v", got)
	}
}

func TestIntervalIsWilsons(t *testing.T) {
	r := report(`<A/>`, `leaves: {A: {fails: 1}}`, trials.Options{Runs: 10})
	const edge = 0.27753 // z² / (10 + z²)
	if s, f := r.Succeeded, r.Failed; s.Low != 0 || math.Abs(s.High-edge) > 1e-5 || f.High != 1 || math.Abs(f.Low-(1-edge)) > 1e-5 {
		t.Errorf("got %+v and %+v", s, f)
	}
	covered := 0
	for seed := range 400 {
		f := report(`<A/>`, fmt.Sprintf("seed: %d\nleaves: {A: {fails: 0.3}}", seed), trials.Options{Runs: 50}).Failed
		if f.Low <= 0.3 && 0.3 <= f.High {
			covered++
		}
	}
	if covered < 368 || covered > 394 {
		t.Errorf("%d of 400 intervals have the true rate, want about 95%%", covered)
	}
}

const (
	troubled = `<Sequence><Fallback><A/><Script code="x := missing"/></Fallback><Move/><C/></Sequence>`
	troubles = `
ticks: 6
leaves: {A: [{fails: 0.1}, SUCCESS], Move: [{after: 0s..1s}, RUNNING], C: {fails: 0.5}}
checks: {never: {succeeded: Move}, to: 2}`
)

func TestFaultsAndUnfinishedRunsAreCountedApart(t *testing.T) {
	r := report(troubled, troubles, trials.Options{Runs: runs()})
	near(t, "faulted", r.Faulted.Runs, .1)
	near(t, "unfinished", r.Unfinished.Runs, .9*.5)
	near(t, "failed", r.Failed.Runs, .9*.5*.5)
	near(t, "unmet", r.Unmet.Runs, .9*.1)
	if r.Duration.Runs != r.Failed.Runs+r.Succeeded.Runs || len(r.Faults) != 1 || len(r.Expectations) != 1 || r.Worst.Ending != trials.Faulted {
		t.Errorf("got\n%s", r.Text())
	}
}

func TestFiguresDependOnTheSeedAlone(t *testing.T) {
	figures := func(seed, workers int) string {
		r := report(troubled, fmt.Sprint("seed: ", seed, troubles), trials.Options{Runs: 500, Workers: workers})
		r.Seed = 0
		return string(must(json.Marshal(r)))
	}
	want := figures(1, 1)
	for _, workers := range []int{2, 7} {
		if diff := cmp.Diff(want, figures(1, workers)); diff != "" {
			t.Errorf("%d workers: %s", workers, diff)
		}
	}
	if figures(2, 1) == want {
		t.Error("another seed gave the same figures")
	}
}

func TestAnEditElsewhereLeavesAMocksDrawsAlone(t *testing.T) {
	o := trials.Options{Runs: 500}
	before := report(`<Sequence><A/></Sequence>`, `leaves: {A: {fails: 0.5}}`, o)
	after := report(`<Sequence><ForceSuccess><B/></ForceSuccess><A/></Sequence>`, `leaves: {B: {fails: 0.5}, A: {fails: 0.5, after: 0s..1s}}`, o)
	if before.Failed != after.Failed {
		t.Errorf("got %+v, and then %+v", before.Failed, after.Failed)
	}
}

func trace(p *project.Project, sc *scenario.Scenario) string {
	var text strings.Builder
	must(must(sim.New(p, sc, sim.Options{})).Run(func(t record.Tick) error { return t.Write(&text) }))
	return text.String()
}

func TestWorstRunReplaysWithNoChance(t *testing.T) {
	p, sc := load(`<Parallel success_count="3" failure_count="3">
		<RetryUntilSuccessful num_attempts="4"><Timeout msec="450"><Move at="{at}"/></Timeout></RetryUntilSuccessful>
		<ReactiveSequence><Safe/><Move at="{at}"/><Dock/></ReactiveSequence>
		<Twice><Lift height="{height}"/></Twice></Parallel>`, `
ticks: 30
leaves:
  Move: [{status: RUNNING, after: 0s..300ms, feedback: {at: 1}, if_halted: {at: 2}}, {after: 100ms..900ms, fails: 0.4, outputs: {at: 3}}]
  Safe: {fails: 0.1}
  "*": {after: 0s..400ms, fails: 0.2, script: "height := 1"}
decisions: {Twice: {do: [tick, tick]}}
at:
  12: {leaves: {Move: {after: 0s..1s}, Safe: SUCCESS}}
  20: {halt: true}`)
	for sc.Seed = range 100 {
		worst := must(trials.Run(p, sc, trials.Options{Runs: 3, Workers: 1})).Worst
		var text strings.Builder
		if err := worst.Scenario.Write(&text); err != nil {
			t.Fatal(err)
		}
		saved, seeded := must(scenario.Parse("worst.yaml", []byte(text.String()))), *sc
		seeded.Seed = worst.Seed
		if diff := cmp.Diff(trace(p, &seeded), trace(p, saved)); diff != "" || saved.HasChance() {
			t.Fatalf("%s\n%s", text.String(), diff)
		}
	}
}

func TestWorstIsTheLongestFailure(t *testing.T) {
	r := report(`<Sequence><A/><B/></Sequence>`, "leaves: {A: {after: 0s..500ms, fails: 0.2}, B: {after: 2s}}", trials.Options{Runs: 300})
	if r.Worst.Ending != trials.Failed || r.Worst.Duration != 0.5 {
		t.Errorf("got %+v", r.Worst)
	}
}

// BenchmarkRuns makes runs of about 85 ticks.
func BenchmarkRuns(b *testing.B) {
	p, sc := load(`<ReactiveSequence><Safe/><Sequence>
		<Timeout msec="8000"><Drive/></Timeout><RetryUntilSuccessful num_attempts="3"><Grasp/></RetryUntilSuccessful><Place/>
		</Sequence></ReactiveSequence>`, `leaves: {Drive: {after: 4s..9s}, Grasp: {after: 1s..2s, fails: 0.3}, Place: {after: 500ms, fails: 0.02}}`)
	b.ReportAllocs()
	b.ResetTimer()
	must(trials.Run(p, sc, trials.Options{Runs: b.N}))
}
