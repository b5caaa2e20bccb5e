package lint

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A node is one use of a definition, with what is known about it.
type node struct {
	*def.Node
	rules    spec.Use
	scope    int32
	index    int32 // in pre-order
	end      int32 // the index past its descendants
	parent   *node
	children []*node
	accesses []access

	explained bool // see isKnown

	can    spec.Set // all that it may return
	atOnce spec.Set // all that it may return on the tick that starts it afresh
	likely spec.Set // as can, but supposing that nothing skips unless the file says so
}

// analyse works out n's results from its children's.
func (n *node) analyse() {
	n.explained = n.rules.Explains(len(n.children))
	guards := spec.Succeeds.If(n.has(def.SuccessIf)) | spec.Fails.If(n.has(def.FailureIf)) | spec.Skips.If(n.has(def.SkipIf) || n.has(def.While))
	all, likely := make([]spec.Outlook, 0, len(n.children)), make([]spec.Outlook, 0, len(n.children))
	for _, c := range n.children {
		all, likely = append(all, spec.Outlook{Ever: c.can, AtOnce: c.atOnce}), append(likely, spec.Outlook{Ever: c.likely})
	}
	outlook := n.outlook(all)
	likelyOutlook := outlook
	if len(n.children) > 0 {
		likelyOutlook = n.outlook(likely)
	}
	n.can, n.atOnce, n.likely = guards|outlook.Ever, guards|outlook.AtOnce, guards|likelyOutlook.Ever
	if !n.showsSkip() && !guards.Has(spec.Skips) {
		n.likely &^= spec.Skips
	}
}

// outlook adds to the Spec's what the check takes for granted: that the program's leaves do not skip,
// that its conditions are never RUNNING, and that a tree which is yet to be written may end either way.
func (n *node) outlook(children []spec.Outlook) spec.Outlook {
	if len(children) == 0 && !n.isKnown() {
		results := spec.Finishes | spec.Runs.If(n.category() != spec.Condition)
		return spec.Outlook{Ever: results, AtOnce: results}
	}
	o := n.rules.Outlook(children)
	if n.IsSubTree() && len(children) == 1 && n.children[0].isPlaceholder() {
		o.Ever, o.AtOnce = o.Ever|spec.Finishes, o.AtOnce|spec.Finishes
	}
	if n.is(spec.CleanUp) && !slices.ContainsFunc(children, func(c spec.Outlook) bool { return c.Ever.Has(spec.Runs) }) { // only a fault could leave a cleanup
		o.Ever, o.AtOnce = o.Ever&^spec.Runs, o.AtOnce&^spec.Runs
	}
	return o
}

// showsSkip reports whether the file gives a reason for n's own logic to skip, rather than just leaving it open.
func (n *node) showsSkip() bool {
	return n.isKnown() && (n.rules.AloneResults() == spec.Skips || n.rules.Alone.Has(spec.Skips)) ||
		slices.ContainsFunc(n.children, func(c *node) bool { return c.likely.Has(spec.Skips) })
}

// isPlaceholder reports whether n only stands for a tree that is yet to be written.
func (n *node) isPlaceholder() bool {
	if len(n.children) == 1 && n.category() == spec.Control {
		return n.children[0].isPlaceholder()
	}
	return n.is(spec.Leaf) && len(n.rules.Ports) == 0 && n.rules.Alone.Only() != spec.Idle
}

func (n *node) String() string { return strconv.Quote(n.DisplayName()) }

// isKnown reports whether n's Spec says what it does.
func (n *node) isKnown() bool { return n.explained }

// is reports whether n is known to have one of some flows.
func (n *node) is(flows ...spec.Flow) bool {
	return n.isKnown() && slices.Contains(flows, n.rules.Flow)
}

// isCompiled reports whether the compiler holds n to its type, so that no rule need repeat that.
func (n *node) isCompiled() bool { return n.Impl.HasCode() || n.Impl.Exact }

// has reports whether an attribute is filled in.
func (n *node) has(name string) bool { a := n.Attr(name); return a != nil && !a.IsBlank() }

// category is "" if neither its type nor the element says.
func (n *node) category() spec.Category { return cmp.Or(n.rules.Category, n.Tag) }

// isTest reports whether n only asks: its leaves are all conditions.
func (n *node) isTest() bool {
	if len(n.children) == 0 {
		return n.category() == spec.Condition
	}
	return !slices.ContainsFunc(n.children, func(c *node) bool { return !c.isTest() })
}

// laterSiblings returns the children of n's parent that follow it.
func (n *node) laterSiblings() []*node {
	i, _ := slices.BinarySearchFunc(n.parent.children, n, func(a, b *node) int { return cmp.Compare(a.index, b.index) })
	return n.parent.children[i+1:]
}

// firstRunner returns the first of nodes that may return RUNNING, or nil.
func firstRunner(nodes []*node) *node {
	if i := slices.IndexFunc(nodes, func(n *node) bool { return n.can.Has(spec.Runs) }); i >= 0 {
		return nodes[i]
	}
	return nil
}
