package scenario

import (
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Drawn returns the Result that stands for the outcome of a built-in's draw.
func Drawn(kind spec.Draw, outcome int64) Result { return Result{Draw: kind, Outcome: outcome} }

func (r *reader) draws(n *yaml.Node) (draws []Leaf) {
	for _, p := range r.Pairs(n, "{Chance: [true, false], RandomFallback: [2, 1], RandomWait: 1.5s}") {
		leaf := Leaf{Key: p.Key}
		if len(yamldoc.Items(p.Value)) == 0 {
			r.Want(p.Value, wantedOutcome)
		}
		for _, item := range yamldoc.Items(p.Value) {
			outcome := r.outcome(item)
			if len(leaf.Results) > 0 && outcome.Draw != leaf.Results[0].Draw && outcome.Draw != spec.NoDraw && leaf.Results[0].Draw != spec.NoDraw {
				r.Errorf(item, "%q is another kind of outcome than the first of its list", item.Value)
			}
			leaf.Results = append(leaf.Results, outcome)
		}
		draws = append(draws, leaf)
	}
	return draws
}

const wantedOutcome = "true, false, the number of a child from 1, or a time in whole milliseconds with its unit, such as 1.5s"

func (r *reader) outcome(n *yaml.Node) Result {
	text := strings.ToLower(strings.TrimSpace(n.Value))
	child, notNumber := strconv.ParseInt(text, 10, 32)
	wait, notTime := parseDuration(text)
	switch {
	case text == "true":
		return Drawn(spec.DrawsTruth, 1)
	case text == "false":
		return Drawn(spec.DrawsTruth, 0)
	case notNumber == nil && child >= 1:
		return Drawn(spec.DrawsChild, child-1)
	case notNumber != nil && notTime == nil && wait >= 0 && wait%time.Millisecond == 0 && wait.Milliseconds() <= math.MaxUint32:
		return Drawn(spec.DrawsTime, wait.Milliseconds())
	}
	r.Want(n, wantedOutcome)
	return Result{}
}

func outcomeNode(r Result) *yaml.Node { return scalar(r.Draw.Spell(r.Outcome)) }
