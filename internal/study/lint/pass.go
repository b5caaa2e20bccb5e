package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A node is one use of a definition, with what is known about it.
type node struct {
	*def.Node
	scope    int32
	children []*node
	kind     string    // its type if that is built in or Nav2's, else ""
	model    *def.Type // nil if nothing describes it

	can    results // all that it may return
	atOnce results // all that it may return on the tick that starts it afresh
	likely results // as can, but supposing that nothing skips unless the file says so
}

// A pass runs the rules on one expanded tree.
type pass struct {
	*unit
	outline *outline.Outline
	nodes   []node
	found   findings
	rule    *rule
	entries entries
	typed   map[outline.Entry]typedPort
}

func newPass(u *unit, o *outline.Outline, found findings) *pass {
	p := &pass{unit: u, outline: o, nodes: make([]node, len(o.Nodes)), found: found, typed: map[outline.Entry]typedPort{}}
	for i, at := range slices.Backward(o.Nodes) {
		n := &p.nodes[i]
		*n = node{Node: at.Node, scope: at.Scope, model: u.Models[at.Type]}
		if at.Impl == nil || stock.Types[at.Type] != nil {
			n.kind, n.model = at.Type, inside.TypeOf(at.Node)
		}
		for child := range o.Children(int32(i)) {
			n.children = append(n.children, &p.nodes[child])
		}
		n.analyse()
	}
	p.entries = p.surveyEntries()
	return p
}

func (p *pass) run() {
	for i := range p.nodes {
		p.found.checkComments(p.nodes[i].Node)
		for _, p.rule = range rules {
			p.rule.check(p, &p.nodes[i])
		}
	}
}

func (p *pass) report(n *node, pos source.Pos, severity Severity, format string, args ...any) {
	if !slices.Contains(silenced(n.Node), p.rule.name) {
		p.found.add(pos, severity, p.rule.name, fmt.Sprintf(format, args...))
	}
}

func (n *node) String() string { return strconv.Quote(n.DisplayName()) }

// has reports whether an attribute is filled in.
func (n *node) has(name string) bool { a := n.Attr(name); return a != nil && !a.IsBlank() }

// text returns a port's text, or its default.
func (n *node) text(port string) string {
	if n.has(port) {
		return strings.TrimSpace(n.Attr(port).Spelled())
	}
	if p := n.port(port); p != nil {
		return p.Default
	}
	return ""
}

// number returns a port's value if it is a whole literal.
func (n *node) number(port string) (int, bool) {
	v, err := strconv.Atoi(n.text(port))
	return v, err == nil
}

func (n *node) port(name string) *def.Port {
	if n.model == nil {
		return nil
	}
	return n.model.Port(name)
}

// category is "" if neither a model nor the element says.
func (n *node) category() def.Category {
	if n.model != nil {
		return n.model.Category
	}
	return n.Tag
}

func (n *node) isReactive() bool { return n.kind == "ReactiveSequence" || n.kind == "ReactiveFallback" }

func (n *node) isPlainSequence() bool {
	return n.kind == "Sequence" || n.kind == "AsyncSequence" || n.kind == "SequenceWithMemory"
}

// isTest reports whether n only asks: its leaves are all conditions.
func (n *node) isTest() bool {
	if len(n.children) == 0 {
		return n.category() == def.Condition
	}
	return !slices.ContainsFunc(n.children, func(c *node) bool { return !c.isTest() })
}

// firstRunner returns the first of nodes that may return RUNNING, or nil.
func firstRunner(nodes []*node) *node {
	if i := slices.IndexFunc(nodes, func(n *node) bool { return n.can.has(running) }); i >= 0 {
		return nodes[i]
	}
	return nil
}
