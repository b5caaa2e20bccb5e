package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// privateKey finds a name that begins with _ in a port's value or a script. It errs towards finding one.
var privateKey = regexp.MustCompile(`(^|[^\w@])_`)

var blackboardChecks = []string{"BlackboardCheckInt", "BlackboardCheckDouble", "BlackboardCheckString", "BlackboardCheckBool"}

// Retire deals with what the engine still runs but version 4 cannot say, in a file that has been
// through Rewrite. It replaces what it can without changing the meaning, and gives notice of the rest.
// visible holds the file itself and those that it includes.
func Retire(root *xmldoc.Element, visible []*xmldoc.Element, notices *source.List) {
	var sameWithAutoRemap map[string]bool
	stillShared := false
	for _, e := range Nodes(root) {
		if id := TypeID(e); slices.Contains(blackboardChecks, id) {
			notices.Addf(e.Pos, "%s is kept: version 4 has no such node; a _while guard comes nearest", id)
		}
		if !IsSubTree(e) || !isShared(e) {
			continue
		}
		if sameWithAutoRemap == nil {
			sameWithAutoRemap = withoutPrivateKeys(visible)
		}
		callee := e.Get(IDAttr)
		switch same, defined := sameWithAutoRemap[callee]; {
		case same:
			useAutoRemap(e, notices)
			continue
		case defined:
			notices.Addf(e.Pos, "%s is kept: version 4's %s does not share keys that begin with _, which %q or a tree that it calls may use",
				def.SharedBlackboard, def.AutoRemap, callee)
		default:
			notices.Addf(e.Pos, "%s is kept: %q is not in this file or its includes, so version 4's %s may not do the same",
				def.SharedBlackboard, callee, def.AutoRemap)
		}
		stillShared = true
	}
	for model := range Models(root) {
		if IsSubTree(model) && !stillShared {
			model.RemoveChildren(func(port *xmldoc.Element) bool { return port.Get(NameAttr) == def.SharedBlackboard })
		}
	}
}

func useAutoRemap(call *xmldoc.Element, notices *source.List) {
	var ignored []string
	call.Attrs = slices.DeleteFunc(call.Attrs, func(a xmldoc.Attr) bool {
		if IsPortName(a.Name) {
			ignored = append(ignored, fmt.Sprintf("%s=%q", a.Name, a.Value))
		}
		return IsPortName(a.Name) || a.Name == def.AutoRemap || a.Name == oldAutoRemap
	})
	flag := call.Attr(def.SharedBlackboard)
	flag.Name, flag.Value = def.AutoRemap, "true"
	if len(ignored) > 0 {
		notices.Addf(call.Pos, "removed %s, which %s ignored and %s would not", strings.Join(ignored, " "), def.SharedBlackboard, def.AutoRemap)
	}
}

// withoutPrivateKeys says of each tree whether it, and all that it calls, is sure to use no _key.
func withoutPrivateKeys(files []*xmldoc.Element) map[string]bool {
	clean := map[string]bool{}
	callers := map[string][]string{}
	var doubtful []string
	for _, root := range files {
		for tree, e := range Nodes(root) {
			clean[tree] = true
			if IsSubTree(e) {
				callers[e.Get(IDAttr)] = append(callers[e.Get(IDAttr)], tree)
			}
			if mentionsPrivateKey(e) {
				doubtful = append(doubtful, tree)
			}
		}
	}
	for _, root := range files {
		for model := range Models(root) {
			hasPrivateDefault := func(port *xmldoc.Element) bool { return privateKey.MatchString(port.Get("default")) }
			if IsSubTree(model) && slices.ContainsFunc(model.Children, hasPrivateDefault) {
				doubtful = append(doubtful, callers[model.Get(IDAttr)]...)
			}
		}
	}
	for callee, trees := range callers {
		if !clean[callee] {
			doubtful = append(doubtful, trees...)
		}
	}
	for i := 0; i < len(doubtful); i++ {
		if tree := doubtful[i]; clean[tree] {
			clean[tree] = false
			doubtful = append(doubtful, callers[tree]...)
		}
	}
	return clean
}

func mentionsPrivateKey(e *xmldoc.Element) bool {
	portsIgnored := IsSubTree(e) && isShared(e)
	return slices.ContainsFunc(e.Attrs, func(a xmldoc.Attr) bool {
		return (IsPortName(a.Name) && !portsIgnored || asDef(a).IsScript()) && privateKey.MatchString(a.Value)
	})
}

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
