package nav2log

import (
	"strconv"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Tree is one that may have run.
type Tree struct {
	File   string
	Header record.Header
}

// A tree is a Tree with its nodes linked.
type tree struct {
	Tree
	number  int // among the trees
	nodes   []node
	named   [][]*node // by label, the nodes that it may mean
	maySkip bool      // some node can be passed over without a change of status
}

type node struct {
	*record.Node
	index    int // in its tree
	end      int // the index past its descendants
	depth    int // equal to its index if it is among the first to be ticked
	parent   *node
	previous *node // sibling
	children []*node
	rules    *spec.Spec
	isPrompt bool // it is RUNNING only while a child is
}

func newTree(given Tree, labels []label) *tree {
	t := &tree{Tree: given, nodes: make([]node, len(given.Header.Nodes)), named: make([][]*node, len(labels))}
	byName := map[string][]*node{}
	for i, link := range given.Header.Shape() {
		n, described := &t.nodes[i], &given.Header.Nodes[i]
		*n = node{Node: described, index: i, end: link.End, depth: link.Depth, rules: described.Rules()}
		if link.Parent >= 0 {
			n.parent = &t.nodes[link.Parent]
			if siblings := n.parent.children; len(siblings) > 0 {
				n.previous = siblings[len(siblings)-1]
			}
			n.parent.children = append(n.parent.children, n)
		}
		n.isPrompt = link.End > i+1 && !n.Use().RunsByItself()
		t.maySkip = t.maySkip || n.Attrs[def.SkipIf]+n.Attrs[def.While] != "" || n.Use().AloneResults().Has(spec.Skips)
		for _, name := range namesOf(n) {
			byName[name] = append(byName[name], n)
		}
	}
	for i, l := range labels {
		named := byName[l.name]
		if named == nil {
			named = byName[upgrade.Rename(l.name, nil)] // a node without a name goes by its type, as the file spells it
		}
		for _, n := range named {
			if l.uid == 0 || l.uid == n.UID {
				t.named[i] = append(t.named[i], n)
			}
		}
	}
	return t
}

// namesOf lists what the releases of BehaviorTree.CPP call a node.
func namesOf(n *node) []string {
	names := []string{n.Name}
	if n.Subtree != "" && n.Subtree != n.Name {
		names = append(names, n.Subtree)
	} else if n.Subtree != "" {
		names = append(names, n.Name+"::"+strconv.Itoa(n.UID))
	}
	return names
}

func (t *tree) root() *node { return &t.nodes[0] }

// holds reports whether another node, which may be nil, is n or lies below it.
func (n *node) holds(other *node) bool {
	return other != nil && other.index >= n.index && other.index < n.end
}

// branchTo returns the child of n that holds a descendant.
func (n *node) branchTo(descendant *node) *node {
	for descendant.parent != n {
		descendant = descendant.parent
	}
	return descendant
}

// goesOnFrom returns the results of a child after which the next child may start, or all if the flow does not say.
func (n *node) goesOnFrom() spec.Set {
	switch n.rules.Flow {
	case spec.InOrder, spec.Reactive, spec.Overlap:
		return n.rules.GoOn
	case spec.Recover:
		return spec.Fails
	}
	return spec.Anything
}

// mayHideOwnReset reports whether a change may be the result of a RUNNING node whose own reset was left out.
func (n *node) mayHideOwnReset(c change) bool {
	return len(n.children) > 0 && c.from == spec.Idle && c.to.IsFinished()
}

// preempts reports whether n may halt one child in favour of another.
func (n *node) preempts() bool {
	return n.rules.Flow == spec.Reactive || n.rules.Flow == spec.Switch || n.rules.Flow == spec.Modes || n.rules.Rechecks
}

// mayHalt reports whether n may halt a child, other than by being halted.
func (n *node) mayHalt() bool {
	return n.preempts() || n.rules.PassesRunning() || n.rules.Withholds.MidRun
}
