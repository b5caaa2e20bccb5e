package scenario

import (
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
)

// A Choice lists the values that an entry may take before each tick of a proof.
type Choice struct {
	Key    Text
	Values []any
}

// A PropertyKind says what is claimed of a Property's Test. It is also the field and the flag that holds the test.
type PropertyKind string

// The kinds of property.
const (
	Never     PropertyKind = "never"
	Always    PropertyKind = "always"
	Reachable PropertyKind = "reachable"
	When      PropertyKind = "when"
)

// A Property is a claim about all runs.
type Property struct {
	Kind   PropertyKind
	Test   Text
	Then   Text // for When: what must be true in the same tick, or
	Within int  // at most so many ticks later
}

func (p Property) String() string {
	if p.Kind == When {
		return fmt.Sprintf("when %s then %s within %d", p.Test.Text, p.Then.Text, p.Within)
	}
	return string(p.Kind) + " " + p.Test.Text
}

func (r *reader) choices(n *yaml.Node) (choices []Choice) {
	for _, p := range r.Pairs(n, "{battery: [10, 80]}") {
		choice := Choice{Key: p.Key}
		for _, item := range yamldoc.Items(p.Value) {
			choice.Values = append(choice.Values, r.Value(item))
		}
		if len(choice.Values) == 0 {
			r.Want(p.Value, "a list of values such as [10, 80]")
		}
		choices = append(choices, choice)
	}
	return choices
}

func (r *reader) properties(n *yaml.Node) (properties []Property) {
	for _, item := range yamldoc.Items(n) {
		var p Property
		kinds, hasWithin := 0, false
		known := yamldoc.Fields{
			"then":   func(n *yaml.Node) { p.Then = r.expression(n) },
			"within": func(n *yaml.Node) { p.Within, hasWithin = r.Integer(n, 0, "a number of ticks, 0 or more"), true },
		}
		for _, kind := range []PropertyKind{Never, Always, Reachable, When} {
			known[string(kind)] = func(n *yaml.Node) { p.Kind, p.Test, kinds = kind, r.expression(n), kinds+1 }
		}
		r.Fields(item, "{never: running(Move) && !holds(IsSafe)}", known)
		if isWhen := p.Kind == When; kinds != 1 || isWhen != hasWithin || isWhen != (p.Then.Pos.File() != "" || p.Then.Text != "") {
			r.Errorf(item, "each item of properties has one of never, always and reachable, or all of when, then and within")
		}
		properties = append(properties, p)
	}
	return properties
}

// expression refuses a bare !holds(X), which YAML would take for a tag and drop.
func (r *reader) expression(n *yaml.Node) Text {
	if n.Style&yaml.TaggedStyle != 0 {
		r.Errorf(n, "an expression that begins with ! needs quotes around it")
		return Text{Text: n.Tag, Pos: r.Pos(n)}
	}
	return r.Text(n, "an expression such as running(Move)")
}

func choicesNode(choices []Choice) *yaml.Node {
	m := flow()
	for _, c := range choices {
		m.add(c.Key.Text, list(c.Values, valueNode))
	}
	return m.unlessEmpty()
}

func propertyNode(p Property) *yaml.Node {
	m := flow()
	m.add(string(p.Kind), text(p.Test.Text))
	m.add("then", optional(p.Kind == When, text(p.Then.Text)))
	m.add("within", optional(p.Kind == When, scalar(p.Within)))
	return m.Node
}
