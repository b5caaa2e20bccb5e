package scenario

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Write writes s as YAML that Parse reads back. Comments are not kept, and what is inherited is written out.
func (s *Scenario) Write(w io.Writer) error {
	data, err := yaml.Dump(s.node(), yaml.WithLineWidth(-1))
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (s *Scenario) node() *yaml.Node {
	root := block()
	if len(s.Cases) > 0 {
		cases := block()
		for _, c := range s.Cases {
			cases.add(c.Case, c.node())
		}
		root.add("cases", cases.Node)
		return root.Node
	}
	root.add("description", optional(s.Description != "", text(s.Description)))
	if len(s.Trees) == 1 {
		root.add("tree", text(s.Trees[0].Text))
	} else if len(s.Trees) > 1 {
		root.add("tree", list(s.Trees, func(t Text) *yaml.Node { return text(t.Text) }))
	}
	root.add("main", optional(s.Main.Text != "", text(s.Main.Text)))
	root.add("target", optional(s.Target != spec.NoTarget, text(s.Target.String())))
	root.add("period", optional(s.Period > 0, text(s.Period.String())))
	root.add("ticks", optional(s.Ticks > 0, scalar(s.Ticks)))
	root.add("limit", optional(s.Limit > 0 && s.Ticks == 0, text(s.Limit.String())))
	root.add("blackboard", entriesNode(s.Blackboard))

	enums := flow()
	for _, name := range slices.Sorted(maps.Keys(s.Enums)) {
		enums.add(name, scalar(s.Enums[name]))
	}
	root.add("enums", enums.unlessEmpty())

	standIns := flow()
	for _, standIn := range s.StandIns {
		standIns.add(standIn.Type.Text, text(standIn.As.Text))
	}
	root.add("stand_in", standIns.unlessEmpty())
	root.add("seed", optional(s.Seed != 0, scalar(s.Seed)))
	root.add("draws", leavesNode(block(), s.Draws, outcomeNode))
	root.add("leaves", leavesNode(block(), s.Leaves, resultNode))
	root.add("triggers", leavesNode(block(), s.Triggers, truthNode))
	root.add("decisions", leavesNode(block(), s.Decisions, decisionNode))
	root.add("at", changesNode(s.At))
	root.add("expect", expectationsNode(s.Expect))
	root.add("checks", checksNode(s.Checks))
	root.add("values", choicesNode(s.Values))
	root.add("assume", expressionsNode(s.Assume))
	root.add("properties", optional(len(s.Properties) > 0, list(s.Properties, propertyNode)))
	return root.Node
}

// mostOnALine bounds a list of timed results.
const mostOnALine = 3

func leavesNode(m mapping, leaves []Leaf, item func(Result) *yaml.Node) *yaml.Node {
	for _, leaf := range leaves {
		results := list(leaf.Results, item)
		if len(leaf.Results) == 1 {
			results = results.Content[0]
		} else if m.Style != yaml.FlowStyle && len(leaf.Results) > mostOnALine && slices.ContainsFunc(leaf.Results, func(r Result) bool { return r.After > 0 }) {
			results.Style = 0
		}
		m.add(leaf.Key.Text, results)
	}
	return m.unlessEmpty()
}

func truthNode(r Result) *yaml.Node { return scalar(r.Status == spec.Success) }

func changesNode(changes []Change) *yaml.Node {
	all := block()
	for _, c := range changes {
		m := flow()
		m.add("set", entriesNode(c.Set))
		m.add("send", entriesNode(c.Send))
		m.add("leaves", leavesNode(flow(), c.Leaves, resultNode))
		m.add("triggers", leavesNode(flow(), c.Triggers, truthNode))
		m.add("decisions", leavesNode(flow(), c.Decisions, decisionNode))
		m.add("halt", optional(c.Halt, scalar(true)))
		m.add("stop", optional(c.Stop, scalar(true)))
		all.Content = append(all.Content, scalar(c.When), m.Node)
	}
	return all.unlessEmpty()
}

func expectationsNode(expectations []Expectation) *yaml.Node {
	keys := func(keys []Text) *yaml.Node {
		return optional(len(keys) > 0, list(keys, func(key Text) *yaml.Node { return text(key.Text) }))
	}
	all := block()
	for _, e := range expectations {
		m := flow()
		m.add("status", optional(e.Status != spec.Idle, text(e.Status.String())))
		m.add("started", keys(e.Started))
		m.add("halted", keys(e.Halted))
		m.add("running", keys(e.Running))
		m.add("not_ticked", keys(e.NotTicked))
		m.add("blackboard", entriesNode(e.Blackboard))
		m.add("fault", optional(e.Fault, scalar(true)))
		all.Content = append(all.Content, scalar(e.When), m.Node)
	}
	return all.unlessEmpty()
}

func entriesNode(entries []Entry) *yaml.Node {
	m := flow()
	for _, e := range entries {
		m.add(e.Key.Text, valueNode(e.Value))
	}
	return m.unlessEmpty()
}

// Spell returns what an Entry can hold as YAML on one line, which may stand as a key or a value, also within brackets.
func Spell(v any) string {
	n := list([]any{v}, valueNode)
	quoteLines(n)
	data, _ := yaml.Dump(n, yaml.WithLineWidth(-1)) // such nodes always can be
	return strings.TrimSuffix(strings.TrimPrefix(string(data), "["), "]\n")
}

func quoteLines(n *yaml.Node) {
	if strings.ContainsFunc(n.Value, func(c rune) bool { return !unicode.IsPrint(c) }) {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		quoteLines(child)
	}
}

func valueNode(v any) *yaml.Node {
	switch v := v.(type) {
	case nil:
		return scalar("null")
	case string:
		return text(v)
	case float64:
		return scalar(spellReal(v))
	case []any:
		return list(v, valueNode)
	case map[string]any:
		m := flow()
		for _, key := range slices.Sorted(maps.Keys(v)) {
			m.add(key, valueNode(v[key]))
		}
		return m.Node
	}
	return scalar(v)
}

// spellReal keeps a whole real a real, since scripts can tell them apart.
func spellReal(x float64) string {
	switch digits := strconv.FormatFloat(x, 'g', -1, 64); {
	case math.IsNaN(x):
		return ".nan"
	case math.IsInf(x, 0):
		return digits[:1] + ".inf"
	case strings.ContainsAny(digits, ".e"):
		return digits
	default:
		return digits + ".0"
	}
}

type mapping struct{ *yaml.Node }

func block() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func flow() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}} }

// add leaves out a nil value.
func (m mapping) add(key string, value *yaml.Node) {
	if value != nil {
		m.Content = append(m.Content, text(key), value)
	}
}

func (m mapping) unlessEmpty() *yaml.Node { return optional(len(m.Content) > 0, m.Node) }

func optional(present bool, n *yaml.Node) *yaml.Node {
	if !present {
		return nil
	}
	return n
}

func list[T any](items []T, node func(T) *yaml.Node) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		n.Content = append(n.Content, node(item))
	}
	return n
}

// text is quoted wherever YAML would read it as something else.
func text(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }

func scalar(v any) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v)} }
