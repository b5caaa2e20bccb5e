package bt

// A NodeInfo identifies one node of a Tree. The zero NodeInfo is no node, and gives zero values.
type NodeInfo struct {
	tree *Tree
	id   int32
}

// UID numbers the node from 1, in depth-first order with subtrees expanded.
func (n NodeInfo) UID() int {
	if n.tree == nil {
		return 0
	}
	return int(n.id) + 1
}

// Type returns the ID of the node's type.
func (n NodeInfo) Type() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Nodes[n.id].Type
}

// Name returns the node's name, which defaults to its type, or to the ID of the subtree that it calls.
func (n NodeInfo) Name() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Nodes[n.id].DisplayName()
}

// Path returns the node's name behind those of the subtrees around it, such as "front/Measure::8".
func (n NodeInfo) Path() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Path(n.id)
}

// Source returns where the node was written, as file:line, with a column if it is from a tree file.
func (n NodeInfo) Source() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Nodes[n.id].Pos.String()
}
