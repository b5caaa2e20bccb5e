package record

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var unknown spec.Spec

// Rules returns what the node's type means. That is the zero Spec, whose flow is Unknown, if the trace does not say.
func (n *Node) Rules() *spec.Spec { return cmp.Or(n.Spec, &unknown) }

// Use returns its Rules with its ports.
func (n *Node) Use() spec.Use {
	return spec.Use{Spec: n.Rules(), Given: func(port string) string { return n.Attrs[port] }}
}

// PortNames lists the attributes that are ports.
func (n *Node) PortNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range n.Attrs {
			if !strings.HasPrefix(name, "_") && !yield(name) {
				return
			}
		}
	}
}

// SetSpecs gives each node the Spec that find returns for it and its number of children, if that explains it.
func (h *Header) SetSpecs(find func(n *Node, children int) *spec.Spec) {
	children := make([]int, len(h.Nodes)+1)
	for _, n := range h.Nodes {
		children[n.Parent]++
	}
	specs, numbers := []*spec.Spec{}, map[*spec.Spec]int{}
	for i := range h.Nodes {
		n := &h.Nodes[i]
		if n.Spec = find(n, children[n.UID]); n.Spec != nil && !n.Spec.Explains(children[n.UID]) {
			n.Spec = nil
		}
		if n.Spec != nil && numbers[n.Spec] == 0 {
			specs = append(specs, n.Spec)
			numbers[n.Spec] = len(specs)
		}
		n.SpecNumber = numbers[n.Spec]
	}
	h.Specs = specs
}

// linkSpecs completes a header that has been read. One that has no Specs gets them from the catalog of its time,
// which may be nil. It returns the types that it had to take for Nav2's, since such a trace calls them custom too.
func (h *Header) linkSpecs(before *catalog.Catalog) (guessed []string) {
	if listed := h.Specs; listed != nil {
		h.SetSpecs(func(n *Node, _ int) *spec.Spec {
			if n.SpecNumber == 0 {
				return nil
			}
			return listed[n.SpecNumber-1]
		})
		return nil
	}
	if before == nil {
		return nil
	}
	h.SetSpecs(func(n *Node, children int) *spec.Spec {
		t := before.Stock(cmp.Or(n.StandIn, n.Type))
		switch {
		case t == nil:
			return nil
		case n.StandIn != "" || t.IsBuiltin() && !n.Custom:
		case t.IsBuiltin() || !t.Explains(children) || slices.ContainsFunc(slices.Collect(n.PortNames()), func(name string) bool { return t.Port(name) == nil }):
			return nil
		case !slices.Contains(guessed, t.ID):
			guessed = append(guessed, t.ID)
		}
		return &t.Spec
	})
	return guessed
}
