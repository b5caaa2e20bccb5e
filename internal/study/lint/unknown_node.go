package lint

import (
	"iter"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var unknownNode = &rule{
	name: "unknown-node",
	help: "The node's type is neither built in nor in the model, so the program will refuse the tree. Only --model is taken as complete. Without it, this is a warning only for what looks like a typo, and otherwise a note.",
	bad:  "<Drivee/>",
	good: "<Drive/>",
	check: func(p *pass, n *node) {
		if p.lacksType(n) {
			p.report(n, n.Pos, Warning, "the program's model has no node type %q, so the program will refuse the tree; give the type to its loader and to WriteModels", n.Type)
		}
		if n.Impl.IsDescribed() || slices.ContainsFunc(p.setup.Settings.StandIns, func(s project.StandIn) bool { return s.Type == n.Type }) {
			return
		}
		if lack := nav2leaves.Lack(n.Node, p.Catalog.Target()); lack != "" {
			p.report(n, n.Pos, Warning, "%s", lack)
		} else if g := p.guessAt(typeUse{n.Type, len(n.children) == 0}); g.severity != "" {
			finding := source.Errorf(n.Pos, "the node type %q is neither built in nor in a model", n.Type)
			finding = finding.Suggest(n.Type, slices.Values(g.meant), "; add it to the model")
			if !g.isSure {
				finding.Fix = nil
			}
			p.add(n, g.severity, finding)
		}
	},
}

// lacksType reports whether n's type is one that the check knows from elsewhere, and that is missing
// from models which a Go program wrote of all its types.
func (p *pass) lacksType(n *node) bool {
	return p.isProgramKnown && n.Impl.IsDescribed() && !n.Impl.IsBuiltin() && p.given.Models[n.Type] == nil
}

type typeUse struct {
	id     string
	isLeaf bool
}

// A guess is what to say of the nodes of an unknown type.
type guess struct {
	severity Severity // "" to say nothing
	meant    []string // the known ID that is nearest, if one is near
	isSure   bool     // that is only a slip away, and takes children if and only if these nodes have any
}

func (u *unit) guessAt(use typeUse) guess {
	g, known := u.guesses[use]
	if known {
		return g
	}
	if u.given != nil || u.looksMisspelt(use) {
		g.severity = Warning
	} else if u.Catalog.HasModels() {
		g.severity = Note
	}
	var id string
	if g.severity != "" {
		id = u.typeHints.Nearest(use.id, u.Catalog.IDs((*def.Type).IsDescribed))
	}
	if id != "" {
		t := u.Catalog.Type(id)
		g.meant, g.isSure = []string{id}, g.severity == Warning && isSlip(use.id, id) && t != nil && t.Category.IsLeaf() == use.isLeaf
	}
	u.guesses[use] = g
	return g
}

func (u *unit) looksMisspelt(use typeUse) bool {
	for id := range u.typeIDs.near(use.id) {
		t := u.Catalog.Type(id)
		if t == nil || t.Category.IsLeaf() != use.isLeaf || t.Category == spec.SubTree || !isSlip(use.id, id) {
			continue
		}
		// A declared type that is in use elsewhere is more likely a relative than the intended one.
		if t.IsBuiltin() && (!use.isLeaf || strings.EqualFold(use.id, id)) || !t.IsBuiltin() && !u.UsedTypes()[id] {
			return true
		}
	}
	return false
}

// A slipIndex finds the names that may be a slip apart from another. Two such names are the same
// in lower case once each has lost at most one letter.
type slipIndex struct {
	names       map[string]bool
	byShortened map[string][]string
}

func (x *slipIndex) add(name string) {
	if x.names == nil {
		x.names, x.byShortened = map[string]bool{}, map[string][]string{}
	}
	if !x.names[name] {
		x.names[name] = true
		for _, form := range shortened(name) {
			x.byShortened[form] = append(x.byShortened[form], name)
		}
	}
}

func (x *slipIndex) near(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, form := range shortened(name) {
			for _, other := range x.byShortened[form] {
				if !yield(other) {
					return
				}
			}
		}
	}
}

// shortened returns a name in lower case, and that with each letter left out, unless it is too long to have been typed.
func shortened(name string) []string {
	const longest = 100
	name = strings.ToLower(name)
	forms := []string{name}
	for i := 0; i < len(name) && len(name) <= longest; i++ {
		if name[i] < '0' || name[i] > '9' {
			forms = append(forms, name[:i]+name[i+1:])
		}
	}
	return forms
}

// isSlip reports whether two names differ only in case, or by one letter added, dropped or swapped.
// A changed letter or a digit tells relatives apart, as in MoveX and MoveY.
func isSlip(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (len(a+b) <= 1 || swapped) && !strings.ContainsAny(a+b, "0123456789")
}
