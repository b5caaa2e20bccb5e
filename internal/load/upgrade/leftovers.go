package upgrade

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Retirer deals with what the engine still runs but BehaviorTree.CPP 4 does not, in files that have been through Rewrite.
type Retirer struct {
	types *catalog.Catalog
	all   func() definitions
}

// NewRetirer is given the <root> of every file that is upgraded, or included by one that is.
func NewRetirer(roots []*xmldoc.Element, types *catalog.Catalog) *Retirer {
	return &Retirer{types, sync.OnceValue(func() definitions { return definitionsIn(roots) })}
}

// retiring is the work on one file.
type retiring struct {
	*Retirer
	visible       []*xmldoc.Element
	wasOld        bool
	near          func() definitions
	builtinWrites func() map[string][]builtinWrite // by key
	verdicts      map[string]error                 // of checkKeys
	notices       *source.List
	left          source.List
}

// Retire replaces what it can without changing the meaning, and returns the rest. visible holds the file's <root>,
// and then those of the files that it includes. wasOld is what IsOld said before Rewrite.
func (r *Retirer) Retire(visible []*xmldoc.Element, wasOld bool, notices *source.List) (left []*source.Error) {
	f := &retiring{Retirer: r, visible: visible, wasOld: wasOld, verdicts: map[string]error{}, notices: notices}
	f.near = sync.OnceValue(func() definitions { return definitionsIn(visible) })
	f.builtinWrites = sync.OnceValue(f.findBuiltinWrites)
	root, stillShared := visible[0], false
	for _, e := range Nodes(root) {
		if !r.types.IsOwn(TypeID(e)) {
			f.node(e)
		}
		stillShared = stillShared || IsSubTree(e) && isShared(e)
	}
	for model := range Models(root) {
		if IsSubTree(model) {
			model.RemoveChildren(func(port *xmldoc.Element) bool {
				return port.Get(NameAttr) == oldAutoRemap || port.Get(NameAttr) == def.SharedBlackboard && !stillShared
			})
		}
	}
	return source.Split(f.left.Err())
}

func (f *retiring) node(e *xmldoc.Element) {
	id := TypeID(e)
	switch kind, isCheck := checkKinds[id]; {
	case isCheck && !f.wasOld && f.near().models[id] != nil: // the program has brought it along to version 4
	case isCheck:
		if err := f.replaceCheck(e, kind); err != nil {
			f.left.Addf(e.Pos, "%s is left, and BehaviorTree.CPP 4 has no such node: %v", id, err)
		}
	case IsSubTree(e):
		f.retireSharing(e)
		if a := e.Attr(def.SharedBlackboard); a != nil && !isShared(e) {
			f.left.Addf(a.Pos, "%s is left: %q is not true or false", a.Name, a.Value)
		}
	case id == parallel:
		for _, names := range renamedParallelPorts {
			if a := e.Attr(names[0]); a != nil {
				f.left.Addf(a.Pos, "%s is left, and BehaviorTree.CPP 4 has no such port: %s is given too, so remove one", a.Name, names[1])
			}
		}
	case id == reactiveSequence && f.wasOld:
		for _, child := range e.Children {
			f.moveTypeToTag(child)
		}
	}
}

// moveTypeToTag is for the children of a ReactiveSequence, which from 4.7 on may not be written as <Action ID="…">.
func (f *retiring) moveTypeToTag(e *xmldoc.Element) {
	id := TypeID(e)
	switch {
	case !IsCategory(e.Name):
		return
	case !xmldoc.IsName(id) || IsCategory(id) || slices.Contains([]string{def.SubTreeType, subTreePlus}, id):
		f.notices.Addf(e.Pos, "%q cannot be a tag, so from 4.7 on BehaviorTree.CPP refuses it under a %s; rename it", id, reactiveSequence)
		return
	}
	if _, models := f.definitionsOf(id); e.Name == string(spec.Condition) && models == nil && f.types.Type(id) == nil {
		f.notices.Addf(e.Pos, "%s becomes a tag, as a %s needs from 4.7 on; give it a model, so that bt still knows it for a condition", id, reactiveSequence)
	}
	setTag(e, id)
}

// setTag writes a node's type as its tag.
func setTag(e *xmldoc.Element, typeID string) {
	if IsCategory(e.Name) {
		e.Remove(IDAttr)
	}
	e.Name = typeID
}

// stockPort returns a port of a built-in's or Nav2's node, or else one without a role.
func (f *retiring) stockPort(e *xmldoc.Element, name string) *spec.Port {
	if t := f.types.Stock(TypeID(e)); t != nil {
		return cmp.Or(t.Port(name), &spec.Port{})
	}
	return &spec.Port{}
}
