package scenario

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
)

// A Choice lists the values that an entry may take before each tick of a proof.
type Choice struct {
	Key    Text
	Values []any
}

// A PropertyKind says what is claimed of a Property's Test. It is also the field that holds the test.
type PropertyKind string

// The kinds of property.
const (
	Never     PropertyKind = "never"
	Always    PropertyKind = "always"
	Reachable PropertyKind = "reachable"
	When      PropertyKind = "when"

	AlwaysReachable PropertyKind = "always_reachable"
)

// A Property is a claim about all runs.
type Property struct {
	Name   string // "" if it has none
	Kind   PropertyKind
	Test   Text
	Then   Text     // for When: what must be true in the same tick, or
	Within Deadline // at most so much later
	Assume []Text   // beside the scenario's
}

// Claim gives what the property claims, without its name.
func (p Property) Claim() string {
	if p.Kind == When {
		return fmt.Sprintf("when %s then %s within %v", p.Test.Text, p.Then.Text, p.Within)
	}
	return strings.ReplaceAll(string(p.Kind), "_", " ") + " " + p.Test.Text
}

func (p Property) String() string {
	if p.Name == "" {
		return p.Claim()
	}
	return fmt.Sprintf("%q, %s", p.Name, p.Claim())
}

// A Deadline is a number of ticks, or else a time.
type Deadline struct {
	Ticks int
	Time  time.Duration
}

// ParseDeadline reads a number of ticks or a time with its unit, neither of which may be below 0.
func ParseDeadline(text string) (d Deadline, ok bool) {
	if ticks, err := strconv.Atoi(text); err == nil {
		return Deadline{Ticks: ticks}, ticks >= 0
	}
	limit, err := parseDuration(text)
	return Deadline{Time: limit}, err == nil && limit >= 0
}

// InTicks rounds a time down, so that no tick that it allows is late.
func (d Deadline) InTicks(period time.Duration) int64 { return int64(d.Ticks) + int64(d.Time/period) }

func (d Deadline) String() string {
	if d.Time > 0 {
		return d.Time.String()
	}
	return strconv.Itoa(d.Ticks)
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
	named := map[string]bool{}
	for _, item := range yamldoc.Items(n) {
		var p Property
		kinds, hasWithin := 0, false
		known := yamldoc.Fields{
			"then":   func(n *yaml.Node) { p.Then = r.expression(n) },
			"within": func(n *yaml.Node) { p.Within, hasWithin = r.deadline(n), true },
			"assume": func(n *yaml.Node) { p.Assume = r.expressions(n) },
			"name": func(n *yaml.Node) {
				if p.Name = r.Text(n, "a name for the property").Text; p.Name != "" && named[p.Name] {
					r.Errorf(n, "another property is named %q too", p.Name)
				}
				named[p.Name] = true
			},
		}
		for _, kind := range []PropertyKind{Never, Always, Reachable, AlwaysReachable, When} {
			known[string(kind)] = func(n *yaml.Node) { p.Kind, p.Test, kinds = kind, r.expression(n), kinds+1 }
		}
		r.Fields(item, "{never: running(Move) && !holds(IsSafe)}", known)
		if isWhen := p.Kind == When; kinds != 1 || isWhen != hasWithin || isWhen != (p.Then.Pos.File() != "" || p.Then.Text != "") {
			r.Errorf(item, "each item of properties has one of never, always, reachable and always_reachable, or all of when, then and within")
		}
		properties = append(properties, p)
	}
	return properties
}

func (r *reader) deadline(n *yaml.Node) Deadline {
	if d, ok := ParseDeadline(n.Value); ok && strings.ContainsAny(n.Value, "hms") {
		return d
	}
	return Deadline{Ticks: r.Integer(n, 0, "a number of ticks, 0 or more, or a time with its unit such as 2s")}
}

func (r *reader) expressions(n *yaml.Node) (all []Text) {
	if n.Kind == yaml.ScalarNode && n.Style&yaml.TaggedStyle != 0 {
		return []Text{r.expression(n)}
	}
	for _, item := range yamldoc.Items(n) {
		all = append(all, r.expression(item))
	}
	return all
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
	m.add("name", optional(p.Name != "", text(p.Name)))
	m.add(string(p.Kind), text(p.Test.Text))
	m.add("then", optional(p.Kind == When, text(p.Then.Text)))
	m.add("within", optional(p.Kind == When, scalar(p.Within)))
	m.add("assume", expressionsNode(p.Assume))
	return m.Node
}

func expressionsNode(all []Text) *yaml.Node {
	return optional(len(all) > 0, list(all, func(t Text) *yaml.Node { return text(t.Text) }))
}
