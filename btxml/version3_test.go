package btxml_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
)

type entries = map[string]any

// oldFile writes a file whose main tree may call Copy, which copies in to out and _in to _out.
func oldFile(t *testing.T, main, models string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tree.xml")
	text := `<root main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>` + main + `</Sequence></BehaviorTree>
		<BehaviorTree ID="Copy"><Sequence>
			<SetBlackboard output_key="out" value="{in}"/><SetBlackboard output_key="_out" value="{_in}"/>
		</Sequence></BehaviorTree>
		<TreeNodesModel>` + models + `</TreeNodesModel></root>`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var asVersion3 = btxml.Loader{Options: []bt.CompileOption{bt.WithTarget("btcpp-3")}}

func tickOld(t *testing.T, main, models string, given entries) (*bt.Instance, bt.Status, error) {
	t.Helper()
	tree, err := asVersion3.Load(oldFile(t, main, models))
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New()
	for key, v := range given {
		in.Set(key, v)
	}
	status, err := in.TickAt(0)
	return in, status, err
}

const copyModel = `<SubTree ID="Copy"><input_port name="in" default="usual"/><input_port name="needed"/></SubTree>`

func TestVersion3Wiring(t *testing.T) {
	for _, c := range []struct {
		name, main, models string
		given, want        entries
	}{
		{name: "copying an unset entry unsets", main: `<SetBlackboard output_key="k" value="{u}"/>`, given: entries{"k": "old"}, want: entries{"k": nil}},
		{name: "a copy is not converted", main: `<SetBlackboard output_key="k" value="${a}"/>`, given: entries{"k": 5, "a": "five"}, want: entries{"k": "five"}},
		{name: "= is a literal to SetBlackboard", main: `<SetBlackboard output_key="k" value="="/>`, given: entries{"value": "v"}, want: entries{"k": "="}},
		{name: "= elsewhere is the port's name", main: `<Repeat num_cycles="="><SetBlackboard output_key="k" value="ran"/></Repeat>`, given: entries{"num_cycles": 1}, want: entries{"k": "ran"}},
		{
			name: "literals after the flag are shared",
			main: `<SubTreePlus ID="Copy" __autoremap="true" in="1" out="{a}"/><SubTreePlus ID="Copy" __autoremap="true" in="2" out="{b}"/>`,
			want: entries{"a": "2", "b": "2", "in": "2"},
		},
		{
			name: "literals before the flag are local",
			main: `<SubTreePlus ID="Copy" in="1" __autoremap="true" out="{a}"/><SubTreePlus ID="Copy" in="2" __autoremap="true" out="{b}"/>`,
			want: entries{"a": "1", "b": "2", "in": nil},
		},
		{name: "a flag that is off shares nothing", main: `<SubTreePlus ID="Copy" __autoremap="false" in="1" out="{a}"/>`, want: entries{"a": "1", "in": nil}},
		{name: "the flag passes _keys", main: `<SubTreePlus ID="Copy" __autoremap="true"/>`, given: entries{"_in": "v"}, want: entries{"_out": "v"}},
		{name: "SubTree remaps _keys", main: `<SubTree ID="Copy" _in="a" _out="b" _description=" a note "/>`, given: entries{"a": "v"}, want: entries{"b": "v"}},
		{name: "SubTreePlus remaps _keys", main: `<SubTreePlus ID="Copy" _in="v" _out="${b}"/>`, want: entries{"b": "v"}},
		{name: "a blank value is no literal", main: `<SubTree ID="Copy" in="" out="b"/>`, given: entries{"b": "old"}, want: entries{"b": nil}},
		{name: "a model counts for nothing", main: `<SubTree ID="Copy" out="b"/>`, models: copyModel, want: entries{"b": nil}},
		{name: "SubTree can share", main: `<SubTree ID="Copy" __shared_blackboard="true"/>`, given: entries{"in": "v"}, want: entries{"out": "v"}},
		{name: "SubTreePlus cannot", main: `<SubTreePlus ID="Copy" __shared_blackboard="true" in="own" out="{b}"/>`, given: entries{"in": "v"}, want: entries{"out": nil, "b": "own"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, status, err := tickOld(t, c.main, c.models, c.given)
			if status != bt.Success || err != nil {
				t.Fatalf("got %v, %v", status, err)
			}
			for key, want := range c.want {
				if got, _ := in.Get(key); got != want {
					t.Errorf("%s is %#v, want %#v", key, got, want)
				}
			}
		})
	}
}

func TestReadSpellsOutNoDefaultsForVersion3(t *testing.T) {
	trees, err := asVersion3.Read(oldFile(t, `<SubTree ID="Copy" out="b"/>`, copyModel))
	if err != nil {
		t.Fatal(err)
	}
	in := bt.MustCompile(trees.Roots["Main"], append(trees.Subtrees(), asVersion3.Options...)...).New()
	status, err := in.TickAt(0)
	if got, isSet := in.Get("b"); status != bt.Success || isSet {
		t.Errorf("got %v, %v, and b is %v", status, err, got)
	}
}

func TestVersion3ChecksConvertAsCppDoes(t *testing.T) {
	for _, c := range []struct {
		kind, literal string
		same, differ  []any
	}{
		{"Int", "1", []any{1, 1.0, true, "1.5", " +1 m", "01", "1e3"}, []any{1.5, "true", "x1", "+-1", "", int64(1<<32 + 1), []int{1}}},
		{"Int", "3000000000", nil, []any{int64(3000000000), "3000000000"}},
		{"Int", "*", nil, []any{0, "*"}},
		{"Double", "2.5", []any{2.5, "2.5m", " 25e-1", "2.5e", "0x2.8", "0x5p-1"}, []any{2, "2,5", "m", "inf"}},
		{"Bool", "true", []any{true, 2, -1, 0.5, "1", "True"}, []any{0, "2", " true", "yes"}},
		{"Bool", "yes", nil, []any{true, false, "yes"}},
		{"String", "1.500000", []any{1.5}, []any{"1.5"}},
		{"String", "1", []any{1, true, "1"}, []any{1.0, "true"}},
	} {
		main := fmt.Sprintf(`<BlackboardCheck%s value_A="{a}" value_B=%q><AlwaysSuccess/></BlackboardCheck%[1]s>`, c.kind, c.literal)
		for want, values := range map[bt.Status][]any{bt.Success: c.same, bt.Failure: c.differ} {
			for _, v := range values {
				if _, got, err := tickOld(t, main, "", entries{"a": v}); got != want || err != nil {
					t.Errorf("%s of %#v and %q: got %v, %v; want %v", c.kind, v, c.literal, got, err, want)
				}
			}
		}
	}
}

func TestVersion3MismatchIsFailureUnlessItIsReadable(t *testing.T) {
	for text, want := range map[string]bt.Status{
		"SUCCESS": bt.Success, "{exact}": bt.Running, "{status}": bt.Success,
		"success": bt.Failure, " SUCCESS": bt.Failure, "maybe": bt.Failure, "{unset}": bt.Failure, "{lower}": bt.Failure,
	} {
		main := `<BlackboardCheckInt value_A="1" return_on_mismatch="` + text + `"><AlwaysSuccess/></BlackboardCheckInt>`
		if _, got, err := tickOld(t, main, "", entries{"exact": "RUNNING", "lower": "running", "status": bt.Success}); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

const threeChildren = `<AlwaysSuccess/><AlwaysSuccess/><AlwaysSuccess/>`

func TestVersion3Refusals(t *testing.T) {
	for main, want := range map[string]string{
		`<SetBlackboard output_key="k" value=" {a} "/>`:   "remove the spaces around the braces",
		`<SetBlackboard output_key="k" value="${ a }"/>`:  `the spaces in " a "`,
		`<SetBlackboard output_key="k" value="{=}"/>`:     "an entry that is called =",
		`<SetBlackboard output_key="k" value="{a},{b}"/>`: "is not a literal",
		`<SetBlackboard output_key="k " value="1"/>`:      `the spaces in "k "`,
		`<SetBlackboard output_key="@k" value="1"/>`:      "@ does not lead to the root scope",
		`<SetBlackboard output_key="{k}" value="1"/>`:     `to write "k" itself, give its bare name`,
		`<SubTree ID="Copy" in="="/>`:                     "an entry that is called =",
		`<SubTree ID="Copy" in=" a"/>`:                    `the spaces in " a"`,
		`<SubTreePlus ID="Copy" _in="{@a}"/>`:             "@ does not lead to the root scope",

		`<Repeat num_cycles="3000000000"><AlwaysSuccess/></Repeat>`:                             "fits in 32 bits",
		`<RetryUntilSuccessful num_attempts="1e2"><AlwaysSuccess/></RetryUntilSuccessful>`:      `reads "1e2" as 1; write 100`,
		`<Parallel success_threshold="-5">` + threeChildren + `</Parallel>`:                     "takes no less than -4",
		`<Parallel success_threshold="1" failure_threshold="">` + threeChildren + `</Parallel>`: `cannot read ""`,
	} {
		path := oldFile(t, main, "")
		if _, err := asVersion3.Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "tree.xml:1:") {
			t.Errorf("%s: the error is %v, want one with its place and %q", main, err, want)
		}
		if _, err := (btxml.Loader{}).Load(path); err != nil {
			t.Errorf("%s, with no target: %v", main, err)
		}
	}
}

func TestVersion3FaultsWhereTheRobotThrows(t *testing.T) {
	for _, c := range []struct {
		main      string
		good, bad any
	}{
		{`<Parallel success_threshold="1" failure_threshold="{n}">` + threeChildren + `</Parallel>`, -4, -5},
		{`<Repeat num_cycles="{n}"><AlwaysFailure/></Repeat>`, 1<<31 - 1, int64(1 << 31)},
		{`<BlackboardCheckInt return_on_mismatch="{n}"><AlwaysSuccess/></BlackboardCheckInt>`, "SUCCESS", "IDLE"},
	} {
		if _, _, err := tickOld(t, c.main, "", entries{"n": c.good}); err != nil {
			t.Errorf("%s with %v: %v", c.main, c.good, err)
		}
		if _, _, err := tickOld(t, c.main, "", entries{"n": c.bad}); err == nil {
			t.Errorf("%s with %v: no fault", c.main, c.bad)
		}
	}
}
