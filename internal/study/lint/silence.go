package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// directive begins a comment that silences rules on the node after it.
const directive = "bt:ignore"

// silenced lists the names in n's comments. What follows a colon is the writer's reason.
func silenced(n *def.Node) []string {
	var names []string
	for _, comment := range n.Comments {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(comment), directive); ok {
			rest, _, _ = strings.Cut(rest, ":")
			words := strings.Fields(strings.ReplaceAll(rest, ",", " "))
			if len(words) == 0 {
				words = []string{""}
			}
			names = append(names, words...)
		}
	}
	return names
}

func (f findings) checkComments(n *def.Node) {
	for _, name := range silenced(n) {
		if names := RuleNames(); !slices.Contains(names, name) {
			hint := cmp.Or(source.Suggest(name, slices.Values(names)), "; write <!-- "+directive+" RULE: reason -->")
			f.add(n.Pos, Warning, commentRule, fmt.Sprintf("the comment before this node silences %q, which is no rule%s", name, hint))
		}
	}
}
