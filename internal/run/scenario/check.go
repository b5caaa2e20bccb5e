package scenario

import (
	"math"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Check is a claim about a whole run, or a range of its ticks.
type Check struct {
	Kind        CheckKind
	Events      []Event // one, but for CheckOrder
	Least, Most int     // for CheckCount
	From, To    *Moment // both belong to the range; nil leaves it open
	Pos         source.Pos
}

// Unbounded is the Most of a count that has none.
const Unbounded = math.MaxInt

// A CheckKind says what is claimed of a Check's events. It is also the field that holds them.
type CheckKind string

// The kinds of check.
const (
	CheckSometime CheckKind = "sometime"
	CheckNever    CheckKind = "never"
	CheckAlways   CheckKind = "always"
	CheckCount    CheckKind = "count"
	CheckOrder    CheckKind = "in_order"
)

// An Event is something that a node does, or that is so after a tick.
type Event struct {
	Kind   EventKind
	Node   Text        // but for HasStatus and HasEntries
	Status spec.Status // for HasStatus
	Values []Entry     // the inputs for Started, and the entries for HasEntries
	Pos    source.Pos
}

// An EventKind is the field that says what an Event is.
type EventKind string

// The kinds of event. The last three are so after a tick.
const (
	Started    EventKind = "started"
	Ticked     EventKind = "ticked"
	Succeeded  EventKind = "succeeded"
	Failed     EventKind = "failed"
	Halted     EventKind = "halted"
	IsRunning  EventKind = "running"
	HasStatus  EventKind = "status"
	HasEntries EventKind = "blackboard"
)

func (r *reader) checks(n *yaml.Node) (checks []Check) {
	for _, item := range yamldoc.Items(n) {
		checks = append(checks, r.check(item))
	}
	return checks
}

func (r *reader) check(n *yaml.Node) Check {
	c := Check{Most: Unbounded, Pos: r.Pos(n)}
	kinds, bounds := 0, map[string]bool{}
	bound := func(name string, n *yaml.Node) int {
		bounds[name] = true
		return r.Integer(n, 0, "a number of times, 0 or more")
	}
	known := yamldoc.Fields{
		"exactly":  func(n *yaml.Node) { c.Least = bound("exactly", n); c.Most = c.Least },
		"at_least": func(n *yaml.Node) { c.Least = bound("at_least", n) },
		"at_most":  func(n *yaml.Node) { c.Most = bound("at_most", n) },
		"from":     func(n *yaml.Node) { c.From = r.rangeEnd(n) },
		"to": func(n *yaml.Node) {
			if !strings.EqualFold(n.Value, "end") {
				c.To = r.rangeEnd(n)
			}
		},
		string(CheckOrder): func(n *yaml.Node) {
			c.Kind, c.Events, kinds = CheckOrder, nil, kinds+1
			for _, item := range yamldoc.Items(n) {
				c.Events = append(c.Events, r.event(item))
			}
			if len(c.Events) < 2 {
				r.Errorf(n, "in_order needs a list of two or more events, as in [{started: Plan}, {started: Move}]")
			}
		},
	}
	for _, kind := range []CheckKind{CheckSometime, CheckNever, CheckAlways, CheckCount} {
		known[string(kind)] = func(n *yaml.Node) { c.Kind, c.Events, kinds = kind, []Event{r.event(n)}, kinds+1 }
	}
	r.Fields(n, "{never: {failed: Dock}}", known)
	switch {
	case kinds != 1:
		r.Errorf(n, "each item of checks has one of sometime, never, always, count and in_order")
	case c.Kind != CheckCount && len(bounds) > 0:
		r.Errorf(n, "exactly, at_least and at_most go with count, as in {count: {started: Move}, at_most: 3}")
	case c.Kind == CheckCount && (len(bounds) == 0 || bounds["exactly"] && len(bounds) > 1):
		r.Errorf(n, "count needs exactly, or else one or both of at_least and at_most")
	case c.Least > c.Most:
		r.Errorf(n, "no count is at least %d and at most %d", c.Least, c.Most)
	case c.Kind == CheckCount && c.Least == 0 && c.Most == Unbounded:
		r.Errorf(n, "every count is at least 0, so this check cannot fail")
	}
	// A tick and a time can be compared only once the period is known.
	if from, to := c.From, c.To; from != nil && to != nil && (from.Tick > 0) == (to.Tick > 0) && (from.Tick > to.Tick || from.Time > to.Time) {
		r.Errors.Addf(to.Pos, "the range is empty: it goes from %v to %v", from, to)
	}
	return c
}

func (r *reader) rangeEnd(n *yaml.Node) *Moment {
	return new(r.moment(Text{Text: n.Value, Pos: r.Pos(n)}, "a tick number from 1, or a time with its unit such as 2.5s"))
}

func (r *reader) event(n *yaml.Node) Event {
	const example = "{started: Kick, with: {speed: 0.8}}"
	e, kinds, hasInputs := Event{Pos: r.Pos(n)}, 0, false
	if n.Kind != yaml.MappingNode {
		r.Want(n, "an event such as "+example)
		return e
	}
	values := func(n *yaml.Node) {
		if e.Values = r.entries(n); len(n.Content) == 0 && (n.Kind == yaml.MappingNode || yamldoc.IsNull(n)) {
			r.Errorf(n, "expected at least one value, as in {speed: 0.8}")
		}
	}
	known := yamldoc.Fields{
		"with":             func(n *yaml.Node) { values(n); hasInputs = true },
		string(HasEntries): func(n *yaml.Node) { values(n); e.Kind, kinds = HasEntries, kinds+1 },
		string(HasStatus):  func(n *yaml.Node) { e.Kind, e.Status, kinds = HasStatus, r.status(n), kinds+1 },
	}
	for _, kind := range []EventKind{Started, Ticked, Succeeded, Failed, Halted, IsRunning} {
		known[string(kind)] = func(n *yaml.Node) { e.Kind, e.Node, kinds = kind, r.Text(n, "one node's path, name or type"), kinds+1 }
	}
	switch r.Fields(n, example, known); {
	case kinds != 1:
		r.Errorf(n, "an event has one of started, ticked, succeeded, failed, halted, running, status and blackboard")
	case hasInputs && e.Kind != Started:
		r.Errorf(n, "with gives the inputs of a start, as in %s", example)
	}
	return e
}

func checksNode(checks []Check) *yaml.Node {
	all := list(checks, checkNode)
	all.Style = 0
	return optional(len(checks) > 0, all)
}

func checkNode(c Check) *yaml.Node {
	m, events := flow(), list(c.Events, eventNode)
	if c.Kind != CheckOrder {
		events = events.Content[0]
	}
	m.add(string(c.Kind), events)
	if c.Kind == CheckCount {
		m.add("exactly", optional(c.Least == c.Most, scalar(c.Least)))
		m.add("at_least", optional(c.Least != c.Most && c.Least > 0, scalar(c.Least)))
		m.add("at_most", optional(c.Least != c.Most && c.Most != Unbounded, scalar(c.Most)))
	}
	m.add("from", optional(c.From != nil, scalar(c.From)))
	m.add("to", optional(c.To != nil, scalar(c.To)))
	return m.Node
}

func eventNode(e Event) *yaml.Node {
	m := flow()
	switch e.Kind {
	case HasStatus:
		m.add(string(e.Kind), text(e.Status.String()))
	case HasEntries:
		m.add(string(e.Kind), entriesNode(e.Values))
	default:
		m.add(string(e.Kind), text(e.Node.Text))
		m.add("with", entriesNode(e.Values))
	}
	return m.Node
}
