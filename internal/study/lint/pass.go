package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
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
	byShape map[keyShape][]outline.Entry // nil until it is needed

	lacksTree bool // a call cannot be followed, so any entry may be written
	isCalled  bool // by a tree that could not be expanded, so the program need not set its entries
}

func newPass(u *unit, o *outline.Outline, found findings) *pass {
	p := &pass{unit: u, outline: o, nodes: make([]node, len(o.Nodes)), found: found, typed: map[outline.Entry]typedPort{}}
	for i, at := range slices.Backward(o.Nodes) {
		n := &p.nodes[i]
		*n = node{Node: at.Node, rules: at.Use(), scope: at.Scope, index: int32(i), end: at.End}
		for child := range o.Children(int32(i)) {
			n.children = append(n.children, &p.nodes[child])
			p.nodes[child].parent = n
		}
		n.analyse()
		p.lacksTree = p.lacksTree || n.IsSubTree() && len(n.children) == 0
	}
	p.entries = p.surveyEntries()
	return p
}

func (p *pass) run() {
	applying := rules
	if p.lacksTree {
		applying = rules[:len(rules)-len(entryRules)]
	}
	for i := range p.nodes {
		p.found.checkComments(p.nodes[i].Node)
		for _, p.rule = range applying {
			if p.rule.check != nil {
				p.rule.check(p, &p.nodes[i])
			}
		}
		if p.needs != nil && !p.isCalled {
			p.noteNeeds(&p.nodes[i])
		}
	}
}

// isVersion3 reports whether n's file may be for BehaviorTree.CPP 3.
func (p *pass) isVersion3(n *node) bool { return p.audience.versions[n.Pos.File()]&spec.Version3 != 0 }

// mayBeForRobot reports whether BehaviorTree.CPP may be meant to load n's file.
func (p *pass) mayBeForRobot(n *node) bool {
	return mayBeForRobot(p.audience.purposes[n.Pos.File()]) && !p.isProgramKnown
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
