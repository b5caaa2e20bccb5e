// Package hook is the untyped half of package inside: bt cannot import a package that names its types.
package hook

import (
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// Engine is set once, when package bt is initialized. Package inside documents its methods.
var Engine interface {
	Node(n *def.Node) (node any)
	Def(node any) *def.Node
	Builtins() map[string]*def.Type
	WithTree(tree *def.Tree) (option any)
	Subtrees(options any) (map[string]*def.Tree, error)
	Compile(main *def.Tree, trees map[string]*def.Tree, options any) (tree any, err error)
	Outline(tree any) *outline.Outline
	Enums(tree any) value.Enums
	Entries(instance any) ([]*value.Slot, []value.Entry)
	At(context any) int32
	RunScript(context any, code string)
	Mock(id string, prototype any) (node any)
	WillRun(context any)
	Intercept(instance, interceptor any)
	Explore(instance any) Explorer
}
