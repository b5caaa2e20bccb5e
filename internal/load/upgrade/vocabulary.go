package upgrade

import (
	"iter"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The tags and attributes that give a tree file its shape.
const (
	RootTag    = "root"
	TreeTag    = "BehaviorTree"
	IncludeTag = "include"
	ModelsTag  = "TreeNodesModel"

	FormatAttr = "BTCPP_format"
	MainAttr   = "main_tree_to_execute"
	IDAttr     = "ID"
	NameAttr   = "name"

	PathAttr    = "path" // of an include
	PackageAttr = "ros_pkg"
)

const (
	subTreePlus  = "SubTreePlus"
	oldAutoRemap = "__autoremap"
)

// IsCategory reports whether a tag leaves the node's type to its ID attribute.
func IsCategory(tag string) bool {
	switch spec.Category(tag) {
	case spec.Action, spec.Condition, spec.Control, spec.Decorator:
		return true
	}
	return false
}

// IsSubTree reports whether e calls a tree, or is the model of one, in any version's spelling.
func IsSubTree(e *xmldoc.Element) bool { return e.Name == def.SubTreeType || e.Name == subTreePlus }

// TypeID returns the type of the node that e stands for.
func TypeID(e *xmldoc.Element) string {
	if IsCategory(e.Name) {
		return e.Get(IDAttr)
	}
	return e.Name
}

// IsPortName reports whether a port can have this name.
func IsPortName(name string) bool {
	return name != "" && name[0] != '_' && name != NameAttr && name != IDAttr
}

// Models lists the entries of a file's <TreeNodesModel> elements.
func Models(root *xmldoc.Element) iter.Seq[*xmldoc.Element] {
	return func(yield func(*xmldoc.Element) bool) {
		for models := range root.Named(ModelsTag) {
			for _, model := range models.Children {
				if !yield(model) {
					return
				}
			}
		}
	}
}

// Nodes lists the nodes of a file, each with the ID of its tree.
func Nodes(root *xmldoc.Element) iter.Seq2[string, *xmldoc.Element] {
	return func(yield func(string, *xmldoc.Element) bool) {
		for tree := range root.Named(TreeTag) {
			id := tree.Get(IDAttr)
			for e := range tree.Descendants() {
				if !yield(id, e) {
					return
				}
			}
		}
	}
}

// asDef lends an attribute the methods that say what it means.
func asDef(a xmldoc.Attr) *def.Attr { return &def.Attr{Name: a.Name, Text: a.Value} }
