package lint

import (
	"regexp"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// An access is a mention of a key, in one use of its node.
type access struct {
	wiring.Mention
	node  *node
	entry outline.Entry
}

func (a *access) surelyWrites() bool { return a.Writes && !a.Unsure }

var namePattern = regexp.MustCompile(`^[@\pL_][\pL\d_]*([/.:-]+[\pL\d_]+)*$`)

// isName reports whether a text reads as the name of an entry rather than as a value.
func isName(text string) bool {
	_, isBool := value.ParseBool(text)
	return !isBool && namePattern.MatchString(text)
}
