package upgrade

import (
	"slices"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// NoteImplicitCalls gives notice, before Rewrite, of the nodes whose type is a tree's ID.
// Whether they call that tree depends on the program's types, which a formatter does not know.
func NoteImplicitCalls(root *xmldoc.Element, isTree func(id string) bool, notices *source.List) {
	old := IsOld(root)
	for tree, e := range Nodes(root) {
		switch id := TypeID(e); {
		case !callsByType(e, tree, isTree):
		case old:
			notices.Addf(e.Pos, "%s becomes a <SubTree>, as a tree has that ID; undo this if it is a node type of your program", id)
		default:
			notices.Addf(e.Pos, "%s is kept, though a tree has that ID; if it is a call, BehaviorTree.CPP 4 needs a <SubTree>", id)
		}
	}
}

// NoteUnseenCalls gives notice of the nodes of an old file that call a tree only if another file
// is loaded beside it, and whose bare values would then be literals where they had been keys.
func NoteUnseenCalls(root *xmldoc.Element, isTreeElsewhere func(id string) bool, notices *source.List) {
	for tree, e := range Nodes(root) {
		if callsByType(e, tree, isTreeElsewhere) && slices.ContainsFunc(e.Attrs, isBare) {
			notices.Addf(e.Pos, `if this calls the tree %q of another file, make it a <SubTree> and put its keys in braces: in version 4 they are literals`, TypeID(e))
		}
	}
}
