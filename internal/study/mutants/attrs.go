package mutants

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func (f *finder) editAttr(n *def.Node, a def.Attr) {
	port := cmp.Or(f.typeOf(n).Port(a.Name), new(spec.Port))
	key, isKey := a.Key()
	switch isOn, _ := n.Flag(a.Name); {
	case a.IsBlank():
	case a.IsScript():
		f.dropAttr(n, a)
		f.editScript(n, a)
	case !a.IsPort():
		if isOn && slices.Contains(def.Reserved, a.Name) {
			f.dropAttr(n, a)
		}
	case isKey && n.IsSubTree():
		f.dropAttr(n, a)
	case isKey && !f.typeOf(n).HasCode(): // a node that has code would only fault
		f.replace(n, a, "{"+key+changed+"}")
	case isKey:
	case port.IsScript():
		f.editScript(n, a)
	default:
		f.replace(n, a, otherLiteral(strings.TrimSpace(a.Text), port.Role))
	}
}

func (f *finder) dropAttr(n *def.Node, a def.Attr) {
	f.add(n, a.Pos, func(n *def.Node) {
		n.Attrs = slices.DeleteFunc(n.Attrs, func(other def.Attr) bool { return other.Name == a.Name })
	}, "%s loses %s=%.60q", n.DisplayName(), a.Name, a.Text)
}

func (f *finder) replace(n *def.Node, a def.Attr, text string) {
	f.setText(n, a, a.Pos, text, strconv.Quote(a.Text), strconv.Quote(text))
}

func (f *finder) setText(n *def.Node, a def.Attr, pos source.Pos, text, from, to string) {
	f.add(n, pos, func(n *def.Node) {
		if own := n.Attr(a.Name); own != nil {
			own.Text = text
		}
	}, "%s: in %s, %.60s becomes %.70s", n.DisplayName(), a.Name, from, to)
}

const changed = "_changed"

var opposites = map[string]string{
	"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&", "+=": "-=", "-=": "+=",
}

func (f *finder) editScript(n *def.Node, a def.Attr) {
	parsed, err := script.Parse(a.Text)
	if err != nil {
		return // it is in a tree that nothing has compiled
	}
	for _, token := range parsed.Tokens() {
		other := opposites[token.Text]
		switch last := len(token.Text) - 1; {
		case !token.IsLiteral:
		case token.Text[0] == '\'' || token.Text[0] == '"':
			other = token.Text[:last] + changed + token.Text[last:]
		default:
			other = otherLiteral(token.Text, spec.Script)
		}
		if other != "" {
			text := a.Text[:token.Offset] + other + a.Text[token.Offset+len(token.Text):]
			f.setText(n, a, a.PosAt(token.Offset), text, token.Text, other)
		}
	}
}

var otherWords = map[string]string{"true": "false", "false": "true", "success": "FAILURE", "failure": "SUCCESS", "running": "FAILURE", "skipped": "FAILURE"}

// otherLiteral moves a count by one. It doubles any other number, since a millisecond more would fall between two ticks.
func otherLiteral(text string, role spec.Role) string {
	if other, ok := otherWords[strings.ToLower(text)]; ok {
		return other
	}
	whole, err := strconv.ParseInt(text, 10, 32)
	switch isWhole := err == nil; {
	case isWhole && (role == spec.Successes || role == spec.Failures) && (whole > 1 || whole < 0): // one more may be more than all
		return strconv.FormatInt(whole-1, 10)
	case isWhole && whole < 0 && role == spec.Rounds:
		return "1"
	case isWhole && slices.Contains([]spec.Role{spec.Rounds, spec.Retries, spec.StartAt, spec.Case, spec.Script}, role):
		return strconv.FormatInt(whole+1, 10)
	}
	switch x, err := strconv.ParseFloat(text, 64); {
	case err != nil || x != 0 && x+x == x:
		return text + changed
	case x == 0:
		return "1"
	default:
		return strconv.FormatFloat(2*x, 'f', -1, 64)
	}
}
