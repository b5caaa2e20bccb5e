package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type reader struct {
	*yamldoc.Reader
	chain   []string // the files that are being read, each extending the next; the last is this one
	unsaved Unsaved
}

const topExample = "{leaves: {Move: RUNNING}}"

func (r *reader) scenario(n *yaml.Node, s *Scenario) {
	r.inherit(n, s)
	var cases *yaml.Node
	fields := r.fields(s)
	fields["extends"] = func(*yaml.Node) {} // it has been read
	fields["cases"] = func(n *yaml.Node) { cases = n }
	if r.Fields(n, topExample, fields); cases != nil {
		s.Cases = r.cases(cases, s)
	}
}

// fields are those of a file's top level and of a case. They are read over what s has inherited.
func (r *reader) fields(s *Scenario) yamldoc.Fields {
	hasLength := false
	length := func(n *yaml.Node) { // either field replaces both that are inherited
		if hasLength {
			r.Errorf(n, "give either ticks, for a run of exactly that length, or limit, for one that ends when the root does")
		}
		s.Ticks, s.Limit, hasLength = 0, 0, true
	}
	return yamldoc.Fields{
		"description": func(n *yaml.Node) { s.Description = strings.TrimSpace(r.Text(n, "a text").Text) },
		"tree":        func(n *yaml.Node) { s.Trees = r.trees(n) },
		"main":        func(n *yaml.Node) { s.Main = r.Text(n, "the ID of a tree") },
		"target":      func(n *yaml.Node) { s.Target = r.Target(n) },
		"period":      func(n *yaml.Node) { s.Period = r.duration(n, 1, "a time above 0 with its unit, such as 100ms") },
		"ticks":       func(n *yaml.Node) { length(n); s.Ticks = r.Integer(n, 1, "a number of ticks, 1 or more") },
		"limit":       func(n *yaml.Node) { length(n); s.Limit = r.duration(n, 1, "a time above 0 with its unit, such as 2m") },
		"checks":      func(n *yaml.Node) { s.Checks = slices.Concat(s.Checks, r.checks(n)) },
		"blackboard":  func(n *yaml.Node) { s.Blackboard = mergeEntries(s.Blackboard, r.entries(n)) },
		"enums":       func(n *yaml.Node) { s.Enums = r.enums(n, s.Enums) },
		"seed":        func(n *yaml.Node) { s.Seed = r.Integer(n, 0, "a whole number, 0 or more") },
		"draws":       func(n *yaml.Node) { s.Draws = mergeLeaves(s.Draws, r.draws(n)) },
		"stand_in":    func(n *yaml.Node) { s.StandIns = mergeStandIns(s.StandIns, r.standIns(n)) },
		"leaves":      func(n *yaml.Node) { s.Leaves = mergeLeaves(s.Leaves, r.leaves(n)) },
		"triggers":    func(n *yaml.Node) { s.Triggers = mergeLeaves(s.Triggers, r.triggers(n)) },
		"decisions":   func(n *yaml.Node) { s.Decisions = mergeLeaves(s.Decisions, r.decisions(n)) },
		"at":          func(n *yaml.Node) { s.At = r.changes(n, s.At) },
		"values":      func(n *yaml.Node) { s.Values = mergeChoices(s.Values, r.choices(n)) },
		"assume":      func(n *yaml.Node) { s.Assume = slices.Concat(s.Assume, r.expressions(n)) },
		"properties":  func(n *yaml.Node) { s.Properties = slices.Concat(s.Properties, r.properties(n)) },
		"expect":      func(n *yaml.Node) { s.Expect = r.expectations(n, s.Expect) },
	}
}

func (r *reader) enums(n *yaml.Node, inherited map[string]int) map[string]int {
	enums := map[string]int{}
	maps.Copy(enums, inherited)
	maps.Copy(enums, r.Enums(n))
	return enums
}

func (r *reader) trees(n *yaml.Node) (trees []Text) {
	const wanted = "the path of a tree file"
	if len(yamldoc.Items(n)) == 0 {
		r.Want(n, wanted)
	}
	for _, item := range yamldoc.Items(n) {
		trees = append(trees, r.Text(item, wanted))
	}
	return trees
}

func (r *reader) entries(n *yaml.Node) (entries []Entry) {
	for _, p := range r.Pairs(n, "{battery: 80}") {
		entries = append(entries, Entry{p.Key, r.Value(p.Value)})
	}
	return entries
}

func (r *reader) standIns(n *yaml.Node) (standIns []StandIn) {
	for _, p := range r.Pairs(n, "{MyControl: Sequence}") {
		standIns = append(standIns, StandIn{p.Key, r.Text(p.Value, "a node type such as Sequence")})
	}
	return standIns
}

func (r *reader) leaves(n *yaml.Node) (leaves []Leaf) {
	for _, p := range r.Pairs(n, "{Move: RUNNING}") {
		leaf := Leaf{Key: p.Key}
		for _, item := range r.atLeastOne(p.Value) {
			leaf.Results = append(leaf.Results, r.results(item)...)
		}
		leaves = append(leaves, leaf)
	}
	return leaves
}

func (r *reader) triggers(n *yaml.Node) (triggers []Leaf) {
	for _, p := range r.Pairs(n, "{DistanceController: [false, true]}") {
		trigger := Leaf{Key: p.Key}
		if len(yamldoc.Items(p.Value)) == 0 {
			r.Errorf(p.Value, "expected at least one value, such as true")
		}
		for _, item := range yamldoc.Items(p.Value) {
			trigger.Results = append(trigger.Results, Truth(r.Boolean(item)))
		}
		triggers = append(triggers, trigger)
	}
	return triggers
}

func (r *reader) atLeastOne(n *yaml.Node) []*yaml.Node {
	all := yamldoc.Items(n)
	if len(all) == 0 {
		r.Errorf(n, "expected at least one status, such as SUCCESS")
	}
	return all
}

func (r *reader) status(n *yaml.Node) spec.Status {
	const wanted = "SUCCESS, FAILURE, RUNNING or SKIPPED"
	var status spec.Status
	if status.UnmarshalText([]byte(strings.TrimSpace(n.Value))) == nil && status != spec.Idle {
		return status
	}
	switch hint := source.Suggest(n.Value, slices.Values([]string{"SUCCESS", "FAILURE", "RUNNING", "SKIPPED"})); {
	case hint != "":
		r.Errorf(n, "%q is not a status%s", n.Value, hint)
	case strings.Contains(n.Value, ","):
		r.Want(n, wanted+", or several in [brackets]")
	default:
		r.Want(n, wanted)
	}
	return spec.Idle
}

func (r *reader) script(n *yaml.Node) Text {
	code := r.Text(n, "a script")
	if _, err := script.Parse(code.Text); err != nil {
		r.Errorf(n, "script: %w", err)
	}
	return code
}

func (r *reader) changes(n *yaml.Node, inherited []Change) []Change {
	changes := newMomentList(inherited, func(c Change) Moment { return c.When })
	for _, p := range r.Pairs(n, "{3: {halt: true}}") {
		when := r.moment(p.Key, "a tick number from 1, or a time with its unit such as 2.5s")
		c := changes.at(when)
		c.When = when
		r.Fields(p.Value, "{set: {battery: 10}}", yamldoc.Fields{
			"set":       func(n *yaml.Node) { c.Set = mergeEntries(c.Set, r.entries(n)) },
			"send":      func(n *yaml.Node) { c.Send = mergeEntries(c.Send, r.entries(n)) },
			"leaves":    func(n *yaml.Node) { c.Leaves = mergeLeaves(c.Leaves, r.leaves(n)) },
			"triggers":  func(n *yaml.Node) { c.Triggers = mergeLeaves(c.Triggers, r.triggers(n)) },
			"decisions": func(n *yaml.Node) { c.Decisions = mergeLeaves(c.Decisions, r.decisions(n)) },
			"stop":      func(n *yaml.Node) { c.Stop = r.Boolean(n) },
			"halt":      func(n *yaml.Node) { c.Halt = r.Boolean(n) },
		})
	}
	return changes.items
}

func (r *reader) expectations(n *yaml.Node, inherited []Expectation) []Expectation {
	expectations := newMomentList(inherited, func(e Expectation) Moment { return e.When })
	for _, p := range r.Pairs(n, "{end: {status: SUCCESS}}") {
		when := Moment{End: true, Pos: p.Key.Pos}
		if !strings.EqualFold(p.Key.Text, "end") {
			when = r.moment(p.Key, "a tick number from 1, a time with its unit such as 2.5s, or end")
		}
		e := expectations.at(when)
		e.When = when
		r.Fields(p.Value, "{status: SUCCESS}", yamldoc.Fields{
			"status":     func(n *yaml.Node) { e.Status, e.StatusPos = r.status(n), r.Pos(n) },
			"started":    func(n *yaml.Node) { e.Started = r.nodeKeys(n) },
			"halted":     func(n *yaml.Node) { e.Halted = r.nodeKeys(n) },
			"running":    func(n *yaml.Node) { e.Running = r.nodeKeys(n) },
			"not_ticked": func(n *yaml.Node) { e.NotTicked = r.nodeKeys(n) },
			"blackboard": func(n *yaml.Node) { e.Blackboard = mergeEntries(e.Blackboard, r.entries(n)) },
			"fault": func(n *yaml.Node) {
				if e.Fault = r.Boolean(n); e.Fault && when.End {
					r.Errorf(n, "a fault is expected under its tick or its time, and not under end")
				}
			},
		})
	}
	return expectations.items
}

func (r *reader) nodeKeys(n *yaml.Node) (keys []Text) {
	for _, item := range yamldoc.Items(n) {
		keys = append(keys, r.Text(item, "a node's path, name or type"))
	}
	return keys
}

func (r *reader) moment(key Text, wanted string) Moment {
	tick, err := strconv.Atoi(strings.TrimSpace(key.Text))
	if err == nil && tick > 0 {
		return Moment{Tick: tick, Pos: key.Pos}
	}
	isNumber := err == nil
	d, err := parseDuration(key.Text)
	if isNumber || err != nil || d < 0 {
		r.Errors.Addf(key.Pos, "expected %s, found %.60q", wanted, key.Text)
	}
	return Moment{Time: d, Pos: key.Pos}
}

func (r *reader) duration(n *yaml.Node, least time.Duration, wanted string) time.Duration {
	d, err := parseDuration(n.Value)
	if err != nil || d < least {
		r.Want(n, wanted)
	}
	return d
}

func parseDuration(text string) (time.Duration, error) {
	return time.ParseDuration(strings.ReplaceAll(text, " ", ""))
}
