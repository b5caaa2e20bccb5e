package outline

import (
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// IsCleanup reports whether a bound node is the child that a halt of its parent leaves to the instance.
func (o *Outline) IsCleanup(node int32) bool {
	parent := o.Nodes[node].Parent
	return parent >= 0 && node != parent+1 && o.Nodes[parent].Impl.Flow == spec.CleanUp
}

// HasCleanups reports whether a halt of a bound node may leave any.
func (o *Outline) HasCleanups(top int32) bool {
	return slices.ContainsFunc(o.Nodes[top:o.Nodes[top].End], func(n Node) bool { return n.Impl.Flow == spec.CleanUp })
}
