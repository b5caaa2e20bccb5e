package bt

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Utility is a [ReactiveFallback] that tries its children in the order of their scores, which it works out on every tick.
// Each child is a [Score], or else scores 0. The running child keeps its place until another scores more than
// margin above it. Of other children that tie, the earlier comes first.
func Utility(margin float64, children ...Node) Node {
	return build("Utility", children).With("margin", margin)
}

// Score gives a child of a [Utility] its score, by an expression of the script language such as "hunger * 2".
func Score(expression string, child Node) Node {
	return build("Score", []Node{child}, "value", expression)
}

// mostOptions lets a tick keep the scores on its stack.
const mostOptions = 64

var utilityType = builtin(spec.Spec{
	ID: "Utility", Origin: spec.Ticktree, Flow: spec.Ranked, GoOn: spec.Fails, Children: spec.Range{Least: 1, Most: mostOptions},
	Words: spec.Words{Cuts: "keeps finding that another child scores more", Cure: "raise the margin of this Utility"},
	Doc: "It is a ReactiveFallback that tries its children in the order of their scores, the highest first. " +
		"The running child keeps its place until another scores more than `margin` above it. A child that is no Score scores 0.",
	Portable: "work out the best choice in a Script and follow it with a Switch, or write a control of your own",
}, &utility{})

type utility struct {
	Margin In[float64] `port:"margin" role:"margin" default:"0" doc:"by how much a child must outscore the running one"`

	scorers []int32 `bt:"shared"` // by child; see [outline.Outline.Scorer]
}

func checkMargin(margin float64) error {
	if margin >= 0 {
		return nil
	}
	return fmt.Errorf("the margin is %v, but must be 0 or more", margin)
}

func (u *utility) prepare(c *compiler, n *node) error {
	for child := range c.outline.Children(n.id) {
		u.scorers = append(u.scorers, c.outline.Scorer(child))
	}
	margin, _ := literalOf(u.Margin)
	return checkMargin(margin)
}

func (u *utility) tick(e *engine, n *node) Status {
	var r ranking
	for position := range n.kids {
		r.scores[position] = u.scriptedScore(e, position)
	}
	u.rank(e, n, &r)
	return r.try(e, n, func(position int) Status { return e.tickChild(n, position) })
}

func (u *utility) scriptedScore(e *engine, position int) float64 {
	id, caller := u.scorers[position], e.node
	if id < 0 {
		return 0
	}
	e.node, e.inScript = id, true // a fault is the Score's, which has not started
	x := e.program.nodes[id].bound.(*score).formula(&e.board.Board)
	if math.IsNaN(x) {
		e.raise(fmt.Errorf("its score, %s, is NaN", e.program.outline.Nodes[id].Use().Text(spec.Score)))
	}
	e.node, e.inScript = caller, false
	return x
}

// A ranking is the order of one tick.
type ranking struct {
	scores  [mostOptions]float64
	untried uint64 // a bit for each child
	running int    // the child that was, or -1
}

// rank completes a ranking that has the plain scores.
func (u *utility) rank(e *engine, n *node, r *ranking) {
	margin := u.Margin.Get(&e.Context)
	if err := checkMargin(margin); err != nil {
		e.raise(err)
	}
	r.untried, r.running = 1<<len(n.kids)-1, -1
	for position, child := range n.kids {
		if e.state.isRunning(child) {
			if r.running = position; !math.IsInf(r.scores[position], -1) { // an endless margin would make that NaN
				r.scores[position] += margin
			}
		}
	}
}

func (r *ranking) takeBest() int {
	best := bits.TrailingZeros64(r.untried)
	for left := r.untried; left != 0; left &= left - 1 {
		if i := bits.TrailingZeros64(left); r.scores[i] > r.scores[best] || r.scores[i] == r.scores[best] && i == r.running {
			best = i
		}
	}
	r.untried &^= 1 << best
	return best
}

// try ticks the children until one neither fails nor is skipped. Only then has the one that was running lost.
func (r *ranking) try(e *engine, n *node, tick func(position int) Status) Status {
	result := Skipped
	for r.untried != 0 {
		position := r.takeBest()
		switch s := tick(position); s {
		case Failure:
			result = Failure
		case Running, Success:
			if r.running >= 0 && r.running != position {
				e.reset(n.kids[r.running])
			}
			return s
		}
	}
	return result
}

var scoreType = builtin(spec.Spec{
	ID: "Score", Origin: spec.Ticktree, Flow: spec.Wrap,
	Doc:      "It gives its child a score for the Utility above it, and returns what the child does. `value` is one expression, which writes nothing.",
	Portable: "work out the score in a Script",
}, &score{})

type score struct {
	Value In[string] `port:"value" role:"score" doc:"the expression that gives the score"`

	formula script.Formula
}

func (s *score) prepare(c *compiler, n *node) error {
	d := c.outline.Nodes[n.id]
	// A subtree that has a score may be called from anywhere, and a program's control may be a UtilityFunc.
	if d.Parent >= 0 {
		if p := c.outline.Nodes[d.Parent]; p.Impl.HasCode() && !p.IsSubTree() && !p.StandIn && p.Impl.Flow != spec.Ranked && p.Impl.Flow != spec.Unknown {
			return fmt.Errorf("its parent is %s, so no Utility would see the score; make it the Utility's own child", p.Type)
		}
	}
	if !s.Value.b.isLiteral() {
		return fmt.Errorf("its value is an expression, so write %s without the braces", s.Value.b.slot.Key)
	}
	if s.Value.b.program == nil {
		return nil // the mistake in the script has been reported
	}
	a := d.Attr(s.Value.b.name)
	var err error
	s.formula, err = c.scripts[a.Spelled()].CompileFormula(script.Names{
		Enums: c.enums, Slot: func(key string) *value.Slot { return c.slot(d.Scope, key) },
	})
	if wrong, ok := errors.AsType[*script.Error](err); ok {
		c.errors.Addf(a.PosAt(wrong.Offset), "%s: %w", a.Name, err)
	}
	return nil
}

func (*score) tick(e *engine, n *node) Status { return e.tickChild(n, 0) }
