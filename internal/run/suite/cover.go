package suite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Coverage counts what each node of the tree files did, over all scenarios and all calls of its
// subtree. The zero Coverage is empty.
type Coverage struct {
	places Files
	nodes  map[Place]*coveredNode
	loaded []*project.Project // whose other trees are yet to be added
}

type coveredNode struct {
	pos    source.Pos
	label  string
	can    spec.Set // what its own logic may return
	counts [len(deeds)]int
}

const (
	ran = iota
	succeeded
	failed
	halted
)

var deeds = [...]string{ran: "ran", succeeded: "succeeded", failed: "failed", halted: "halted"}

// canDo reports whether a deed is one of the node's outcomes.
func (covered *coveredNode) canDo(deed int) bool {
	needs := [...]spec.Set{succeeded: spec.Succeeds, failed: spec.Fails, halted: spec.Runs}
	return deed == ran || covered.counts[deed] > 0 || covered.can.Has(needs[deed])
}

// outcomes returns how many the node has had, and how many it can have.
func (covered *coveredNode) outcomes() (had, all int) {
	for deed, count := range covered.counts {
		if covered.canDo(deed) {
			had, all = had+min(count, 1), all+1
		}
	}
	return had, all
}

// include makes all the trees of a project count, whether or not a run calls them. c may be nil.
func (c *Coverage) include(p *project.Project) {
	if c != nil && !slices.Contains(c.loaded, p) {
		c.loaded = append(c.loaded, p)
	}
}

// follow adds a run's nodes, and returns the function that counts its ticks. c may be nil.
func (c *Coverage) follow(run *sim.Simulation) func(record.Tick) {
	if c == nil {
		return func(record.Tick) {}
	}
	var nodes []*coveredNode // by UID, from 0
	running := inside.Outline(run.Instance().Tree())
	outlooks := make([]spec.Outlook, len(running.Nodes))
	depths := make([]int, len(running.Nodes))
	for i, n := range running.Nodes {
		if n.Parent >= 0 && !running.Nodes[n.Parent].IsSubTree() {
			depths[i] = depths[n.Parent] + 1
		}
		nodes = append(nodes, c.node(n.Node, depths[i]))
	}
	for i, n := range slices.Backward(running.Nodes) {
		var children []spec.Outlook
		for child := range running.Children(int32(i)) {
			children = append(children, outlooks[child])
		}
		outlooks[i] = nodes[i].allow(n.Node, children)
	}
	return func(t record.Tick) {
		for _, e := range t.Events {
			nodes[e.UID-1].count(e)
		}
	}
}

func (c *Coverage) node(n *def.Node, depth int) *coveredNode {
	if c.nodes == nil {
		c.nodes = map[Place]*coveredNode{}
	}
	at := c.places.Place(n.Pos)
	if c.nodes[at] == nil {
		c.nodes[at] = &coveredNode{pos: n.Pos, label: label(n, depth)}
	}
	return c.nodes[at]
}

var guardGives = map[string]spec.Set{def.FailureIf: spec.Fails, def.SuccessIf: spec.Succeeds, def.SkipIf: spec.Skips, def.While: spec.Skips}

// allow adds what a bound node can return to its outcomes, and returns what its parent can see of it.
// A call's child is the root of its tree.
func (covered *coveredNode) allow(n *def.Node, children []spec.Outlook) (o spec.Outlook) {
	switch {
	case n.Impl.HasCode() && !n.IsSubTree():
		o = n.Use().Outlook(children)
	case len(children) == 1 && n.IsSubTree():
		o = children[0]
	case cmp.Or(n.Impl.Category, n.Tag) == spec.Condition:
		o = spec.Outlook{Ever: spec.Finishes, AtOnce: spec.Finishes}
	default:
		o = spec.Outlook{Ever: spec.Anything &^ spec.Skips, AtOnce: spec.Anything &^ spec.Skips}
	}
	covered.can |= o.Ever
	for _, a := range n.Attrs {
		given := guardGives[a.Name].If(!a.IsBlank())
		o.Ever, o.AtOnce = o.Ever|given, o.AtOnce|given
	}
	return o
}

// count leaves out a result that a guard gave, since the node's own logic did not run.
func (covered *coveredNode) count(e record.Event) {
	if e.Kind == record.Start {
		covered.counts[ran]++
	}
	switch {
	case e.Kind == record.Guard:
	case e.Kind == record.Halt:
		covered.counts[halted]++
	case e.Status == spec.Success:
		covered.counts[succeeded]++
	case e.Status == spec.Failure:
		covered.counts[failed]++
	}
}

// addUncalled adds the trees that no run has. It follows each call once, so a cycle or a missing tree does no harm.
func (c *Coverage) addUncalled(p *project.Project) {
	bound, outlooks := p.Catalog.Bind(p.Trees), map[string][]spec.Outlook{}
	var visit func(n *def.Node, depth int, isNew bool) spec.Outlook
	treeOutlook := func(id string) []spec.Outlook {
		if _, begun := outlooks[id]; !begun && p.Trees[id] != nil && p.Trees[id].Root != nil {
			outlooks[id] = nil
			root := bound.Tree(id).Root
			outlooks[id] = []spec.Outlook{visit(root, 0, c.nodes[c.places.Place(root.Pos)] == nil)}
		}
		return outlooks[id]
	}
	visit = func(n *def.Node, depth int, isNew bool) spec.Outlook {
		covered := new(coveredNode) // a tree that has run may have had stand-ins, and keeps what they allow
		if isNew {
			covered = c.node(n, depth)
		}
		var children []spec.Outlook
		if n.IsSubTree() {
			children = treeOutlook(n.Callee)
		}
		for _, child := range n.Children {
			children = append(children, visit(child, depth+1, isNew))
		}
		return covered.allow(n, children)
	}
	for _, id := range p.Order {
		if root := p.Trees[id].Root; root != nil && c.nodes[c.places.Place(root.Pos)] == nil {
			treeOutlook(id)
		}
	}
}

// A coveredFile has its nodes in the order in which they are written.
type coveredFile struct {
	identity string
	nodes    []*coveredNode
}

func (c *Coverage) files() (files []coveredFile) {
	for _, p := range c.loaded {
		c.addUncalled(p)
	}
	c.loaded = nil
	for _, at := range slices.SortedFunc(maps.Keys(c.nodes), func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line, a.column-b.column)
	}) {
		if len(files) == 0 || files[len(files)-1].identity != at.file {
			files = append(files, coveredFile{identity: at.file})
		}
		files[len(files)-1].nodes = append(files[len(files)-1].nodes, c.nodes[at])
	}
	return files
}

// Total returns how many outcomes the nodes have had, and how many they can have.
func (c *Coverage) Total() (had, all int) {
	for _, f := range c.files() {
		for _, n := range f.nodes {
			h, a := n.outcomes()
			had, all = had+h, all+a
		}
	}
	return had, all
}
