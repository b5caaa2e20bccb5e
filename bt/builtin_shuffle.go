package bt

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The Fallback and the Sequence in random order. They draw each child when they need it, and have no memory:
// a child that has had its turn keeps a status. So an edit to the children needs no care, and a proof has a state
// for each set of children and not for each order.

// RandomFallback is a [Fallback] that tries its children in random order.
// To favour some, give it a number for each, as in With("weights", "3;1") or With("weights", "{moods}").
func RandomFallback(children ...Node) Node { return build("RandomFallback", children) }

// RandomSequence is a [Sequence] that runs its children in random order. It takes weights as a [RandomFallback] does.
func RandomSequence(children ...Node) Node { return build("RandomSequence", children) }

var (
	randomFallbackType = builtin(shuffling("RandomFallback", spec.Fails), &shuffle{})
	randomSequenceType = builtin(shuffling("RandomSequence", spec.Succeeds), &shuffle{})
)

func shuffling(id string, goOn spec.Set) spec.Spec {
	return spec.Spec{
		ID: id, Origin: spec.Ticktree, Flow: spec.Shuffled, GoOn: goOn, Draws: spec.DrawsChild, SavesProgress: true,
		Words: spec.Words{Cure: "put it under a parent that is not reactive, since it draws anew at each start"},
		Doc: "It is a Fallback or a Sequence that draws each next child among those that it has not tried, " +
			"in proportion to their `weights`, such as `3;1;1`. A child of weight 0 is left out.",
		Portable: "let an action of your own draw a number, and choose by it with a Switch",
	}
}

type shuffle struct {
	Weights In[[]float64] `port:"weights" role:"weights" bt:"optional" doc:"a number for each child, such as 3;1;1; without it all are equally likely"`
}

func (s *shuffle) prepare(c *compiler, n *node) error {
	if weights, known := literalOf(s.Weights); known && len(weights) > 0 {
		return checkWeights(weights, len(c.outline.Nodes[n.id].Children))
	}
	return nil
}

func checkWeights(weights []float64, children int) error {
	if len(weights) != children {
		return fmt.Errorf("weights needs a number for each child, so %d, but has %s", children, plural.Count(len(weights), "number"))
	}
	total := 0.0
	for i, weight := range weights {
		if total += weight; !(weight >= 0) || math.IsInf(weight, 0) {
			return fmt.Errorf("the weight of child %d is %v, but must be a finite number, 0 or more", i+1, weight)
		}
	}
	if total == 0 {
		return errors.New("all weights are 0, so no child could be drawn")
	}
	if math.IsInf(total, 0) {
		return errors.New("the weights are too large to add up")
	}
	return nil
}

// weights returns nil if the tree gives none. It parses text into room, since the port would allocate.
func (s *shuffle) weights(e *engine, n *node, room []float64) []float64 {
	port := s.Weights.b
	if port.slot == nil {
		if weights, _ := s.Weights.Lookup(&e.Context); len(weights) > 0 {
			return weights
		}
		return nil
	}
	weights, parsed := appendNumbers(room, port.read(&e.Context))
	if !parsed {
		weights = s.Weights.Get(&e.Context)
	}
	if err := checkWeights(weights, len(n.kids)); err != nil {
		e.raise(fmt.Errorf("%v: %w", port, err))
	}
	return weights
}

func appendNumbers(to []float64, v value.Value) (_ []float64, ok bool) {
	if v.Kind() != value.Text {
		return nil, false
	}
	for item := range strings.SplitSeq(v.Text(), ";") {
		number, ok := value.ParseNumber(strings.TrimSpace(item))
		if !ok {
			return nil, false
		}
		to = append(to, number.Real())
	}
	return to, true
}

func (s *shuffle) tick(e *engine, n *node) Status {
	goOn := goOnOf(n)
	passedOver := statusOf(goOn != Success) // what a SKIPPED child keeps: no child that the node goes on from has it otherwise
	for at := slices.IndexFunc(n.kids, e.state.isRunning); ; at = -1 {
		if at < 0 {
			var room [32]float64
			if at = e.drawChild(n, s.weights(e, n, room[:0])); at < 0 {
				break
			}
		}
		switch result := e.tickChild(n, at); result {
		case goOn:
			e.state.setStatus(n.kids[at], goOn)
		case Skipped:
			e.state.setStatus(n.kids[at], passedOver)
		default:
			return result
		}
	}
	if slices.ContainsFunc(n.kids, func(child *node) bool { return e.state.status(child) == goOn }) {
		return goOn
	}
	return Skipped
}
