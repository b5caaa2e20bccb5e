// Package lint finds mistakes in tree files without running them. Each rule has a file of its own.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// A Severity says how bad a finding is.
type Severity string

// The severities.
const (
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error" // the input cannot be loaded
)

// Findings that come from no rule go by these names.
const (
	loadRule    = "load"
	commentRule = "comment"
)

// A Finding is one mistake.
type Finding struct {
	Range
	Severity Severity  `json:"severity"`
	Rule     string    `json:"rule"`
	Message  string    `json:"message"`
	Related  []Related `json:"related,omitempty"`
	Fix      *Fix      `json:"fix,omitempty"`
	Count    int       `json:"count,omitempty"` // of its places, if there are several; see [Finding.Each]

	cause cause
	each  []Finding
}

type rule struct {
	name, help string
	bad, good  string // one node each, using exampleModel
	callee     string // a tree that they call, if they do
	check      func(p *pass, n *node)
	checkFile  func(f *writtenFile) // in place of check; its examples may be whole files
}

var rules = append([]*rule{
	restartsForever, unreachable, unknownNode, unknownPort, portType, literalOutput,
	busyLoop, parallelStuck, actionRerun, uncheckedGuard, whileSkips,
	ticktreeOnly, oldName, forbiddenName, includePath, robotRefuses, robotSpelling, noMainTree,
	constantSwitch, noSuchChild, zeroThreshold, gateReset, slowCatch, fallsThrough, bracedName, jsonAsKey,
}, entryRules...)

// entryRules go by who writes an entry. The first that explains why one has no value is the only one to speak of it.
var entryRules = []*rule{valueAsKey, missingBraces, notRemapped, keyTypo, readBeforeWrite, neverWritten}

// RuleNames lists the rules.
func RuleNames() []string {
	var names []string
	for _, r := range rules {
		names = append(names, r.name)
	}
	return names
}

// exampleModel describes the nodes of the rules' examples.
const exampleModel = `<TreeNodesModel>
  <Condition ID="BatteryOK"/>
  <Action ID="Beep"/>
  <Action ID="Drive"><input_port name="speed" type="double"/><input_port name="path" type="Path"/></Action>
  <Action ID="Locate"><output_port name="pose" type="Pose"/></Action>
</TreeNodesModel>`

func ruleNamed(name string) (*rule, error) {
	names := RuleNames()
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("there is no rule %q%s", name, cmp.Or(source.Suggest(name, slices.Values(names)), "; the rules are "+strings.Join(names, ", ")))
	}
	return rules[i], nil
}

// Explain returns a rule's help, with a bad and a good tree.
func Explain(name string) (string, error) {
	r, err := ruleNamed(name)
	if err != nil {
		return "", err
	}
	indent := func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
	return fmt.Sprintf("%s\n\n%s\n\nBad:\n%s\n\nGood:\n%s\n\nThe examples' model:\n%s\n\nTo silence it on one node, put this before the node: <!-- %s %[1]s -->\n",
		name, strings.Join(term.Wrap(r.help, 80), "\n"), indent(r.bad), indent(r.good), indent(strings.TrimSpace(exampleModel+"\n"+r.callee)), directive), nil
}

// findings holds each finding once, however often its node is expanded or its file is loaded.
type findings map[findingKey]Finding

type findingKey struct {
	Range
	severity      Severity
	rule, message string
}

func (f findings) add(pos source.Pos, severity Severity, rule, message string) {
	f.addError(&source.Error{Pos: pos, Err: errors.New(message)}, severity, rule)
}

func (f findings) addError(e *source.Error, severity Severity, rule string) {
	key := findingKey{rangeOf(e.Pos.Visible()), severity, rule, e.Err.Error()}
	f[key] = Finding{Range: key.Range, Severity: severity, Rule: rule, Message: key.message, Related: relatedOf(e), Fix: fixOf(e), cause: causeOf(e, severity)}
}

func (f findings) addErrors(severity Severity, mistakes []*source.Error) {
	for _, e := range mistakes {
		f.addError(e, severity, loadRule)
	}
}

// sorted returns one finding for each cause, in the order of their first places.
func (f findings) sorted() []Finding {
	return Group(slices.SortedFunc(maps.Values(f), func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}))
}
