// Package wiring finds, without running a tree, which nodes read and write which entries, and which trees call which.
package wiring

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Mention is one place where a node names a key. A write that needs the entry to be set already counts as a read alone.
type Mention struct {
	Key           string
	Port          string // the attribute's name
	Pos           source.Pos
	Reads, Writes bool
	Unsure        bool // no model says which
	Updates       bool // it reads, and writes back
	Assigns       bool // with a script's =, which needs an entry that is set or bound to a port
	InScript      bool
	MayBeLeftOut  bool // the script need not evaluate it, or the port does not need a value
	IsBare        bool // it is a literal; some nodes take the name of the entry that they write
}

// Mentions lists the entries that a bound node certainly reads or may write.
func Mentions(n *def.Node, enums value.Enums) (all []Mention) {
	for _, a := range n.Attrs {
		port := n.Impl.Port(a.Name)
		key, isKey := a.Key()
		isInput := port != nil && port.Direction == spec.Input
		switch {
		case a.IsScript() || port != nil && port.IsScript() && !isKey:
			all = append(all, scriptMentions(a, enums)...)
		case !a.IsPort() || n.IsSubTree() || LooksLikeObject(a.Text):
		case port != nil && port.IsKey():
			all = append(all, Mention{
				Key: cmp.Or(key, strings.TrimSpace(a.Text)), Port: a.Name, Pos: a.Pos,
				Reads: port.Role == spec.Watches, Writes: port.Role == spec.Sets, MayBeLeftOut: true,
			})
		case isKey:
			all = append(all, Mention{Key: key, Port: a.Name, Pos: a.Pos, Reads: isInput, Writes: !isInput, Unsure: port == nil})
		case !n.Impl.HasCode() && !isInput:
			all = append(all, Mention{Key: a.Text, Port: a.Name, Pos: a.Pos, Writes: true, Unsure: port == nil, IsBare: true})
		}
	}
	for _, port := range n.Impl.Ports {
		byDefault, given := def.Attr{Name: port.Name, Text: port.Default}, n.Attr(port.Name)
		if key, ok := byDefault.Key(); ok && port.Direction != spec.Input && (given == nil || given.IsBlank()) {
			all = append(all, Mention{Key: key, Port: port.Name, Pos: n.Pos, Writes: true})
		}
	}
	return all
}

func scriptMentions(a def.Attr, enums value.Enums) (all []Mention) {
	code, err := script.Parse(a.Text)
	if err != nil {
		return nil
	}
	for _, use := range code.Uses() {
		if _, isEnum := enums[use.Name]; !use.Writes && isEnum {
			continue
		}
		before := a.Text[:use.Offset]
		all = append(all, Mention{
			Key: use.Name, Port: a.Name, Pos: a.PosAt(use.Offset), InScript: true,
			Reads: use.Reads && !MayBeEnum(use.Name), Writes: use.Writes && !use.Reads, Updates: use.Writes && use.Reads,
			Assigns:      use.Writes && strings.HasPrefix(strings.TrimSpace(a.Text[use.Offset+len(use.Name):]), "="),
			MayBeLeftOut: strings.Contains(before, "&&") || strings.Contains(before, "||") || strings.Contains(before, "?"),
		})
	}
	return all
}

// MayBeEnum reports whether a name is spelled as programs spell their enums: IDLE, Idle or kIdle.
func MayBeEnum(name string) bool {
	name = strings.TrimPrefix(name, "k")
	return name != "" && unicode.IsUpper(rune(name[0]))
}

// objectStart matches the first field of an object in JSON, Python or YAML.
var objectStart = regexp.MustCompile(`^\{\s*(("[^"]*"|'[^']*')\s*:|\w+\s*:(\s|[^:].*,))`)

// LooksLikeObject reports whether a text in braces is meant as JSON, and not as a key.
func LooksLikeObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasSuffix(text, "}") && strings.Contains(text, ":") && objectStart.MatchString(text)
}
