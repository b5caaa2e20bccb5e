// Package upgrade rewrites the elements of a tree file of any age as version 4.
// Loading and formatting share the one rewrite, so a formatted file means what the original did.
package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	sequenceStar     = "SequenceStar"
	parallel         = "Parallel"
	reactiveSequence = "ReactiveSequence"
	oldestThreshold  = "threshold"
	failureCount     = "failure_count"
	allChildren      = "-1"
)

var (
	renamedTypes = map[string]string{
		sequenceStar:          "SequenceWithMemory",
		"FallbackStar":        "Fallback",
		"RetryUntilSuccesful": "RetryUntilSuccessful",
	}
	renamedParallelPorts = [][2]string{
		{"success_threshold", "success_count"},
		{oldestThreshold, "success_count"},
		{"failure_threshold", failureCount},
	}
)

// A Context is what the meaning of a file depends on, beyond the file.
type Context struct {
	Own    func(typeID string) bool // the program has this type, so its name and ports are its own affair
	IsTree func(typeID string) bool // no type has this ID, and a tree has
	Target spec.Target
}

// Rewrite turns the <root> of a file into version 4, in place.
func Rewrite(root *xmldoc.Element, c Context, warnings *source.List) {
	old := IsOld(root)
	stampFormat(root, old, warnings)
	for model := range Models(root) {
		if IsSubTree(model) {
			model.Name = def.SubTreeType
		}
	}

	var calls []*xmldoc.Element // those whose bare values were keys in version 3
	var modern *xmldoc.Attr     // the first feature that version 3 did not have
	for tree, e := range Nodes(root) {
		if id := TypeID(e); !c.Own(id) {
			renameType(e, id)
			if callsByType(e, tree, c.IsTree) {
				makeCall(e, TypeID(e))
			}
		}
		if old && modern == nil {
			modern = modernFeature(e)
		}
		if c.Target.In(spec.Version3) {
			readAsVersion3(e, c.Target, warnings)
			continue
		}
		if IsSubTree(e) {
			if old && e.Name != subTreePlus && !isShared(e) {
				calls = append(calls, e)
			}
			renameCall(e)
		}
		dropDollars(e)
	}
	for _, call := range calls {
		braceKeys(call, modern, warnings)
	}
}

// IsOld reports whether a file does not say that it is of version 4 or later.
func IsOld(root *xmldoc.Element) bool {
	switch majorVersion(root) {
	case "", "1", "2", "3":
		return true
	}
	return false
}

func majorVersion(root *xmldoc.Element) string {
	major, _, _ := strings.Cut(strings.TrimSpace(root.Get(FormatAttr)), ".")
	return major
}

func stampFormat(root *xmldoc.Element, old bool, warnings *source.List) {
	switch format := root.Attr(FormatAttr); {
	case format == nil:
		root.Prepend(FormatAttr, "4")
	case old || majorVersion(root) == "4":
		format.Value = "4"
	default:
		e := source.Errorf(format.Pos, "%s %q is not a known format; the file is read as format 4", FormatAttr, format.Value)
		warnings.Add(e.WithFix(format.SetValue("Say that it is format 4", "4").AsSafe()))
	}
}

// Rename gives version 4's names to a node that is known only by its type and its ports. It changes ports in place.
func Rename(id string, ports map[string]string) string {
	if id == subTreePlus {
		return def.SubTreeType
	}
	for _, names := range renamedParallelPorts {
		if text, given := ports[names[0]]; given && id == parallel {
			ports[names[1]] = text
			delete(ports, names[0])
		}
	}
	return cmp.Or(renamedTypes[id], id)
}

func renameType(e *xmldoc.Element, id string) {
	switch current, renamed := renamedTypes[id]; {
	case renamed && IsCategory(e.Name):
		e.Attr(IDAttr).Value = current
	case renamed:
		e.Name = current
	case id == parallel:
		if hasOldestThreshold(e) {
			e.Add(failureCount, allChildren)
		}
		for _, names := range renamedParallelPorts {
			renameAttr(e, names[0], names[1])
		}
	}
}

// hasOldestThreshold reports whether a Parallel is from before it counted failures. It then failed
// only when success was out of reach, whereas today's default is to fail with the first child that does.
func hasOldestThreshold(e *xmldoc.Element) bool {
	return e.Attr(oldestThreshold) != nil && !slices.ContainsFunc(renamedParallelPorts, func(names [2]string) bool {
		return names[0] != oldestThreshold && (e.Attr(names[0]) != nil || e.Attr(names[1]) != nil)
	})
}

// renameAttr leaves an old name that stands beside the new one, for the compiler to report.
func renameAttr(e *xmldoc.Element, old, current string) {
	if a := e.Attr(old); a != nil && e.Attr(current) == nil {
		a.Name = current
	}
}

// callsByType reports whether the type of e, a node of the tree within, is another tree,
// and a SubTree element could say all that e says.
func callsByType(e *xmldoc.Element, within string, isTree func(id string) bool) bool {
	id := TypeID(e)
	return id != within && isTree(id) && len(e.Children) == 0 && !IsSubTree(e) && IsCategory(e.Name) == (e.Attr(IDAttr) != nil)
}

func makeCall(e *xmldoc.Element, id string) {
	if !IsCategory(e.Name) {
		e.Prepend(IDAttr, id)
	}
	e.Name = def.SubTreeType
}

func renameCall(e *xmldoc.Element) {
	e.Name = def.SubTreeType
	renameAttr(e, oldAutoRemap, def.AutoRemap)
	if a := e.Attr(def.SharedBlackboard); a != nil {
		if shared, valid := value.ParseBool(a.Value); valid && !shared || asDef(*a).IsBlank() {
			e.Remove(def.SharedBlackboard)
		}
	}
}

func isShared(e *xmldoc.Element) bool { return IsTrue(e, def.SharedBlackboard) }

// IsTrue reports whether e has a flag, and that is on.
func IsTrue(e *xmldoc.Element, flag string) bool {
	on, valid := value.ParseBool(e.Get(flag))
	return on && valid
}

func modernFeature(e *xmldoc.Element) *xmldoc.Attr {
	for _, a := range e.Attrs {
		_, braced := asDef(a).Key()
		if asDef(a).IsScript() || a.Name == def.AutoRemap || braced && e.Name == def.SubTreeType && IsPortName(a.Name) {
			found := a
			return &found
		}
	}
	return nil
}

// dropDollars turns ${key} into {key}.
func dropDollars(e *xmldoc.Element) {
	for i, a := range e.Attrs {
		if rest, dollar := strings.CutPrefix(strings.TrimSpace(a.Value), "$"); dollar && IsKey(a.Name, a.Value) {
			e.Attrs[i].Value = rest
		}
	}
}

// IsKey reports whether a file's attribute is a port that refers to an entry, as {key} or ${key}.
func IsKey(name, text string) bool {
	braced := strings.TrimPrefix(strings.TrimSpace(text), "$")
	_, isKey := (&def.Attr{Text: braced}).Key()
	return isKey && strings.HasPrefix(braced, "{") && IsPortName(name)
}

// isBare reports whether a is a port's value that version 3 took for a key on a SubTree.
func isBare(a xmldoc.Attr) bool {
	return IsPortName(a.Name) && !asDef(a).IsBlank() && !strings.ContainsAny(a.Value, "{}")
}

func braceKeys(call *xmldoc.Element, modern *xmldoc.Attr, warnings *source.List) {
	for i, a := range call.Attrs {
		key := "{" + strings.TrimSpace(a.Value) + "}"
		switch {
		case !isBare(a):
		case modern == nil:
			call.Attrs[i].Value = key
		default:
			e := source.Errorf(a.Pos, `%s=%q is read as a literal, as line %d uses version 4; for the entry write %q, or for the literal put %s="4" on <root>`,
				a.Name, a.Value, modern.Pos.Line(), key, FormatAttr)
			warnings.Add(e.Relate(modern.Pos, "version 3 did not have this").WithFix(a.SetValue("Refer to the entry "+key, key)))
		}
	}
}
