package upgrade

import (
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// How a target that has BehaviorTree.CPP 3 reads a file, where that differs from how we do.

// Version4Names reports the names in a <BehaviorTree>, as it was written, that such a target does not have.
// What it lacks under every name is the compiler's to report.
func Version4Names(tree *xmldoc.Element, c Context) error {
	if !c.Target.In(spec.Version3) {
		return nil
	}
	var mistakes source.List
	refuse := func(pos source.Pos, name, old, advice string) {
		mistake := source.Errorf(pos, "%v has BehaviorTree.CPP 3, in which %s is called %s%s", c.Target, name, old, advice)
		if advice == "" {
			mistake.Fix = source.Rename(pos, name, old)
		}
		mistakes.Add(mistake)
	}
	for e := range tree.Descendants() {
		switch id := TypeID(e); {
		case c.Own(id):
		case id == renamedTypes[sequenceStar]:
			refuse(e.Pos, id, sequenceStar, "")
		case id == parallel:
			for _, names := range renamedParallelPorts {
				if a := e.Attr(names[1]); a != nil && names[0] != oldestThreshold {
					refuse(a.Pos, a.Name, names[0], "")
				}
			}
		case IsSubTree(e) && e.Attr(def.AutoRemap) != nil:
			refuse(e.Attr(def.AutoRemap).Pos, def.AutoRemap, oldAutoRemap, ", and needs a <"+subTreePlus+">")
		}
	}
	return mistakes.Err()
}

// remapAsVersion3 takes every value on a plain <SubTree> for the name of an entry, braces and all.
func remapAsVersion3(call *xmldoc.Element, target spec.Target, warnings *source.List) {
	call.Remove(def.AutoRemap)
	for i, a := range call.Attrs {
		if key, braced := asDef(a).Key(); braced && IsPortName(a.Name) {
			warnings.Addf(a.Pos, "in %v a <SubTree> takes the braces for part of the entry's name, so %s does not get {%s}; write %[2]s=%[3]q, or use a <%[4]s>",
				target, a.Name, key, subTreePlus)
			call.Attrs[i].Value = "{(" + key + ")}" // no key can hold braces
		}
	}
	braceKeys(call, nil, warnings)
}
