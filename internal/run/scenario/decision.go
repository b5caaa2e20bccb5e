package scenario

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Step is one thing that an unknown decorator does in a tick.
type Step struct {
	Verb    Verb
	Child   int     // its position, from 0
	Outputs []Entry // for Write, by port
	Pos     source.Pos
}

// A Verb says what a Step does.
type Verb string

// The verbs.
const (
	Tick  Verb = "tick"
	Halt  Verb = "halt"
	Write Verb = "outputs"
)

func (r *reader) decisions(n *yaml.Node) (decisions []Leaf) {
	for _, p := range r.Pairs(n, "{MyDecorator: [{do: tick, status: SUCCESS}, FAILURE]}") {
		leaf := Leaf{Key: p.Key}
		for _, item := range r.atLeastOne(p.Value) {
			leaf.Results = append(leaf.Results, r.decision(item))
		}
		decisions = append(decisions, leaf)
	}
	return decisions
}

func (r *reader) decision(n *yaml.Node) (d Result) {
	if n.Kind != yaml.MappingNode {
		return Result{Status: r.status(n)}
	}
	hasResult := false
	r.Fields(n, "", yamldoc.Fields{
		"status":    func(n *yaml.Node) { d.Status, hasResult = r.status(n), true },
		"if_halted": func(n *yaml.Node) { d.IfHalted = r.entries(n) },
		"do": func(n *yaml.Node) {
			for _, item := range yamldoc.Items(n) {
				step := r.step(item)
				d.Steps, hasResult = append(d.Steps, step), hasResult || step.Verb == Tick
			}
		},
	})
	if !hasResult {
		r.Errorf(n, "a decision that does not tick the child needs a status, such as {do: halt, status: FAILURE}")
	}
	return d
}

func (r *reader) step(n *yaml.Node) Step {
	step := Step{Verb: Write, Pos: r.Pos(n)}
	if n.Kind == yaml.MappingNode {
		r.Fields(n, "", yamldoc.Fields{string(Write): func(n *yaml.Node) { step.Outputs = r.entries(n) }})
		return step
	}
	verb, number, numbered := strings.Cut(n.Value, " ")
	child, err := strconv.Atoi(number)
	if step.Verb = Verb(verb); step.Verb != Tick && step.Verb != Halt || numbered && (err != nil || child < 1) {
		r.Want(n, "tick, halt or {outputs: {port: value}}")
		step.Verb = Tick // so that no status is asked for as well
	}
	step.Child = max(child, 1) - 1
	return step
}

func decisionNode(d Result) *yaml.Node {
	if len(d.Steps)+len(d.IfHalted) == 0 {
		return text(d.Status.String())
	}
	m, steps := flow(), list(d.Steps, stepNode)
	if len(d.Steps) == 1 {
		steps = steps.Content[0]
	}
	m.add("do", optional(len(d.Steps) > 0, steps))
	m.add("status", optional(d.Status != spec.Idle, text(d.Status.String())))
	m.add("if_halted", entriesNode(d.IfHalted))
	return m.Node
}

func stepNode(s Step) *yaml.Node {
	switch {
	case s.Verb == Write:
		m := flow()
		m.add(string(Write), entriesNode(s.Outputs))
		return m.Node
	case s.Child > 0:
		return text(string(s.Verb) + " " + strconv.Itoa(s.Child+1))
	}
	return text(string(s.Verb))
}
