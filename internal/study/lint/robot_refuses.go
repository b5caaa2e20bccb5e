package lint

import (
	"iter"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var robotRefuses = &rule{
	name: "robot-refuses",
	help: "The file loads here, but BehaviorTree.CPP is stricter about its shape, and will refuse it. The version is the target's, or else the one that the file states.",
	bad:  `<ReactiveSequence><Condition ID="BatteryOK"/><Drive/></ReactiveSequence>`,
	good: `<ReactiveSequence><BatteryOK/><Drive/></ReactiveSequence>`,
	checkFile: func(f *writtenFile) {
		if !f.isLoadedByRobot() {
			return
		}
		f.checkDocument()
		for tree := range f.Root.Named(upgrade.TreeTag) {
			f.checkDepth(tree, 0)
		}
		for _, n := range f.nodes {
			f.checkChildCount(n)
			switch f.version {
			case spec.Version3:
				f.checkNotes(n)
			case spec.Version4:
				f.checkIDAttr(n)
				f.checkReactiveChildren(n)
			}
		}
		if f.version == spec.Version4 {
			f.checkIDsAreGiven()
			f.checkCalls()
		}
	},
}

// isLoadedByRobot is false for the files that only an editor reads, such as a palette of nodes.
func (f *writtenFile) isLoadedByRobot() bool { return len(f.nodes) > 0 || f.audience.included[f.Name] }

func (f *writtenFile) subtreeModels() iter.Seq[*xmldoc.Element] {
	return func(yield func(*xmldoc.Element) bool) {
		for model := range upgrade.Models(f.Root) {
			if f.isLoadedByRobot() && model.Name == def.SubTreeType && !yield(model) {
				return
			}
		}
	}
}

func isPortElement(e *xmldoc.Element) bool {
	return slices.Contains([]spec.Direction{spec.Input, spec.Output, spec.InOut}, spec.Direction(e.Name))
}

func (f *writtenFile) checkDocument() {
	if f.IsUTF16 {
		f.refusef(f.Root, f.Root.Pos, "%s cannot read UTF-16; save the file as UTF-8", f.loader())
	}
	if at := f.LateInstruction; at != (source.Pos{}) {
		f.refusef(f.Root, at, "%s refuses a <?…?> that comes after anything else, even a comment; move it to the first line, or remove it", f.loader())
	}
	if sections := slices.Collect(f.Root.Named(upgrade.ModelsTag)); len(sections) > 1 {
		finding := source.Errorf(sections[1].Pos, "%s refuses a second <%s>; put all models in one", f.loader(), upgrade.ModelsTag)
		f.refuse(sections[1], finding.Relate(sections[0].Pos, "this is the first"))
	}
}

// checkDepth reports the first node that is too far below its <BehaviorTree>. Version 3's limit is its XML parser's.
func (f *writtenFile) checkDepth(e *xmldoc.Element, depth int) (isTooDeep bool) {
	deepest := 256
	if f.version == spec.Version3 {
		deepest = 97
	}
	if depth > deepest {
		f.refusef(e, e.Pos, "%s refuses a tree of more than %d levels; move a part into a subtree", f.loader(), deepest)
		return true
	}
	return slices.ContainsFunc(e.Children, func(child *xmldoc.Element) bool { return f.checkDepth(child, depth+1) })
}

// checkChildCount is for what the compiler lets pass. Version 3 goes by the tag, and version 4 by the type.
func (f *writtenFile) checkChildCount(n writtenNode) {
	var category spec.Category
	switch isCompiled := n.typ != nil && (n.typ.HasCode() || n.typ.Exact); {
	case upgrade.IsCategory(n.Name) && (f.version == spec.Version3 || n.typ == nil):
		category = spec.Category(n.Name)
	case n.typ != nil && !isCompiled && (f.version == spec.Version4 || n.typ.Category == spec.Decorator):
		category = n.typ.Category
	}
	if takes := category.Children(); category != "" && category != spec.SubTree && !takes.Has(len(n.Children)) {
		f.refusef(n.Element, n.Pos, "%s refuses this %s, since every %s takes %v; mend its children, or its tag and model", f.loader(), n.id, category, takes)
	}
}

// checkNotes is for version 3, to which any attribute but these is a port.
func (f *writtenFile) checkNotes(n writtenNode) {
	if upgrade.IsSubTree(n.Element) || f.Context.IsTree(n.id) {
		return
	}
	for _, a := range n.Attrs {
		isCompilersToReport := isScript(a, nil) && strings.TrimSpace(a.Value) != "" && f.project.Catalog.Target() != spec.NoTarget
		if strings.HasPrefix(a.Name, "_") && a.Name != "_description" && a.Name != def.HaltFirst && !isCompilersToReport {
			f.refusef(n.Element, a.Pos, "BehaviorTree.CPP 3 takes %s for a port, and refuses it; remove it", a.Name)
		}
	}
}

func (f *writtenFile) checkIDAttr(n writtenNode) {
	if a := n.Attr(upgrade.IDAttr); a != nil && !upgrade.IsCategory(n.Name) && !upgrade.IsSubTree(n.Element) && !n.typ.HasCode() {
		f.refusef(n.Element, a.Pos, "BehaviorTree.CPP 4 refuses an ID on <%s>, whose tag is its type; to name the node, write name", n.Name)
	}
}

// checkReactiveChildren goes by the children's tags, as the robot does.
func (f *writtenFile) checkReactiveChildren(n writtenNode) {
	isSequence := func(t *def.Type, flow spec.Flow) bool {
		return t != nil && t.Origin == spec.BTCPP && t.Flow == flow && t.GoOn == spec.Succeeds
	}
	if !isSequence(n.typ, spec.Reactive) {
		return
	}
	yielders := 0
	for _, child := range n.Children {
		if upgrade.IsCategory(child.Name) {
			f.refusef(child, child.Pos, `from 4.7 on, BehaviorTree.CPP refuses a child of a %s that has its type in an ID attribute; write the type as the tag`, n.id)
		}
		if t := f.project.Catalog.Stock(child.Name); isSequence(t, spec.InOrder) && t.Yields && !t.Keeps.Kept {
			if yielders++; yielders == 2 {
				f.refusef(child, child.Pos, "BehaviorTree.CPP 4 refuses a second %s under one %s; join them into one", t.ID, n.id)
			}
		}
	}
}

func (f *writtenFile) checkIDsAreGiven() {
	for tree := range f.Root.Named(upgrade.TreeTag) {
		if tree.Get(upgrade.IDAttr) == "" && len(f.Root.Children) > 1 {
			f.refusef(tree, tree.Pos, "BehaviorTree.CPP 4 refuses a tree without an ID unless it is all that <%s> holds; give it one", upgrade.RootTag)
		}
	}
	for model := range f.subtreeModels() {
		if model.Attr(upgrade.IDAttr) == nil {
			f.refusef(model, model.Pos, "BehaviorTree.CPP 4 refuses a subtree's model without an ID; give it one, or remove it")
		}
		for _, port := range model.Children {
			if isPortElement(port) && port.Attr(upgrade.NameAttr) == nil {
				f.refusef(port, port.Pos, "BehaviorTree.CPP 4 refuses a port without a name in a subtree's model; give it one, or remove it")
			}
		}
	}
}

func (f *writtenFile) checkCalls() {
	type nameIn struct {
		tree *xmldoc.Element
		name string
	}
	named := map[nameIn]source.Pos{}
	for _, n := range f.nodes {
		if n.Name != def.SubTreeType {
			continue
		}
		f.checkEmptyDefaults(n)
		name := n.Attr(upgrade.NameAttr)
		if name == nil {
			continue
		}
		if first, isTaken := named[nameIn{n.tree, name.Value}]; isTaken {
			finding := source.Errorf(name.Pos, "from 4.8.4 on, BehaviorTree.CPP refuses two SubTrees called %q in one tree; rename one, or remove its name", name.Value)
			f.refuse(n.Element, finding.Relate(first, "this is the first"))
			continue
		}
		named[nameIn{n.tree, name.Value}] = name.Pos
		if name.Value == "" && n.tree.Get(upgrade.IDAttr) == f.Root.Get(upgrade.MainAttr) {
			f.refusef(n.Element, name.Pos, "from 4.8.4 on, BehaviorTree.CPP refuses an empty name on a SubTree of the main tree; remove it")
		}
	}
}

// checkEmptyDefaults heeds only a model that the robot is sure to load: one beside the call or beside the tree.
func (f *writtenFile) checkEmptyDefaults(call writtenNode) {
	id := call.Get(upgrade.IDAttr)
	tree, model := f.project.Trees[id], f.project.Models[id]
	if tree == nil || model == nil || upgrade.IsTrue(call.Element, def.AutoRemap) || model.Pos.File() != f.Name && model.Pos.File() != tree.Pos.File() {
		return
	}
	for _, port := range tree.Ports {
		if port.HasDefault && port.Default == "" && call.Attr(port.Name) == nil {
			f.refusef(call.Element, call.Pos, "BehaviorTree.CPP 4 takes an empty default for none, and refuses a call of %q that lacks the port %q; give the port", id, port.Name)
		}
	}
}
