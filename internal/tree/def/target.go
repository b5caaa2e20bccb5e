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
	n.OldCall = target.In(spec.Version3) && n.IsSubTree()
	if !target.In(spec.Version3) || n.IsSubTree() {
		return
	}
	n.Attrs = slices.Clone(n.Attrs)
	for i, a := range n.Attrs {
		if a.IsPort() && strings.TrimSpace(a.Text) != "" && !strings.ContainsAny(a.Text, "{}") {
			n.Attrs[i].Text = bareInVersion3(a, cmp.Or(n.Impl.Port(a.Name), &spec.Port{}))
		}
	}
}

// oldStatuses are the spellings that stay as they are. The compiler refuses the last two.
var oldStatuses = []string{"SUCCESS", "FAILURE", "RUNNING", "IDLE", "SKIPPED"}

// bareInVersion3 spells in today's way what version 3 makes of a port's text that has no braces.
func bareInVersion3(a Attr, port *spec.Port) string {
	switch {
	case a.Text == "=" && port.Role != spec.Copies:
		return "{" + a.Name + "}"
	case port.Direction == spec.Output:
		return "{" + a.Text + "}"
	case port.Role == spec.Result && !slices.Contains(oldStatuses, a.Text):
		return port.Default
	}
	return a.Text
}

// Passes reports whether an attribute of n is a port's value. On a call of version 3, one that begins with _ is too.
func (n *Node) Passes(a *Attr) bool {
	return a.IsPort() || n.OldCall && a.Name != "_description" && !slices.Contains(Reserved, a.Name)
}
