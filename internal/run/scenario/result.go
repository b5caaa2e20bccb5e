package scenario

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Result is what a mock does when it is called.
type Result struct {
	Status  spec.Status
	After   time.Duration // until this long after its start the mock is RUNNING, and the Result waits
	Outputs []Entry       // written, by port, if Status is SUCCESS or FAILURE
	Script  Text          // run after that

	Feedback []Entry // written, by port, if Status is neither
	IfHalted []Entry // written, by port, if a halt comes before the next call
	Steps    []Step  // what an unknown decorator does first

	Latest time.Duration // if not 0, the wait is drawn evenly from After to this
	Fails  float64       // the probability that a SUCCESS gives way to a FAILURE, which writes nothing

	Draw    spec.Draw // set if this is the Outcome of a built-in's draw, and nothing else
	Outcome int64
}

// Truth returns the Result that stands for a condition's or a trigger's value.
func Truth(isTrue bool) Result {
	if isTrue {
		return Result{Status: spec.Success}
	}
	return Result{Status: spec.Failure}
}

// HasChance reports whether r leaves its status or its time to a draw.
func (r Result) HasChance() bool { return r.Latest > 0 || r.Fails > 0 }

// HasChance reports whether any of the results does.
func HasChance(results []Result) bool { return slices.ContainsFunc(results, Result.HasChance) }

// HasChance reports whether any mock draws.
func (s *Scenario) HasChance() bool {
	some := func(leaves []Leaf) bool {
		return slices.ContainsFunc(leaves, func(leaf Leaf) bool { return HasChance(leaf.Results) })
	}
	return some(s.Leaves) || slices.ContainsFunc(s.At, func(c Change) bool { return some(c.Leaves) })
}

// results reads a status, or a mapping, which gives a Result for each status that it lists.
func (r *reader) results(n *yaml.Node) []Result {
	if n.Kind != yaml.MappingNode {
		return []Result{{Status: r.status(n)}}
	}
	var (
		common Result
		fails  *yaml.Node
	)
	statuses := []spec.Status{spec.Success}
	r.Fields(n, "", yamldoc.Fields{
		"status": func(n *yaml.Node) {
			statuses = nil
			for _, item := range r.atLeastOne(n) {
				statuses = append(statuses, r.status(item))
			}
		},
		"after":     func(n *yaml.Node) { common.After, common.Latest = r.wait(n) },
		"fails":     func(n *yaml.Node) { common.Fails, fails = r.probability(n), n },
		"outputs":   func(n *yaml.Node) { common.Outputs = r.entries(n) },
		"feedback":  func(n *yaml.Node) { common.Feedback = r.entries(n) },
		"if_halted": func(n *yaml.Node) { common.IfHalted = r.entries(n) },
		"script":    func(n *yaml.Node) { common.Script = r.script(n) },
	})
	if fails != nil && !slices.Contains(statuses, spec.Success) && !slices.Contains(statuses, spec.Idle) {
		r.Errorf(fails, "fails is how often a SUCCESS gives way to a FAILURE, but the status here is never SUCCESS; leave the status out")
	}
	results := make([]Result, len(statuses))
	for i, status := range statuses {
		results[i] = common
		if results[i].Status = status; status != spec.Success {
			results[i].Fails = 0
		}
	}
	return results
}

const rangeMark = ".."

// wait reads a time, for which latest is 0, or a range of times.
func (r *reader) wait(n *yaml.Node) (earliest, latest time.Duration) {
	from, to, isRange := strings.Cut(n.Value, rangeMark)
	if !isRange {
		return r.duration(n, 0, "a time with its unit, such as 2s, or a range such as 2s..5s"), 0
	}
	earliest, errFrom := parseDuration(from)
	latest, errTo := parseDuration(to)
	switch {
	case errFrom != nil || errTo != nil || earliest < 0 || strings.HasPrefix(to, "."): // 0s...5s would end at half a second
		r.Want(n, "a range with a unit at each end, such as 2s..5s")
	case latest < earliest:
		r.Errorf(n, "the range %v..%v is empty; write the shorter time first", earliest, latest)
	case latest > earliest:
		return earliest, latest
	}
	return earliest, 0
}

func (r *reader) probability(n *yaml.Node) float64 {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(n.Value), "%")
	p, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		p /= 100
	}
	if isProbability := p >= 0 && p <= 1; err != nil || !isProbability {
		r.Want(n, "a probability from 0 to 1, such as 0.1 or 10%")
		return 0
	}
	return p
}

func resultNode(r Result) *yaml.Node {
	status := text(r.Status.String())
	if r.After == 0 && !r.HasChance() && len(r.Outputs)+len(r.Feedback)+len(r.IfHalted) == 0 && r.Script.Text == "" {
		return status
	}
	wait := r.After.String()
	if r.Latest > 0 {
		wait += rangeMark + r.Latest.String()
	}
	m := flow()
	m.add("status", status)
	m.add("after", optional(r.After > 0 || r.Latest > 0, text(wait)))
	m.add("fails", optional(r.Fails > 0, scalar(r.Fails)))
	m.add("outputs", entriesNode(r.Outputs))
	m.add("feedback", entriesNode(r.Feedback))
	m.add("if_halted", entriesNode(r.IfHalted))
	m.add("script", optional(r.Script.Text != "", text(r.Script.Text)))
	return m.Node
}
