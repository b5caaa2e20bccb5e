package lint

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var portType = &rule{
	name: "port-type",
	help: "Two ports whose types cannot convert share an entry, or a literal does not spell its port's type. An empty text is no number. Numbers convert to each other, and text is parsed as any type.",
	bad:  "<Sequence>\n  <Locate pose=\"{goal}\"/>\n  <Drive path=\"{goal}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Locate pose=\"{goal}\"/>\n  <Drive path=\"{route}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for _, a := range n.Attrs {
			port := n.rules.Port(a.Name)
			if port == nil {
				continue
			}
			if a.IsBlank() {
				p.checkBlank(n, a, port)
				continue
			}
			family := typeFamily(port.Type)
			key, isKey := a.Key()
			if !isKey {
				if n.Impl.Exact && port.Direction != spec.Output {
					p.doubt(n, a, port)
				} else if !n.isCompiled() && p.misfits(a.Text, port) {
					advice := cureOfMisfit(a.Text)
					p.add(n, Warning, n.causedByPort(a.Name+advice, source.Errorf(a.Pos, "%q is not a value of %s's type, %s; %s", a.Text, a.Name, port.Type, advice)))
				}
				continue
			}
			entry := p.outline.Resolve(n.scope, key)
			if given, ok := p.entries.literals[entry]; ok && !p.entries.written[entry] && p.misfits(given.Text, port) {
				p.add(n, Warning, causedBy(given.Pos, "", source.Errorf(given.Pos, "%q is not a value of the type %s, as which port %s of %s (%s:%d) reads it; %s",
					given.Text, port.Type, a.Name, n.Type, filepath.Base(a.Pos.File()), a.Pos.Line(), cureOfMisfit(given.Text)).
					Relate(a.Pos, "the port that reads it")))
			}
			switch first, seen := p.typed[entry]; {
			case family == "":
			case !seen:
				p.typed[entry] = typedPort{n, port, a.Pos}
			case typeFamily(first.port.Type) != family && (!n.isCompiled() || !first.node.isCompiled()):
				pair := []string{n.Type + " " + a.Name, first.node.Type + " " + first.port.Name}
				p.add(n, Warning, causedBy(source.Pos{}, slices.Min(pair)+" "+slices.Max(pair), source.Errorf(a.Pos, "%s takes {%s} as %s, but port %s of %s (%s:%d) takes it as %s; give them an entry each, or correct the model",
					a.Name, key, port.Type, first.port.Name, first.node.Type, filepath.Base(first.pos.File()), first.pos.Line(), first.port.Type).
					Relate(first.pos, "here it is %s", first.port.Type)))
			}
		}
	},
}

// checkBlank speaks of a number that is left empty. Here that means the default, as it does to a Go program.
func (p *pass) checkBlank(n *node, a def.Attr, port *spec.Port) {
	if n.Impl.Exact || !p.mayBeForRobot(n) || n.Impl.Origin == spec.Ticktree || port.Direction == spec.Output || typeFamily(port.Type) != numbers {
		return
	}
	severity, outcome, advice := Warning, "BehaviorTree.CPP refuses the file", "give it a value"
	if p.isVersion3(n) { // it converts a literal only if the node asks for it
		severity, outcome = Note, "the node cannot read it"
	}
	var fix *source.Fix
	if port.HasDefault && port.Default != "" && !strings.ContainsAny(port.Default, `"'<&`) {
		advice += ", or remove it to get the default, " + port.Default
		if start := a.PosAt(0); strings.HasPrefix(start.Rest(), a.Text) {
			fix = source.Replace("Write the default, "+port.Default, start.Cover(len(a.Text)), port.Default)
		}
	}
	p.add(n, severity, n.causedByPort(a.Name, source.Errorf(a.Pos, "%s of %s is empty, which is no %s, so %s; %s", a.Name, n.Type, port.Type, outcome, advice).WithFix(fix)))
}

func cureOfMisfit(text string) string {
	if isName(text) {
		return "correct it, or put it in braces if it names an entry"
	}
	return "correct it, or the model"
}

// doubt speaks of a literal that only the program's own code could parse.
func (p *pass) doubt(n *node, a def.Attr, port *spec.Port) {
	switch item, names, doubted := port.Go.Doubt(a.Text, p.Enums); {
	case !doubted:
	case len(names) > 0:
		p.report(n, a.Pos, Warning, "%q is not among the names of %s's type, %v%s", item, a.Name, port.Go,
			cmp.Or(source.Suggest(item, slices.Values(names)), "; they are "+strings.Join(names, ", ")))
	default:
		p.report(n, a.Pos, Note, "%q is not checked: only the program can tell whether it is a %v", item, port.Go)
	}
}

// A typedPort is the port that first gave an entry a type.
type typedPort struct {
	node *node
	port *spec.Port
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
var typeFamily = remembered(func(spelled string) string {
	bare := bareType(spelled)
	switch {
	case looseType.MatchString(bare):
		return ""
	case numberType.MatchString(bare):
		return numbers
	case strings.Contains(bare, "vector"):
		return "vector" // its items are spelled in too many ways
	}
	return bare
})

var bareType = remembered(func(spelled string) string { return strings.ToLower(typeNoise.ReplaceAllString(spelled, "")) })

// misfits reports whether a port that takes a number or a bool certainly cannot read a literal.
func (p *pass) misfits(text string, port *spec.Port) bool {
	text = strings.TrimSpace(text)
	if _, isEnum := p.Enums[text]; isEnum || wiring.LooksLikeObject(text) {
		return false
	}
	isPlaceholder := text == "" || strings.Contains(text, "$") // as in a template
	if _, isBool := value.ParseBool(text); isBool || isPlaceholder || port.Direction == spec.Output || typeFamily(port.Type) != numbers {
		return false
	}
	bare := bareType(port.Type)
	isWhole := bare != "bool" && bare != "double" && !strings.HasPrefix(bare, "float")
	if strings.HasSuffix(bare, "char") {
		return false // it may take a letter
	}
	if _, isNumber := value.ParseNumber(text); !isNumber {
		return !wiring.MayBeEnum(text) || !isWhole && text != strings.ToUpper(text)
	}
	x, err := strconv.ParseFloat(text, 64)
	return err == nil && isWhole && (x != math.Trunc(x) || x < 0 && bare[0] == 'u')
}
