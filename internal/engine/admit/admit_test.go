package admit_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/admit"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

type pose struct {
	X, Y  float64
	Frame string `json:"frame"`
	id    int
}

type drive struct {
	To bt.In[pose] `port:"to"`
}

func (d *drive) Check(c *bt.Context) bool { return d.To.Get(c).X >= 0 }

func rulesOf(in *bt.Instance) (*admit.Rules, admit.Board) {
	slots, entries := inside.Entries(in)
	return admit.New(inside.Outline(in.Tree()), inside.Enums(in.Tree()), slots), func(e outline.Entry) value.Value {
		for _, slot := range slots {
			if slot != nil && slot.Scope == e.Scope && slot.Key == e.Key {
				return entries[slot.Index].Value()
			}
		}
		return value.Value{}
	}
}

func TestWhatMayBeWritten(t *testing.T) {
	script, builtin := bt.Script, bt.Builtin
	goTo := bt.Condition("Drive", drive{}).With("to", "{e}")
	for _, c := range []struct {
		tree  bt.Node
		held  any
		given string
		want  string // the value, or ! and a part of the refusal
	}{
		{script("e += 1"), 1, `"1o"`, `!"1o" is not a number`},
		{script("e += 1"), nil, `"1o"`, "!a script of"},
		{script("e += 1"), 1, `"12"`, "int 12"},
		{script("e += 1"), 1, `2.5`, "float64 2.5"},
		{script("e += 1"), "1", `2`, "float64 2"},
		{script("e += 1"), 1, `null`, "!is not set"},
		{script("e += 'x'"), "a", `"1o"`, "string 1o"},
		{script("e += 'x'"), "a", `3`, "!is not a number"},
		{script("e += other"), nil, `"a"`, "string a"},
		{script("other := 2; e += other"), nil, `"a"`, "!is not a number"},
		{script("x := e < limit.max"), 1, `2`, "float64 2"},
		{script("x := e * 2 < limits[i]"), nil, `"a"`, "!is not a number"},
		{script("x := e.X + len(path)"), pose{}, `{"X":1}`, "admit_test.pose {1 0  0}"},
		{script("x := e[1]"), []int{1, 2}, `[1]`, "!no element 1"},
		{script("x := e & 1"), 1, `1.5`, "!not a whole number"},
		{script("x := false && e > 1 ? 0 : 1"), nil, `"a"`, "!a script of"},
		{script("x := true ? 0 : e * 2"), nil, `"a"`, "!is not a number"},
		{script("x := 2 < 1 < e"), nil, `[1]`, "!a script of"},
		{script("e := 1"), 1, `null`, "<nil> <nil>"},
		{script("e := 1"), nil, `"a"`, "!it holds text"},
		{bt.Sequence(script("x := e"), script("y := x * 2")), nil, `"a"`, "!copied to x"},
		{bt.Sequence(builtin("SetBlackboard").With("output_key", "x").With("value", "{e}"), script("x *= 2")), nil, `"a"`, "!copied to x"},
		{bt.AlwaysSuccess().With("_skipIf", "e"), "true", `"yes"`, "!not true or false"},
		{bt.AlwaysSuccess().With("_skipIf", "e"), false, `true`, "bool true"},
		{builtin("Sleep").With("msec", "{e}"), 5, `null`, "!must not be unset"},
		{builtin("Sleep").With("msec", "{e}"), 5, `2.5`, `!port "msec"`},
		{builtin("Parallel").With("success_count", "{e}").Children(bt.AlwaysSuccess()), 1, `2`, "!only 1"},
		{builtin("Script").With("code", "{e}"), "x := 1", `"x := "`, `!port "code"`},
		{builtin("Script").With("code", "{e}"), "x := 1", `"x := 2"`, "string x := 2"},
		{builtin("UnsetBlackboard").With("key", "e"), 1, `null`, "<nil> <nil>"},
		{goTo, nil, `{"X":1,"Y":2,"frame":"map"}`, "admit_test.pose {1 2 map 0}"},
		{goTo, pose{id: 7}, `{"X":1,"Y":2,"frame":"map"}`, "admit_test.pose {1 2 map 7}"},
		{goTo, pose{}, `{"Z":1}`, `!unknown field "Z"`},
		{goTo, pose{}, `"kitchen"`, "!cannot be written as text"},
		{bt.AlwaysSuccess(), &pose{id: 7}, `{"X":1}`, "*admit_test.pose &{1 0  7}"},
		{bt.AlwaysSuccess(), []pose{}, `[{"X":1}]`, "[]admit_test.pose [{1 0  0}]"},
		{bt.AlwaysSuccess(), time.Second, `"2m"`, "time.Duration 2m0s"},
		{bt.AlwaysSuccess(), 5, `"five"`, "!is not a number"},
		{bt.AlwaysSuccess(), nil, `{"a":1}`, "map[string]interface {} map[a:1]"},
	} {
		in := bt.MustCompile(c.tree).New()
		in.Set("e", c.held)
		var given any
		if err := json.Unmarshal([]byte(c.given), &given); err != nil {
			t.Fatal(err)
		}
		rules, board := rulesOf(in)
		v, err := rules.Value(outline.Entry{Key: "e"}, given, board)
		got := fmt.Sprintf("%T %[1]v", v.Any())
		if refusal, refused := strings.CutPrefix(c.want, "!"); refused != (err != nil) ||
			refused && !strings.Contains(err.Error(), refusal) || !refused && got != c.want {
			t.Errorf("%s over %v gave %s, %v; want %s", c.given, c.held, got, err, c.want)
		}
	}
}

func TestWhichEntryIsMeant(t *testing.T) {
	arm := func(name, to string) bt.Node {
		return bt.SubTree("Arm").Named(name).With("target", to).With("speed", "{pace}")
	}
	rules, _ := rulesOf(bt.MustCompile(bt.Sequence(arm("left", "{goal}"), arm("right", "{home}")),
		bt.WithSubtree("Arm", bt.Script("own := target .. speed"))).New())
	for name, want := range map[string]string{
		"goal": "goal", "{goal}": "goal", "{@goal}": "goal", "left/target": "goal", "{right/target}": "home", "left/own": "left/own",
		"speed": "pace", "@speed": "speed", "new": "new", "target": "", "own": "", "left/typo": "", "{}": "", "{goal": "",
	} {
		if e, err := rules.Find(name); (err != nil) != (want == "") || err == nil && rules.Name(e) != want {
			t.Errorf("%s gave %s, %v; want %q", name, rules.Name(e), err, want)
		}
	}
}
