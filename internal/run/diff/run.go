package diff

import (
	"maps"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
)

// A Run is one in which two editions differ.
type Run struct {
	Difference *Difference
	Traces     [2]Trace

	// Scenarios replay it on each edition. They are one and the same, unless the run needs to tell apart nodes
	// that no key names in both trees.
	Scenarios [2]*scenario.Scenario
}

// newRun returns nil if the plays show no difference after all.
func newRun(both [2]*edition, plays []verify.Play) (r *Run, err error) {
	r = &Run{Scenarios: ownScenarios(both, plays)}
	if r.Difference, r.Traces, err = replay(both, r.Scenarios); r.Difference == nil {
		return nil, err
	}
	plays = plays[:r.Difference.Tick]
	accept := func(scenarios [2]*scenario.Scenario) bool {
		d, traces, _ := replay(both, scenarios)
		if d == nil || *d != *r.Difference {
			return false
		}
		r.Scenarios, r.Traces = scenarios, traces
		return true
	}
	plays = trim(plays, func(fewer []verify.Play) bool { return accept(ownScenarios(both, fewer)) })
	shared := sharedScenario(both, plays)
	accept([2]*scenario.Scenario{shared, shared})
	return r, nil
}

// ownRun plays a scenario that tells of one run, which no search would try. It returns nil if that shows no difference.
func ownRun(both [2]*edition, given *scenario.Scenario) *Run {
	if len(given.At) == 0 {
		return nil
	}
	r := new(Run)
	for i, e := range both {
		sc := *given
		sc.Main, sc.Trees, sc.Description, sc.Checks, sc.Expect, sc.Properties = e.Scenario.Main, nil, "", nil, nil, nil
		r.Scenarios[i] = &sc
	}
	if r.Difference, r.Traces, _ = replay(both, r.Scenarios); r.Difference == nil { // the search does without a scenario's at
		return nil
	}
	for _, sc := range r.Scenarios {
		sc.Ticks, sc.Limit = r.Difference.Tick, 0
	}
	if r.Scenarios[0].Main == r.Scenarios[1].Main {
		r.Scenarios[1] = r.Scenarios[0]
	}
	return r
}

// trim leaves out the writes that a difference does not need.
func trim(plays []verify.Play, stillDiffers func([]verify.Play) bool) []verify.Play {
	const mostTries = 300 // each plays the whole run
	tries := 0
	try := func(fewer []verify.Play) {
		if tries < mostTries && !reflect.DeepEqual(fewer, plays) {
			if tries++; stillDiffers(fewer) {
				plays = fewer
			}
		}
	}
	keys, ports := map[string]bool{}, map[string]bool{}
	try(withoutOutputs(plays, func(port string) bool { ports[port] = true; return true }))
	for _, port := range slices.Sorted(maps.Keys(ports)) {
		try(withoutOutputs(plays, func(other string) bool { return other == port }))
	}
	try(withoutSets(plays, func(_ int, e scenario.Entry) bool { keys[e.Key.Text] = true; return true }))
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		try(withoutSets(plays, func(_ int, e scenario.Entry) bool { return e.Key.Text == key }))
		var last any
		try(withoutSets(plays, func(_ int, e scenario.Entry) (repeats bool) {
			if e.Key.Text == key {
				repeats, last = reflect.DeepEqual(e.Value, last), e.Value
			}
			return repeats
		}))
	}
	for tick := len(plays) - 1; tick > 0 && tries < mostTries; tick-- {
		for _, set := range plays[tick].Set {
			try(withoutSets(plays, func(at int, e scenario.Entry) bool { return at == tick && e.Key == set.Key }))
		}
	}
	return plays
}

func without(entries []scenario.Entry, drop func(scenario.Entry) bool) []scenario.Entry {
	if entries = slices.DeleteFunc(slices.Clone(entries), drop); len(entries) > 0 {
		return entries
	}
	return nil
}

func withoutSets(plays []verify.Play, drop func(tick int, e scenario.Entry) bool) []verify.Play {
	plays = slices.Clone(plays)
	for i := range plays {
		plays[i].Set = without(plays[i].Set, func(e scenario.Entry) bool { return drop(i, e) })
	}
	return plays
}

func withoutOutputs(plays []verify.Play, dropPort func(string) bool) []verify.Play {
	drop := func(e scenario.Entry) bool { return dropPort(e.Key.Text) }
	plays = slices.Clone(plays)
	for i := range plays {
		for side, byNode := range plays[i].Results {
			plays[i].Results[side] = map[int32][]scenario.Result{}
			for node, results := range byNode {
				results = slices.Clone(results)
				for k := range results {
					r := &results[k]
					r.Outputs, r.Feedback, r.IfHalted = without(r.Outputs, drop), without(r.Feedback, drop), without(r.IfHalted, drop)
					r.Steps = slices.DeleteFunc(slices.Clone(r.Steps), func(s scenario.Step) bool { return slices.ContainsFunc(s.Outputs, drop) })
				}
				plays[i].Results[side][node] = results
			}
		}
	}
	return plays
}
