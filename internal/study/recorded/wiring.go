package recorded

import (
	"iter"
	"maps"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Wiring says where the ports of a tree's nodes lead. Its slices go by UID.
type Wiring struct {
	Nodes    []*record.Node
	Children [][]int

	scopes     *outline.Outline
	models     *catalog.Catalog
	isVersion3 bool
	ports      []map[string]Port // filled as they are asked for
}

// A Port is one port of one node, once remappings have been followed.
type Port struct {
	Text      string         // as written, or the default of its model
	Key       string         // in the node's scope; "" for a literal
	Entry     outline.Entry  // that the key leads to
	Direction spec.Direction // "" if no model says
}

// IsEntry reports whether the port refers to an entry.
func (p Port) IsEntry() bool { return p.Key != "" }

// NewWiring describes a tree by its header and its outline. The catalog gives the ports' directions and defaults.
func NewWiring(h record.Header, o *outline.Outline, models *catalog.Catalog) *Wiring {
	size := len(h.Nodes) + 1
	w := &Wiring{
		Nodes: append(make([]*record.Node, 0, size), new(record.Node)), Children: make([][]int, size),
		scopes: o, models: models, isVersion3: isVersion3(h), ports: make([]map[string]Port, size),
	}
	for i, n := range h.Nodes {
		w.Nodes = append(w.Nodes, &h.Nodes[i])
		w.Children[n.Parent] = append(w.Children[n.Parent], n.UID)
	}
	return w
}

func isVersion3(h record.Header) bool {
	target, _ := spec.ParseTarget(h.Target) // none, if it is not known
	return target.In(spec.Version3)
}

// IsLeaf reports whether a node has no children.
func (w *Wiring) IsLeaf(uid int) bool { return len(w.Children[uid]) == 0 }

// Ports returns a node's ports by name, less those that are blank. The map must not be changed.
func (w *Wiring) Ports(uid int) map[string]Port {
	if w.ports[uid] != nil {
		return w.ports[uid]
	}
	n, ports := w.Nodes[uid], map[string]Port{}
	for name, text := range n.Attrs {
		if a := (def.Attr{Name: name, Text: text}); a.IsPort() && !a.IsBlank() {
			ports[name] = Port{Text: text}
		}
	}
	if model := w.models.TypeOf(n.Type, maps.Keys(ports), len(w.Children[uid])); model != nil {
		for _, described := range model.Ports {
			port, isGiven := ports[described.Name]
			if !isGiven {
				port.Text = described.Default
			}
			if port.Direction = described.Direction; port.Text != "" {
				ports[described.Name] = port
			}
		}
	}
	for name, port := range ports {
		if key, isKey := (&def.Attr{Name: name, Text: port.Text}).Key(); isKey {
			ports[name] = w.connect(uid, port, key)
		} else if w.isVersion3 && port.Text == "=" {
			ports[name] = w.connect(uid, port, name)
		}
	}
	w.ports[uid] = ports
	return ports
}

func (w *Wiring) connect(uid int, p Port, key string) Port {
	p.Key, p.Entry = key, w.Resolve(uid, key)
	return p
}

// Output returns a port as a write through it sees it: in version 3 that needs no braces. It is false if no write can pass.
func (w *Wiring) Output(uid int, name string) (Port, bool) {
	port, found := w.Ports(uid)[name]
	if found && !port.IsEntry() && w.isVersion3 {
		port = w.connect(uid, port, port.Text)
	}
	return port, port.IsEntry() && port.Direction != spec.Input
}

// Resolve returns the entry that a key names for a node.
func (w *Wiring) Resolve(uid int, key string) outline.Entry {
	return w.scopes.Resolve(w.scopes.Nodes[uid-1].Scope, key)
}

// Owner returns the UID of the call in whose scope an entry is, or 0 for a root entry.
func (w *Wiring) Owner(e outline.Entry) int { return int(w.scopes.Scopes[e.Scope].Caller) + 1 }

// Name returns an entry's name in a trace.
func (w *Wiring) Name(e outline.Entry) string {
	if e.Scope == 0 {
		return e.Key
	}
	return w.Nodes[w.Owner(e)].Path.String() + "/" + e.Key
}

// remappedKeys lists the keys that the calls around a node bind.
func (w *Wiring) remappedKeys(uid int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := w.Nodes[uid].Parent; at != 0; at = w.Nodes[at].Parent {
			for key := range w.Nodes[at].Attrs {
				if w.Nodes[at].Type == def.SubTreeType && !yield(key) {
					return
				}
			}
		}
	}
}
