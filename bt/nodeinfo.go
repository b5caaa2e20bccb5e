package bt

// A NodeInfo identifies one node of a Tree. The zero NodeInfo is no node, and gives zero values.
type NodeInfo struct {
	ref *nodeRef // one word, so that an Event fits in the registers of a call
}

type nodeRef struct {
	tree *Tree
	id   int32
}

// Nodes lists the tree's nodes in the order of their UIDs, so each comes after its parent.
func (t *Tree) Nodes() []NodeInfo {
	nodes := make([]NodeInfo, len(t.refs))
	for i := range nodes {
		nodes[i] = t.info(int32(i))
	}
	return nodes
}

// tree returns nil for no node.
func (n NodeInfo) tree() *Tree {
	if n.ref == nil {
		return nil
	}
	return n.ref.tree
}

// UID numbers the node from 1, in depth-first order with subtrees expanded.
func (n NodeInfo) UID() int {
	if n.ref == nil {
		return 0
	}
	return int(n.ref.id) + 1
}

// Parent returns the node above this one, or the zero NodeInfo for the root.
func (n NodeInfo) Parent() NodeInfo {
	if n.UID() <= 1 {
		return NodeInfo{}
	}
	return n.ref.tree.info(n.ref.tree.outline.Nodes[n.ref.id].Parent)
}

// Type returns the ID of the node's type.
func (n NodeInfo) Type() string {
	if n.ref == nil {
		return ""
	}
	return n.ref.tree.outline.Nodes[n.ref.id].Type
}

// Name returns the node's name, which defaults to its type, or to the ID of the subtree that it calls.
func (n NodeInfo) Name() string {
	if n.ref == nil {
		return ""
	}
	return n.ref.tree.outline.Nodes[n.ref.id].DisplayName()
}

// Path returns the node's name behind those of the subtrees around it, such as "front/Measure::8".
func (n NodeInfo) Path() string {
	if n.ref == nil {
		return ""
	}
	return n.ref.tree.outline.Path(n.ref.id)
}

// Source returns where the node was written, as file:line, with a column if it is from a tree file.
func (n NodeInfo) Source() string {
	if n.ref == nil {
		return ""
	}
	return n.ref.tree.outline.Nodes[n.ref.id].Pos.String()
}
