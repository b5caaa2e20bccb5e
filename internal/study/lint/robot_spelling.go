package lint

import (
	"regexp"
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var robotSpelling = &rule{
	name: "robot-spelling",
	help: "We read this script or literal, but BehaviorTree.CPP 4 does not, and will refuse the tree. It has no empty guard, no text in double quotes, no .5 or 5., and no space or + before an integer.",
	bad:  `<Script code="speed := .5"/>`,
	good: `<Script code="speed := 0.5"/>`,
	checkFile: func(f *writtenFile) {
		if f.version != spec.Version4 {
			return
		}
		for _, n := range f.nodes {
			for _, a := range n.Attrs {
				if fault := misspelling(n, a); fault != "" {
					f.refusef(n.Element, a.Pos, "BehaviorTree.CPP 4 refuses %s", fault)
				}
			}
		}
	},
}

// misspelling says what the robot cannot read in an attribute and what to do, or returns "".
func misspelling(n writtenNode, a xmldoc.Attr) string {
	isFlag, isBlank := a.Name == def.AutoRemap && n.Name == def.SubTreeType, strings.TrimSpace(a.Value) == ""
	switch {
	case isBlank && (isFlag || isScript(a, nil)):
		return "an empty " + a.Name + "; remove it"
	case isBlank:
	case isFlag:
		return faultInLiteral(a.Value, "bool")
	case isScript(a, n.typ) && !strings.HasPrefix(a.Value, "{"):
		return faultInScript(a.Value)
	case n.typ != nil && n.typ.Port(a.Name) != nil && !upgrade.IsSubTree(n.Element):
		return faultInPort(a.Value, n.typ.Port(a.Name), n.typ)
	}
	return ""
}

var (
	singleQuoted = regexp.MustCompile(`'[^']*'`)
	barePoint    = regexp.MustCompile(`(^|[^\w.])\.\d|\b\d+\.($|[^\d.])`)
)

func faultInScript(code string) string {
	if strings.Contains(code, "'") {
		code = singleQuoted.ReplaceAllString(code, "''")
	}
	switch {
	case strings.Contains(code, `"`):
		return "double quotes in a script; put text in single quotes"
	case strings.ContainsFunc(code, func(r rune) bool { return r > '\x7f' }):
		return "a script that is not ASCII outside its quotes; rename the entry"
	case strings.Contains(code, ".") && barePoint.MatchString(code):
		return "a number that begins or ends with its point; write 0.5 or 5.0"
	}
	return ""
}

func faultInPort(text string, port *spec.Port, t *def.Type) string {
	if port.Role != spec.Items {
		return faultInLiteral(text, port.Type)
	}
	var itemType string // that of the port through which the items come out
	for _, other := range t.Ports {
		if other.Direction == spec.Output {
			itemType = other.Type
		}
	}
	for item := range strings.SplitSeq(text, ";") {
		if fault := faultInLiteral(item, itemType); fault != "" && strings.TrimSpace(item) != "" {
			return fault
		}
	}
	return ""
}

func faultInLiteral(text, cppType string) string {
	switch cppType {
	case "bool":
		if text != strings.TrimSpace(text) {
			return "space around a bool; remove it"
		}
	case "int", "unsigned", "unsigned int":
		if strings.IndexAny(text, "+ \t\n") == 0 {
			return "an integer that begins with a space or a +; remove that"
		}
	}
	return ""
}
