package lint

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ticktree/ticktree/internal/def"
	"github.com/ticktree/ticktree/internal/source"
	"github.com/ticktree/ticktree/internal/value"
)

var portType = &rule{
	name: "port-type",
	help: "Two ports whose types cannot convert share an entry, or a literal does not spell its port's type. Numbers convert to each other, and text is parsed as any type.",
	bad:  "<Sequence>\n  <Locate pose=\"{goal}\"/>\n  <Drive path=\"{goal}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Locate pose=\"{goal}\"/>\n  <Drive path=\"{route}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for _, a := range n.Attrs {
			port := n.port(a.Name)
			if port == nil || a.IsBlank() {
				continue
			}
			family := typeFamily(port.Type)
			key, isKey := a.Key()
			if !isKey {
				if n.kind == "" && port.Direction != def.Output && family == numbers && !spellsNumber(a.Text) {
					p.report(n, a.Pos, Warning, "%s takes a %s, which %q is not; correct it, or put it in braces if it names an entry", a.Name, port.Type, a.Text)
				}
				continue
			}
			entry := p.outline.Resolve(n.scope, key)
			switch first, seen := p.typed[entry]; {
			case family == "":
			case !seen:
				p.typed[entry] = typedPort{n, port, a.Pos}
			case typeFamily(first.port.Type) != family && (n.kind == "" || first.node.kind == ""):
				p.report(n, a.Pos, Warning, "%s takes {%s} as %s, but port %s of %s (%s:%d) takes it as %s; give them an entry each, or correct the model",
					a.Name, key, port.Type, first.port.Name, first.node.Type, filepath.Base(first.pos.File()), first.pos.Line(), first.port.Type)
			}
		}
	},
}

// A typedPort is the port that first gave an entry a type.
type typedPort struct {
	node *node
	port *def.Port
	pos  source.Pos
}

const numbers = "number"

var (
	// Models spell one type with and without its namespaces, aliases and allocators.
	typeNoise  = regexp.MustCompile(`_?,?<?\s*std::allocator<[^<>]*>|::(Const)?SharedPtr|\w+(::|/)|\b(const|class|struct|shared_ptr)\b|[\s<>_,&*]`)
	numberType = regexp.MustCompile(`^(bool|float\d*|double|size_?t|(unsigned|u)?(char|short|long|int\d*t?)*)$`)
	looseType  = regexp.MustCompile(`^(string|basicstring.*|any|anytypeallowed|void|.*seconds|duration.*)?$`)
)

// typeFamily is equal for types that convert, and "" for one that may convert to anything.
func typeFamily(spelled string) string {
	bare := strings.ToLower(typeNoise.ReplaceAllString(spelled, ""))
	switch {
	case looseType.MatchString(bare):
		return ""
	case numberType.MatchString(bare):
		return numbers
	case strings.Contains(bare, "vector"):
		return "vector" // its items are spelled in too many ways
	}
	return bare
}

func spellsNumber(text string) bool {
	text = strings.TrimSpace(text)
	_, isNumber := value.ParseNumber(text)
	_, isBool := value.ParseBool(text)
	return isNumber || isBool || mayBeEnum(text) || strings.Contains(text, "$") // a template's placeholder
}
