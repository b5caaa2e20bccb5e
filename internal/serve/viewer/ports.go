package viewer

import (
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type port struct {
	Name  string `json:"name"`
	Text  string `json:"text"`
	Key   string `json:"key"` // as the board has it; "" for a literal or a script
	Value any    `json:"value"`
}

// ports lists a node's attributes, with the entries that they name.
func ports(h record.Header, uid int, board map[string]any) []port {
	n, all := h.Nodes[uid-1], []port{}
	for _, name := range slices.Sorted(maps.Keys(n.Attrs)) {
		a := def.Attr{Name: name, Text: n.Attrs[name]}
		p := port{Name: name, Text: a.Text}
		if key, isKey := a.Key(); isKey && a.IsPort() {
			p.Key = resolve(h, n.Parent, key, board)
			p.Value = board[p.Key]
		}
		all = append(all, p)
	}
	return all
}

// resolve follows a key out through the SubTrees above a node. A header does not hold all that
// decides this, such as a model's defaults, so an entry that the board has is taken at its word.
func resolve(h record.Header, parent int, key string, board map[string]any) string {
	target, _ := spec.ParseTarget(h.Target) // none, if it is not known
	for ; parent > 0 && !strings.HasPrefix(key, "@"); parent = h.Nodes[parent-1].Parent {
		caller := h.Nodes[parent-1]
		if caller.Category != string(spec.SubTree) {
			continue
		}
		own := caller.Path.String() + "/" + key
		text, bound := caller.Attrs[key]
		outer, remapped := (&def.Attr{Name: key, Text: text}).Key()
		switch {
		case remapped:
			key = outer
		case target.In(spec.Version3) && isOn(caller, def.AutoRemap) && board[own] == nil: // even a literal, or a _key
		case bound || board[own] != nil:
			return own
		case isOn(caller, def.SharedBlackboard), isOn(caller, def.AutoRemap) && !strings.HasPrefix(key, "_"):
		default:
			return own
		}
	}
	return strings.TrimPrefix(key, "@")
}

func isOn(n record.Node, flag string) bool {
	on, _ := (&def.Node{Attrs: []def.Attr{{Name: flag, Text: n.Attrs[flag]}}}).Flag(flag)
	return on
}
