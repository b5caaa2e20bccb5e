package project

import (
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
)

var directions = map[string]def.Direction{
	string(def.Input):    def.Input,
	string(def.Output):   def.Output,
	string(def.InOut):    def.InOut,
	"bidirectional_port": def.InOut, // Nav2's spelling
}

// addModel takes what it can from an entry: real models hold much that describes no node.
// Of two entries for one ID the first counts, unless the second stands beside the tree that it describes.
func (b *builder) addModel(e *xmldoc.Element) {
	switch id := e.Get(upgrade.IDAttr); {
	case id == "":
	case upgrade.IsCategory(e.Name) && b.Models[id] == nil:
		b.Models[id] = model(e)
	case upgrade.IsSubTree(e):
		first, tree := b.treeModels[id], b.Trees[id]
		if first == nil || tree != nil && tree.Pos.File() == e.Pos.File() && first.Pos.File() != e.Pos.File() {
			b.treeModels[id] = model(e)
		}
	}
}

func model(e *xmldoc.Element) *def.Type {
	t := &def.Type{ID: e.Get(upgrade.IDAttr), Category: def.Category(e.Name), Pos: e.Pos}
	seen := map[string]bool{}
	for _, port := range e.Children {
		name, direction := port.Get(upgrade.NameAttr), directions[port.Name]
		if direction == "" || !upgrade.IsPortName(name) || seen[name] {
			continue
		}
		seen[name] = true
		doc, _ := port.Text()
		if doc == "" {
			doc = port.Get("description")
		}
		t.Ports = append(t.Ports, def.Port{
			Name: name, Direction: direction, Type: port.Get("type"), Doc: doc,
			Default: port.Get("default"), HasDefault: port.Attr("default") != nil,
		})
	}
	return t
}
