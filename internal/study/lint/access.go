package lint

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An access is one mention of a key. A write that needs the entry to be set already counts as a read alone.
type access struct {
	key           string
	port          string // the attribute's name
	pos           source.Pos
	node          *node
	entry         outline.Entry
	reads, writes bool
	unsure        bool // no model says which
	assigns       bool // with a script's =, which needs an entry that is set or bound to a port
	inScript      bool
	mayBeLeftOut  bool // the script need not evaluate it, or the port does not need a value
	isBare        bool // it is a literal; some nodes take the name of the entry that they write
}

func (a *access) surelyWrites() bool { return a.writes && !a.unsure }

// mayBeEnum reports whether a name is spelled as programs spell their enums: IDLE, Idle or kIdle.
func mayBeEnum(name string) bool {
	name = strings.TrimPrefix(name, "k")
	return name != "" && unicode.IsUpper(rune(name[0]))
}

var namePattern = regexp.MustCompile(`^[@\pL_][\pL\d_]*([/.:-]+[\pL\d_]+)*$`)

// isName reports whether a text reads as the name of an entry rather than as a value.
func isName(text string) bool {
	_, isBool := value.ParseBool(text)
	return !isBool && namePattern.MatchString(text)
}

// listAccesses lists the entries that n certainly reads or may write.
func (n *node) listAccesses(enums value.Enums) (all []access) {
	for _, a := range n.Attrs {
		port := n.rules.Port(a.Name)
		key, isKey := a.Key()
		isInput := port != nil && port.Direction == spec.Input
		switch {
		case a.IsScript() || port != nil && port.IsScript() && !isKey:
			all = append(all, scriptAccesses(a, enums)...)
		case !a.IsPort() || n.IsSubTree() || looksLikeObject(a.Text):
		case port != nil && port.IsKey():
			all = append(all, access{
				key: cmp.Or(key, strings.TrimSpace(a.Text)), port: a.Name, pos: a.Pos,
				reads: port.Role == spec.Watches, writes: port.Role == spec.Sets, mayBeLeftOut: true,
			})
		case isKey:
			all = append(all, access{key: key, port: a.Name, pos: a.Pos, reads: isInput, writes: !isInput, unsure: port == nil})
		case !n.Impl.HasCode() && !isInput:
			all = append(all, access{key: a.Text, port: a.Name, pos: a.Pos, writes: true, unsure: port == nil, isBare: true})
		}
	}
	for _, port := range n.rules.Ports {
		byDefault := def.Attr{Name: port.Name, Text: port.Default}
		if key, ok := byDefault.Key(); ok && port.Direction != spec.Input && !n.has(port.Name) {
			all = append(all, access{key: key, port: port.Name, pos: n.Pos, writes: true})
		}
	}
	return all
}

func scriptAccesses(a def.Attr, enums value.Enums) (all []access) {
	code, err := script.Parse(a.Text)
	if err != nil {
		return nil
	}
	for _, use := range code.Uses() {
		if _, isEnum := enums[use.Name]; !use.Writes && isEnum {
			continue
		}
		before := a.Text[:use.Offset]
		all = append(all, access{
			key: use.Name, port: a.Name, pos: a.PosAt(use.Offset), inScript: true,
			reads: use.Reads && !mayBeEnum(use.Name), writes: use.Writes && !use.Reads,
			assigns:      use.Writes && strings.HasPrefix(strings.TrimSpace(a.Text[use.Offset+len(use.Name):]), "="),
			mayBeLeftOut: strings.Contains(before, "&&") || strings.Contains(before, "||") || strings.Contains(before, "?"),
		})
	}
	return all
}
