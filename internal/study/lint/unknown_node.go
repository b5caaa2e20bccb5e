package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

var unknownNode = &rule{
	name: "unknown-node",
	help: "The node's type is neither built in nor in the model, so the program will refuse the tree. Only --model is taken as complete. Without it, this is a warning only for what looks like a typo, and otherwise a note.",
	bad:  "<Drivee/>",
	good: "<Drive/>",
	check: func(p *pass, n *node) {
		if n.model != nil {
			return
		}
		var names, suspects []string
		for _, types := range []map[string]*def.Type{p.Models, inside.Builtins(), stock.Types} {
			for id, t := range types {
				names = append(names, id)
				// A declared type that is in use elsewhere is more likely a relative than the intended one.
				if isLeaf := t.Category == def.Action || t.Category == def.Condition; isLeaf == (len(n.children) == 0) &&
					t.Category != def.SubTree && (t.Builtin && (!isLeaf || strings.EqualFold(n.Type, id)) || !t.Builtin && !p.used[id]) && isSlip(n.Type, id) {
					suspects = append(suspects, id)
				}
			}
		}
		const message = "the node type %q is neither built in nor in a model%s"
		hint := cmp.Or(source.Suggest(n.Type, slices.Values(names)), "; add it to the model")
		switch {
		case p.complete || len(suspects) > 0:
			p.report(n, n.Pos, Warning, message, n.Type, hint)
		case len(p.Models) > 0:
			p.report(n, n.Pos, Note, message, n.Type, hint)
		}
	},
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
