package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var noSuchChild = &rule{
	name: "no-such-child",
	help: "The tree writes a text to the entry by which a ChooseSubTree picks its child, and no child has that name. If there is a default, only a text that looks like a typo is reported.",
	bad:  "<Sequence>\n  <Script code=\"job := 'Drve'\"/>\n  <ChooseSubTree tree=\"{job}\"><Drive/><Beep/></ChooseSubTree>\n</Sequence>",
	good: "<Sequence>\n  <Script code=\"job := 'Drive'\"/>\n  <ChooseSubTree tree=\"{job}\"><Drive/><Beep/></ChooseSubTree>\n</Sequence>",
	check: func(p *pass, n *node) {
		picks := n.Attr(n.rules.NameFor(spec.Picks))
		if !n.is(spec.ByName) || picks == nil {
			return
		}
		key, isKey := picks.Key()
		if !isKey {
			return
		}
		children, outcome := p.outline.ChildNames(n.index), "faults"
		var names []string
		for _, child := range children {
			names = append(names, child.Name)
		}
		hasDefault := n.rules.Text(spec.Otherwise) != ""
		if hasDefault {
			outcome = "takes its default"
		}
		for _, written := range p.textsWrittenTo(p.outline.Resolve(n.scope, key)) {
			_, isNumber := p.Enums.Number(written.Text) // which may be another spelling of a name
			if isNumber || slices.Contains(names, written.Text) || hasDefault && source.Nearest(written.Text, slices.Values(names)) == "" {
				continue
			}
			p.add(n, Warning, source.Errorf(written.Pos, "%s %s if it finds %q in {%s}, since no child is called that%s",
				n, outcome, written.Text, key, outline.SuggestChild(written.Text, children)).Relate(picks.Pos, "the child is picked here"))
		}
	},
}

// textsWrittenTo lists the literals that a call, a script or a built-in puts in an entry.
func (p *pass) textsWrittenTo(entry outline.Entry) (texts []def.Attr) {
	if literal, ok := p.entries.literals[entry]; ok {
		texts = append(texts, literal)
	}
	for _, use := range p.entries.uses[entry] {
		a, copied := use.node.Attr(use.Port), use.node.Attr(use.node.rules.NameFor(spec.Copies))
		switch {
		case !use.Writes || a == nil:
		case use.InScript:
			code, _ := script.Parse(a.Text) // a mention comes only from a script that parses
			for _, name := range code.Uses() {
				if name.Writes && a.PosAt(name.Offset) == use.Pos {
					for _, text := range code.TextsAssignedAt(name.Offset) {
						texts = append(texts, def.Attr{Text: text, Pos: use.Pos})
					}
				}
			}
		case copied != nil:
			if _, isKey := copied.Key(); !isKey {
				texts = append(texts, *copied)
			}
		}
	}
	return texts
}
