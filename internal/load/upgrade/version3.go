package upgrade

import (
	"cmp"
	"strings"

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

// readAsVersion3 rewrites the keys of a node, and its flags if it is a call. It trims nothing,
// so that the compiler sees the spaces that such a target would.
func readAsVersion3(e *xmldoc.Element, target spec.Target, warnings *source.List) {
	isPlainCall := e.Name == def.SubTreeType && !isShared(e)
	if e.Name == subTreePlus {
		if isShared(e) {
			warnings.Addf(e.Attr(def.SharedBlackboard).Pos, "in %v a <%s> ignores %s; use %s, or a <SubTree>", target, subTreePlus, def.SharedBlackboard, oldAutoRemap)
		}
		e.Remove(def.SharedBlackboard)
	}
	if IsSubTree(e) {
		renameCall(e)
	}
	if isPlainCall {
		e.Remove(def.AutoRemap)
	}
	node := def.Node{OldCall: IsSubTree(e)}
	for i := range e.Attrs {
		a := &e.Attrs[i]
		if a.Name == NameAttr || a.Name == IDAttr || !node.Passes(asDef(*a)) {
			continue
		}
		if strings.HasPrefix(a.Value, "${") && strings.HasSuffix(a.Value, "}") && a.Value != "${}" {
			a.Value = a.Value[len("$"):]
		}
		if isPlainCall {
			remapAsVersion3(a, target, warnings)
		}
	}
}

// No key can hold braces or be empty, so such a name gets parentheses.
var parenthesize = strings.NewReplacer("{", "(", "}", ")")

// remapAsVersion3 takes a value on a plain <SubTree> for the name of an entry, braces and all.
func remapAsVersion3(a *xmldoc.Attr, target spec.Target, warnings *source.List) {
	if key, braced := asDef(*a).Key(); braced {
		warnings.Addf(a.Pos, "in %v a <SubTree> takes the braces for part of the entry's name, so %s does not get {%s}; write %[2]s=%[3]q, or use a <%[4]s>",
			target, a.Name, key, subTreePlus)
	}
	a.Value = "{" + cmp.Or(parenthesize.Replace(a.Value), "(blank)") + "}"
}
