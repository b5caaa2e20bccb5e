package treexml

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Parse reads the XML of a tree. The name is for messages. The catalog has the types that the program may have used.
func Parse(xml []byte, name string, known *catalog.Catalog) (record.Header, error) {
	doc, err := xmldoc.Read(name, bytes.NewReader(xml), int64(len(xml)), &xmldoc.Budget{})
	if err != nil {
		return record.Header{}, err
	}
	described := map[string]*def.Type{}
	for _, model := range models.Read(doc.Root, &source.List{}).Types {
		described[model.ID] = model
	}
	p := parser{instances: map[string]*xmldoc.Element{}, types: known.WithModels(described)}
	trees := slices.Collect(doc.Root.Named("BehaviorTree"))
	if len(trees) == 0 {
		return record.Header{}, source.Errorf(doc.Root.Pos, "there is no <BehaviorTree>")
	}
	for _, tree := range trees {
		if len(tree.Children) != 1 {
			return record.Header{}, source.Errorf(tree.Pos, "a <BehaviorTree> needs one top node, and this has %d", len(tree.Children))
		}
		p.instances[tree.Children[0].Get("_uid")] = tree
	}
	if err := p.add(trees[0].Children[0], 0, "", 0); err != nil {
		return record.Header{}, err
	}
	h := record.Header{Version: record.Version, Tree: trees[0].Get("ID"), Nodes: p.nodes}
	h.SetSpecs(p.classify)
	return h, nil
}

// classify gives a node what its type says of it.
func (p *parser) classify(n *record.Node, children int) *spec.Spec {
	t := p.types.TypeOf(n.Type, n.PortNames(), children)
	if n.Custom = n.Custom || t == nil || !t.IsBuiltin(); t == nil {
		return nil
	}
	if model := p.types.Model(n.Type); model != nil {
		n.Category = cmp.Or(n.Category, string(model.Category))
	}
	n.Category = cmp.Or(n.Category, string(t.Category))
	return &t.Spec
}

type parser struct {
	instances map[string]*xmldoc.Element // by the UID of the top node
	types     *catalog.Catalog           // with the models
	nodes     []record.Node
	paths     outline.PathSharer
}

// add takes the path of the node's instance as a prefix, with its slash.
func (p *parser) add(e *xmldoc.Element, parent int, prefix string, depth int) error {
	uid := len(p.nodes) + 1
	switch given := e.Get("_uid"); {
	case given == "":
		return source.Errorf(e.Pos, "<%s> has no _uid", e.Name)
	case given != strconv.Itoa(uid):
		return source.Errorf(e.Pos, "<%s> has _uid %q, but it is node %d of the tree", e.Name, given, uid)
	case depth > outline.MaxDepth:
		return source.Errorf(e.Pos, "the tree is more than %d levels deep", outline.MaxDepth)
	}
	p.nodes = append(p.nodes, p.describe(e, uid, parent, prefix))
	if e.Name == def.SubTreeType {
		instance := p.instances[strconv.Itoa(uid+1)]
		if instance == nil {
			return source.Errorf(e.Pos, "no <BehaviorTree> begins with _uid %d, as this subtree's must", uid+1)
		}
		return p.add(instance.Children[0], uid, cmp.Or(instance.Get("_fullpath"), p.nodes[uid-1].Path.String())+"/", depth+1)
	}
	for _, child := range e.Children {
		if err := p.add(child, uid, prefix, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) describe(e *xmldoc.Element, uid, parent int, prefix string) record.Node {
	n := record.Node{UID: uid, Parent: parent, Type: e.Name, Name: e.Get("name")}
	switch {
	case e.Name == def.SubTreeType:
		n.Category, n.Subtree = e.Name, e.Get("ID")
		n.Name = cmp.Or(n.Name, strings.TrimPrefix(e.Get("_fullpath"), prefix))
		if n.Name == n.Subtree+"::"+strconv.Itoa(uid) {
			n.Name = n.Subtree
		}
	case isCategory(e.Name):
		n.Category, n.Type = e.Name, cmp.Or(e.Get("ID"), e.Name)
		n.Custom = true
	}
	n.Name = cmp.Or(n.Name, n.Subtree, n.Type)
	n.Path, _ = p.paths.Share(cmp.Or(e.Get("_fullpath"), prefix+ownPath(n)))
	for _, a := range e.Attrs {
		isPort := !strings.HasPrefix(a.Name, "_") && a.Name != "name" && (a.Name != "ID" || !isCategory(e.Name))
		if isPort || slices.Contains(def.Reserved, a.Name) {
			if n.Attrs == nil {
				n.Attrs = map[string]string{}
			}
			n.Attrs[a.Name] = a.Value
		}
	}
	return n
}
