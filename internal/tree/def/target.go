package def

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Family makes types the variants of one ID, and returns the first, which is meant if there is no target.
// A later one comes first where their Targets overlap.
func Family(types ...*Type) *Type {
	for _, t := range types {
		t.Variants = types
	}
	return types[0]
}

// For returns the variant of t that a target has, or nil if it has none.
func (t *Type) For(target spec.Target) *Type {
	if t.Origin == spec.Nav2 && !target.In(spec.WithNav2) {
		target = spec.NoTarget // the program has brought its own Nav2
	}
	for _, variant := range slices.Backward(t.Variants) {
		if target.Has(variant.Targets) {
			return variant
		}
	}
	if target.Has(t.Targets) {
		return t
	}
	return nil
}

// Retarget makes a node, whose type is known, mean what it does under a target. Its type stays
// if the target has none of that ID, for the compiler to report.
func (n *Node) Retarget(target spec.Target) {
	n.Impl = cmp.Or(n.Impl.For(target), n.Impl)
	if !target.In(spec.Version3) || n.IsSubTree() {
		return
	}
	// Version 3 takes = for {=}, and an output's bare text for the name of its entry.
	n.Attrs = slices.Clone(n.Attrs)
	for i, a := range n.Attrs {
		port := n.Impl.Port(a.Name)
		isBare := a.IsPort() && strings.TrimSpace(a.Text) != "" && !strings.ContainsAny(a.Text, "{}")
		if isBare && (a.Text == "=" || port != nil && port.Direction == spec.Output) {
			n.Attrs[i].Text = "{" + a.Text + "}"
		}
	}
}
