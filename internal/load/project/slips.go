package project

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// tagsWithID are the tags whose ID attribute says what the node is.
var tagsWithID = []spec.Category{spec.Action, spec.Condition, spec.Control, spec.Decorator, spec.SubTree}

func warnOfRootAttrs(root *xmldoc.Element, warnings *source.List) {
	for _, a := range root.Attrs {
		if meant := source.Nearest(a.Name, slices.Values(rootAttrs)); meant != "" && !slices.Contains(rootAttrs, a.Name) {
			warnings.Add(misspelt(root, a, meant))
		}
	}
}

func misspelt(e *xmldoc.Element, a xmldoc.Attr, meant string) error {
	mistake := source.Errorf(a.Pos, "the attribute %s is ignored", a.Name).Suggest(a.Name, slices.Values([]string{meant}), "")
	if e.Attr(meant) != nil {
		mistake.Fix = nil
	}
	return mistake
}

// warnOfTagCase keeps <action ID="Move"/> from passing for a node of the type "action".
func (p *part) warnOfTagCase(e *xmldoc.Element) {
	for _, tag := range tagsWithID {
		if e.Name != string(tag) && strings.EqualFold(e.Name, string(tag)) && e.Attr(upgrade.IDAttr) != nil {
			p.warnings.Addf(e.Pos, "<%s> is read as a node of that type, whatever its ID; did you mean <%s>?", e.Name, tag)
		}
	}
}

func (p *part) warnOfText(e *xmldoc.Element) {
	if text, pos := e.Text(); text != "" {
		p.warnings.Addf(pos, "the text %.30q inside <%s> is ignored", text, e.Name)
	}
}

// warnOfNearMiss keeps a misspelt guard from passing for an editor's note.
func (p *part) warnOfNearMiss(e *xmldoc.Element, a xmldoc.Attr) {
	if !isNote(a.Name) {
		return
	}
	hint, known := p.hints[a.Name]
	if !known {
		hint = source.Nearest(a.Name, slices.Values(def.Reserved))
		p.hints[a.Name] = hint
	}
	if hint != "" {
		p.warnings.Add(misspelt(e, a, hint))
	}
}
