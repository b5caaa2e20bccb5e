package bt_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestCompileErrors(t *testing.T) {
	ok := bt.AlwaysSuccess()
	for want, root := range map[string]bt.Node{
		"a Node is the zero value":                 bt.Sequence(bt.Node{}),
		"Sequence takes at least 1 child":          bt.Sequence(),
		"AlwaysSuccess takes no children":          ok.Children(ok),
		"takes 2 to 3 children, but has 1":         bt.Builtin("IfThenElse").Children(ok),
		`Sleep needs its port "msec"`:              bt.Builtin("Sleep"),
		"-1000 is not a whole number from 0":       bt.Sleep(-time.Second),
		`no port "mesc"; did you mean "msec"?`:     bt.Builtin("Sleep").With("mesc", 1),
		`no port "msec2"; it has msec`:             bt.Sleep(0).With("msec2", 1),
		"needs an entry in braces, as in {x}":      relayOf[int](1, "x"),
		"is not a *regexp.Regexp":                  echoOf[*regexp.Regexp]("("),
		"_while: expected a value":                 ok.With("_while", "1 +"),
		"a condition needs a value":                bt.ScriptCondition(""),
		"_haltFirst applies to ReactiveSequence":   bt.Sequence(ok).With("_haltFirst", true),
		`"yes" is not true or false`:               bt.ReactiveSequence(ok).With("_haltFirst", "yes"),
		`there is no tree with the ID "Dock"`:      bt.SubTree("Dock"),
		"on and off are equal":                     bt.Builtin("Hysteresis").With("value", "{v}").With("on", 1).With("off", "1.0"),
		`"x" is not a number`:                      bt.Builtin("BlackboardCheckDouble").With("value_A", 1).With("value_B", "x").Children(ok),
		`but a time.Duration for port "out" of Re`: bt.Sequence(relayOf[time.Duration]("1s", "{x}"), echoOf[int]("{x}")),
		`entry "x" is a fmt.Stringer for port`:     bt.Sequence(relayOf[bt.Status]("SUCCESS", "{x}"), echoOf[fmt.Stringer]("{x}")),
	} {
		_, err := bt.Compile(root)
		wantMention(t, err, want)
	}
}

func TestCompileListsEveryMistakeAtItsLine(t *testing.T) {
	want := []string{
		lineBelow(5) + `unknown node type "Sequnce"; did you mean "Sequence"?`,
		lineBelow(6) + `Sleep: port "msec": "soon" is not a whole number from 0 to 4294967295`,
		lineBelow(6) + `code: expected a value, at » in "a := »"`,
	}
	_, err := bt.Compile(bt.Sequence(
		bt.Builtin("Sequnce"),
		bt.Sleep(time.Second).
			With("msec", "soon"),
		bt.Script("a := "),
	))
	if fmt.Sprint(err) != strings.Join(want, "\n") {
		t.Errorf("got\n%v\nwant\n%s", err, strings.Join(want, "\n"))
	}
}
