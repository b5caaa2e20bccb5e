package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A BlackboardCheck compares on every tick, halts its child on a mismatch, and takes an unset entry for one.
// No one node of version 4 does that. A Precondition does not look again, _while gives SKIPPED, and a script
// faults on an unset entry. A Switch comes nearest, but takes "1.0" for "1", and BehaviorTree.CPP refuses it on an
// entry that holds a number. So a check of a word becomes a Switch, and any other a WhileDoElse whose
// condition makes sure that the entries are set before a script compares them.

const (
	mismatchPort = "return_on_mismatch"

	// comparedKey is where a script turns text into a number. It is always written before it is read.
	comparedKey = "_compared"
)

var comparedPorts = [2]string{"value_A", "value_B"}

// A checkKind is what a BlackboardCheck compares.
type checkKind struct {
	noun    string
	literal func(text string) (string, bool) // spells it for a script, if all versions read it alike; nil for texts
}

var checkKinds = map[string]checkKind{
	"BlackboardCheckString": {noun: "text"},
	"BlackboardCheckInt": {"a whole number", func(text string) (string, bool) {
		n, err := strconv.ParseInt(text, 10, 32)
		return strconv.FormatInt(n, 10), err == nil
	}},
	"BlackboardCheckDouble": {"a number", func(text string) (string, bool) {
		n, isNumber := value.ParseNumber(text)
		if !isNumber {
			return "", false
		}
		return strings.Replace(strconv.FormatFloat(n.Real(), 'g', -1, 64), "e+", "e", 1), true
	}},
	"BlackboardCheckBool": {"true or false", func(text string) (string, bool) {
		on, isBool := value.ParseBool(text)
		return strconv.FormatBool(on), isBool && text == strings.TrimSpace(text)
	}},
}

// An operand is one side of a check.
type operand struct {
	key     string // "" for a literal
	literal string
}

func (o operand) port() string {
	if o.key != "" {
		return "{" + o.key + "}"
	}
	return o.literal
}

var (
	scriptName = regexp.MustCompile(`^@?[A-Za-z_]\w*$`)
	numberLike = regexp.MustCompile(`(?i)^\s*([-+.\d]|inf|nan|(true|false)\s*$)`) // to a Switch of some release
)

func (o operand) isWord() bool { return o.key == "" && !numberLike.MatchString(o.literal) }

func (o operand) inScript(kind checkKind) (string, error) {
	switch {
	case o.key != "" && (!scriptName.MatchString(o.key) || o.key == "true" || o.key == "false"):
		return "", fmt.Errorf("a script cannot name the entry %q", o.key)
	case o.key != "":
		return o.key, nil
	case kind.literal == nil && strings.Contains(o.literal, "'"):
		return "", fmt.Errorf("a script cannot quote %q", o.literal)
	case kind.literal == nil:
		return "'" + o.literal + "'", nil
	}
	text, isValid := kind.literal(o.literal)
	if !isValid {
		return "", fmt.Errorf("%q is not plainly %s", o.literal, kind.noun)
	}
	return text, nil
}

// replaceCheck makes e version 4's nodes, with its name, its scripts and its child. An error leaves it as it is.
func (f *retiring) replaceCheck(e *xmldoc.Element, kind checkKind) error {
	sides, err := operands(e)
	if err != nil {
		return err
	}
	otherwise, err := mismatchNode(e.Get(mismatchPort))
	if err != nil {
		return err
	}
	if kind.literal == nil && (sides[0].isWord() || sides[1].isWord()) {
		becomeSwitch(e, sides, otherwise)
		return nil
	}
	condition, err := f.condition(e, kind, sides)
	if err != nil {
		return err
	}
	e.Attrs = slices.DeleteFunc(e.Attrs, func(a xmldoc.Attr) bool { return IsPortName(a.Name) })
	setTag(e, "WhileDoElse")
	e.InsertChild(0, condition)
	e.InsertChild(2, otherwise)
	return nil
}

func operands(e *xmldoc.Element) (sides [2]operand, err error) {
	if len(e.Children) != 1 {
		return sides, errors.New("it needs exactly one child")
	}
	for _, a := range e.Attrs {
		if IsPortName(a.Name) && a.Name != mismatchPort && !slices.Contains(comparedPorts[:], a.Name) {
			return sides, fmt.Errorf("it has no port %s", a.Name)
		}
	}
	for i, name := range comparedPorts {
		a := e.Attr(name)
		switch {
		case a == nil:
			return sides, fmt.Errorf("it lacks its %s", name)
		case a.Value == "=":
			return sides, fmt.Errorf(`the robot reads %s="=" as an entry, and a run with no target as a literal`, name)
		}
		if key, isKey := asDef(*a).Key(); isKey {
			sides[i].key = key
		} else {
			sides[i].literal = a.Value
		}
	}
	return sides, nil
}

func mismatchNode(result string) (*xmldoc.Element, error) {
	switch result {
	case "", spec.Failure.String():
		return element("AlwaysFailure"), nil
	case spec.Success.String():
		return element("AlwaysSuccess"), nil
	case spec.Running.String():
		return around(element("KeepRunningUntilFailure"), element("AlwaysSuccess")), nil
	}
	return nil, fmt.Errorf("its %s is %q, and not one of SUCCESS, FAILURE and RUNNING", mismatchPort, result)
}

func becomeSwitch(e *xmldoc.Element, sides [2]operand, otherwise *xmldoc.Element) {
	names := []string{"variable", "case_1"}
	if sides[0].key == "" {
		slices.Reverse(names)
	}
	for i, name := range comparedPorts {
		a := e.Attr(name)
		a.Name, a.Value = names[i], sides[i].port()
	}
	e.Remove(mismatchPort)
	setTag(e, "Switch2")
	e.InsertChild(1, otherwise.Clone())
	e.InsertChild(2, otherwise)
}

// condition returns a node that succeeds if the two sides are set and equal, and otherwise fails.
func (f *retiring) condition(check *xmldoc.Element, kind checkKind, sides [2]operand) (*xmldoc.Element, error) {
	a, errA := sides[0].inScript(kind)
	b, errB := sides[1].inScript(kind)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	compare := element("ScriptCondition", "code", comparison(TypeID(check), a, b, sides[0].key != "" && sides[1].key != ""))
	if kind.literal == nil {
		alike := element("Switch2", "variable", sides[0].port(), "case_1", sides[1].port())
		return around(alike, compare, element("AlwaysFailure"), element("AlwaysFailure")), nil
	}
	var steps []*xmldoc.Element
	var entries []string
	for _, side := range sides {
		if side.key == "" {
			continue
		}
		if err := f.checkWriters(side.key, kind); err != nil {
			return nil, err
		}
		steps, entries = append(steps, wasEverSet(side.key)), append(entries, side.port())
	}
	if len(steps) == 0 {
		return compare, nil
	}
	f.notices.Addf(check.Pos, "%s becomes a WhileDoElse, which needs BehaviorTree.CPP 4.6; it faults if %s is set to anything but %s, or is unset again",
		TypeID(check), strings.Join(entries, " or "), kind.noun)
	return around(element("Sequence"), append(steps, compare)...), nil
}

// comparison minds that a script parses a text beside a number, but compares two texts letter by letter.
func comparison(typeID, a, b string, areEntries bool) string {
	switch {
	case areEntries && strings.HasSuffix(typeID, "Bool"):
		return fmt.Sprintf("(%s == true) == (%s == true)", a, b)
	case areEntries && strings.HasSuffix(typeID, "Double"):
		return fmt.Sprintf("%[1]s := 0.0; %[1]s = %s; %[1]s == %[3]s", comparedKey, a, b)
	}
	return a + " == " + b
}

// wasEverSet fails until an entry is first written, and succeeds from then on. It is the one test that does not
// fault on an unset entry, and gives the entry no type. RunOnce keeps no SKIPPED, and the Fallback passes over one.
func wasEverSet(key string) *xmldoc.Element {
	written := around(element("SkipUnlessUpdated", "entry", key), element("AlwaysSuccess"))
	return around(element("Fallback", NameAttr, key+" is set"), around(element("RunOnce", "then_skip", "false"), written), element("AlwaysFailure"))
}

// checkWriters refuses a key if the files show that a script could fault on it, where a check found a mismatch.
func (f *retiring) checkWriters(key string, kind checkKind) error {
	for _, w := range f.builtinWrites()[strings.TrimPrefix(key, "@")] {
		if w.unsets {
			return fmt.Errorf("%v unsets {%s}, and a script would fault on that", w.pos, key)
		}
		if _, isValid := kind.literal(w.literal); !isValid {
			return fmt.Errorf("%v sets {%s} to %q, and a script would fault on that", w.pos, key, w.literal)
		}
	}
	return nil
}

// A builtinWrite is a node that unsets an entry, or sets it to a literal.
type builtinWrite struct {
	pos     source.Pos
	unsets  bool
	literal string
}

func (f *retiring) findBuiltinWrites() map[string][]builtinWrite {
	writes := map[string][]builtinWrite{}
	for _, root := range f.visible {
		for _, e := range Nodes(root) {
			key, w, isKnown := "", builtinWrite{pos: e.Pos}, false
			for _, a := range e.Attrs {
				switch role := f.stockPort(e, a.Name).Role; role {
				case spec.Sets, spec.Unsets:
					key, w.unsets = strings.Trim(a.Value, "{@} "), role == spec.Unsets
				case spec.Copies:
					w.literal, isKnown = a.Value, !IsKey(a.Name, a.Value)
				default:
				}
			}
			if isKnown || w.unsets {
				writes[key] = append(writes[key], w)
			}
		}
	}
	return writes
}

func element(tag string, namesAndValues ...string) *xmldoc.Element {
	e := &xmldoc.Element{Name: tag}
	for pair := range slices.Chunk(namesAndValues, 2) {
		e.Add(pair[0], pair[1])
	}
	return e
}

func around(e *xmldoc.Element, children ...*xmldoc.Element) *xmldoc.Element {
	e.Children = children
	return e
}
