package lint

import (
	"cmp"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var unknownNode = &rule{
	name: "unknown-node",
	help: "The node's type is neither built in nor in the model, so the program will refuse the tree. Only --model is taken as complete. Without it, this is a warning only for what looks like a typo, and otherwise a note.",
	bad:  "<Drivee/>",
	good: "<Drive/>",
	check: func(p *pass, n *node) {
		const message = "the node type %q is neither built in nor in a model%s"
		if p.lacksType(n) {
			p.report(n, n.Pos, Warning, "the program's model has no node type %q, so the program will refuse the tree; give the type to its loader and to WriteModels", n.Type)
		}
		if n.Impl.IsDescribed() {
			return
		}
		switch hint := cmp.Or(source.Suggest(n.Type, p.Catalog.IDs((*def.Type).IsDescribed)), "; add it to the model"); {
		case p.given != nil || p.looksMisspelt(n):
			p.report(n, n.Pos, Warning, message, n.Type, hint)
		case p.Catalog.HasModels():
			p.report(n, n.Pos, Note, message, n.Type, hint)
		}
	},
}

// lacksType reports whether n's type is one that the check knows from elsewhere, and that is missing
// from models which a Go program wrote of all its types.
func (p *pass) lacksType(n *node) bool {
	return p.isProgramKnown && n.Impl.IsDescribed() && !n.Impl.IsBuiltin() && p.given.Models[n.Type] == nil
}

func (p *pass) looksMisspelt(n *node) bool {
	for t := range p.Catalog.Types() {
		isLeaf := t.Category.IsLeaf()
		if isLeaf != (len(n.children) == 0) || t.Category == spec.SubTree || !isSlip(n.Type, t.ID) {
			continue
		}
		// A declared type that is in use elsewhere is more likely a relative than the intended one.
		if t.IsBuiltin() && (!isLeaf || strings.EqualFold(n.Type, t.ID)) || !t.IsBuiltin() && !p.used[t.ID] {
			return true
		}
	}
	return false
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
