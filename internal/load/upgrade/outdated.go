package upgrade

import (
	"fmt"
	"iter"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Outdated lists what Rewrite would change in a file, and a robot would refuse or read otherwise.
// The robot has BehaviorTree.CPP 3.8 if version is spec.Version3, and otherwise 4.
func Outdated(root *xmldoc.Element, c Context, version spec.Targets) iter.Seq2[*xmldoc.Element, *source.Error] {
	return func(yield func(*xmldoc.Element, *source.Error) bool) {
		o := outdated{Context: c, isOld: IsOld(root), isVersion3: version == spec.Version3, loader: "BehaviorTree.CPP 4"}
		if o.isVersion3 {
			o.loader = "BehaviorTree.CPP 3.8"
		}
		o.bareIsKey = o.isOld && !hasModernFeature(root)
		for tree, e := range Nodes(root) {
			o.found = o.found[:0]
			o.node(e, tree)
			for _, mistake := range o.found {
				if !yield(e, mistake) {
					return
				}
			}
		}
	}
}

type outdated struct {
	Context
	loader                       string
	isOld, bareIsKey, isVersion3 bool
	found                        []*source.Error // in one node
}

func hasModernFeature(root *xmldoc.Element) bool {
	for _, e := range Nodes(root) {
		if modernFeature(e) != nil {
			return true
		}
	}
	return false
}

func (o *outdated) addf(pos source.Pos, fix *source.Fix, format string, args ...any) {
	if fix != nil && o.isOld && !o.isVersion3 { // a robot with version 3 may load this file too
		fix.Safe = false
	}
	o.found = append(o.found, source.Errorf(pos, "%s %s", o.loader, fmt.Sprintf(format, args...)).WithFix(fix))
}

// unlessOld withholds a fix that could change what the bare values on an old file's SubTrees mean.
func (o *outdated) unlessOld(fix *source.Fix) *source.Fix {
	if o.isOld {
		return nil
	}
	return fix
}

func (o *outdated) node(e *xmldoc.Element, tree string) {
	switch id := TypeID(e); {
	case o.Own(id):
	case renamedTypes[id] != "" && (!o.isVersion3 || id != sequenceStar):
		o.addf(e.Pos, source.Rename(e.Pos, id, renamedTypes[id]).AsSafe(), "has no %s; write %s", id, renamedTypes[id])
	case id == parallel:
		o.parallelPorts(e)
	case callsByType(e, tree, o.IsTree) && (!o.isVersion3 || !IsCategory(e.Name)):
		o.addf(e.Pos, nil, "does not take a tree's ID for a node type; write <%s ID=%q>", def.SubTreeType, id)
	}
	if o.isVersion3 {
		return
	}
	if IsSubTree(e) {
		o.call(e)
	}
	for _, a := range e.Attrs {
		if key, dollar := strings.CutPrefix(strings.TrimSpace(a.Value), "$"); dollar && IsKey(a.Name, a.Value) {
			o.addf(a.Pos, o.unlessOld(a.SetValue("Remove the $", key)), "reads ${…} as a literal; remove the $ to refer to the entry")
		}
	}
}

func (o *outdated) parallelPorts(e *xmldoc.Element) {
	successes, failures := renamedParallelPorts[0], renamedParallelPorts[2]
	if hasOldestThreshold(e) {
		name, more := successes[1], fmt.Sprintf("%s=%q", failures[1], allChildren)
		if o.isVersion3 {
			name, more = successes[0], fmt.Sprintf("%s=%q", failures[0], allChildren)
		}
		at := e.Attr(oldestThreshold).Pos
		fix := source.Rename(at, oldestThreshold, name).AsSafe()
		if fix != nil {
			fix.Edits = append(fix.Edits, source.Edit{Pos: at.End(), Text: " " + more})
		}
		o.addf(at, fix, "has no port %s on a %s; write %s, and add %s to keep its meaning", oldestThreshold, parallel, name, more)
		return
	}
	for _, names := range renamedParallelPorts {
		old, current := names[0], names[1]
		if o.isVersion3 && old == oldestThreshold {
			current = successes[0]
		}
		if a := e.Attr(old); a != nil && e.Attr(current) == nil && (!o.isVersion3 || old == oldestThreshold) {
			o.addf(a.Pos, source.Rename(a.Pos, old, current).AsSafe(), "has no port %s on a %s; write %s", old, parallel, current)
		}
	}
}

func (o *outdated) call(e *xmldoc.Element) {
	if e.Name == subTreePlus {
		o.addf(e.Pos, o.unlessOld(source.Rename(e.Pos, subTreePlus, def.SubTreeType).AsSafe()), "has no %s; write %s", subTreePlus, def.SubTreeType)
	}
	for _, a := range e.Attrs {
		isOn, _ := value.ParseBool(a.Value)
		switch {
		case a.Name == oldAutoRemap && isOn && e.Attr(def.AutoRemap) == nil:
			o.addf(a.Pos, o.unlessOld(source.Rename(a.Pos, a.Name, def.AutoRemap)), "ignores %s, so the subtree gets none of its caller's entries; write %s", a.Name, def.AutoRemap)
		case a.Name == def.SharedBlackboard && isOn && !IsTrue(e, def.AutoRemap):
			o.addf(a.Pos, nil, "ignores %s, so the subtree gets none of its caller's entries; write %s, which shares all but the keys that begin with _", a.Name, def.AutoRemap)
		case o.bareIsKey && e.Name != subTreePlus && !isShared(e) && isBare(a):
			o.addf(a.Pos, nil, "reads a value without braces on a %s as a literal, where version 3 read an entry; upgrade the file with bt fmt -w", def.SubTreeType)
		}
	}
}
