package trials

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Report sums up the runs. Its lists have the commonest first, and its times are in seconds.
type Report struct {
	Runs int `json:"runs"`
	Seed int `json:"seed"`

	// Each run has one of these endings.
	Succeeded  Share `json:"succeeded"`
	Failed     Share `json:"failed"`
	Skipped    Share `json:"skipped"`
	Unfinished Share `json:"unfinished"`
	Faulted    Share `json:"faulted"`

	Unmet        Share     `json:"unmet"`    // runs in which some expectation did not hold
	Duration     *Duration `json:"duration"` // nil if the root never gave a result
	Causes       []Cause   `json:"causes"`
	Faults       []Problem `json:"faults"`
	Expectations []Problem `json:"expectations"`
	Worst        Worst     `json:"worst"`

	Notices []*source.Error `json:"-"` // about the scenario, and about the worst run
}

// A Share is some of all the runs, with the 95% confidence interval of its rate.
type Share struct {
	Runs int     `json:"runs"`
	Rate float64 `json:"rate"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// shareOf gives Wilson's interval, which holds up at rates near 0 and 1.
func shareOf(some, all int) Share {
	const z = 1.959963984540054
	k, n := float64(some), float64(all)
	middle, reach := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return Share{some, tidy(k / n), max(tidy(middle-reach), 0), tidy(middle + reach)}
}

// tidy drops the digits in which two processors may differ.
func tidy(x float64) float64 { return math.Round(x*1e12) / 1e12 }

// A Duration describes the time from the first tick to the root's result, in the runs that have one.
type Duration struct {
	Runs int     `json:"runs"`
	Mean float64 `json:"mean"`
	Min  float64 `json:"min"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// A Cause is a node to which failures of the root go back.
type Cause struct {
	Runs int    `json:"runs"`
	UID  int    `json:"uid"`
	Path string `json:"path"`
	File string `json:"file"`
	Line int    `json:"line"`
	Did  string `json:"did"`
}

// A Problem is a fault of one node, or one expectation that did not hold.
type Problem struct {
	Runs    int    `json:"runs"`
	Message string `json:"message"` // of the earliest of them
}

// Worst is the longest of the runs that went worst, and the earliest of equals.
type Worst struct {
	Run      int     `json:"run"`
	Seed     int     `json:"seed"` // with which a single run repeats it
	Ending   Ending  `json:"ending"`
	Unmet    bool    `json:"unmet"`
	Duration float64 `json:"duration"`

	Scenario *scenario.Scenario `json:"-"` // repeats it with no chance; it names no tree
}

func (t *tally) report(seed int, s *sim.Simulation) *Report {
	share := func(e Ending) Share { return shareOf(t.endings[e], t.runs) }
	r := &Report{
		Runs: t.runs, Seed: seed, Succeeded: share(Succeeded), Failed: share(Failed), Skipped: share(Skipped),
		Unfinished: share(Unfinished), Faulted: share(Faulted), Unmet: shareOf(t.unmet, t.runs),
		Duration: durationOf(t.lengths, s.Period()), Causes: []Cause{}, Faults: t.faults.problems(), Expectations: t.misses.problems(),
		Worst: Worst{
			Run: t.worst.number, Seed: t.worst.seed, Ending: t.worst.ending, Unmet: len(t.worst.unmet) > 0,
			Duration: timeOf(t.worst.ticks, s.Period()),
		},
	}
	for o, runs := range t.causes {
		n := s.Header().Nodes[o.uid-1]
		r.Causes = append(r.Causes, Cause{runs, o.uid, n.Path.String(), n.File, n.Line, o.did()})
	}
	slices.SortFunc(r.Causes, func(a, b Cause) int { return cmp.Or(b.Runs-a.Runs, a.UID-b.UID, cmp.Compare(a.Did, b.Did)) })
	return r
}

func (o origin) did() string {
	did := map[spec.Status]string{spec.Success: "succeeded", spec.Failure: "failed", spec.Running: "was running", spec.Skipped: "was skipped"}[o.status]
	switch {
	case o.guard != "":
		return did + " by its " + o.guard
	case o.cutShort:
		return "halted its child and " + did
	}
	return did
}

func (all kinds[K]) problems() []Problem {
	problems := []Problem{}
	for _, k := range all {
		problems = append(problems, Problem{k.runs, k.err.Error()})
	}
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Message, b.Message)) })
	return problems
}

func timeOf(tick int, period time.Duration) float64 {
	return float64(time.Duration(tick-1)*period) / float64(time.Second)
}

// durationOf takes each percentile by rank: it is the shortest time within which so many of the runs ended.
func durationOf(lengths map[int]int, period time.Duration) *Duration {
	if len(lengths) == 0 {
		return nil
	}
	d, ascending, waits := new(Duration), slices.Sorted(maps.Keys(lengths)), 0
	for ticks, runs := range lengths {
		d.Runs, waits = d.Runs+runs, waits+(ticks-1)*runs
	}
	percentile := func(percent int) float64 {
		i := 0
		for within := lengths[ascending[0]]; 100*within < percent*d.Runs; within += lengths[ascending[i]] {
			i++
		}
		return timeOf(ascending[i], period)
	}
	d.Mean = tidy(float64(waits) / float64(d.Runs) * period.Seconds())
	d.Min, d.P50, d.P90, d.P95, d.P99, d.Max = percentile(0), percentile(50), percentile(90), percentile(95), percentile(99), percentile(100)
	return d
}
