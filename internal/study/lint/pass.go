package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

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
		*n = node{Node: at.Node, rules: at.Use(), scope: at.Scope}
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
		if p.needs != nil {
			p.noteNeeds(&p.nodes[i])
			continue
		}
		p.found.checkComments(p.nodes[i].Node)
		for _, p.rule = range rules {
			if p.rule.check != nil {
				p.rule.check(p, &p.nodes[i])
			}
		}
	}
}

func (p *pass) report(n *node, pos source.Pos, severity Severity, format string, args ...any) {
	p.add(n, severity, source.Errorf(pos, format, args...))
}

// add is report for a finding that has related places or a fix.
func (p *pass) add(n *node, severity Severity, finding *source.Error) {
	if !slices.Contains(silenced(n.Node), p.rule.name) {
		p.found.addError(finding, severity, p.rule.name)
	}
}
