package suite

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/show/timeline"
)

func runText(t *testing.T, scenario string) *Result {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"t.xml":  `<root BTCPP_format="4"><BehaviorTree ID="T"><Move/></BehaviorTree></root>`,
		"s.yaml": "tree: t.xml\n" + scenario,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tests, err := Find([]string{filepath.Join(dir, "s.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	return Run(tests[0], Options{})
}

func TestOutcomes(t *testing.T) {
	for scenario, want := range map[string]Outcome{
		"expect: {end: {status: SUCCESS}}":   Passed,
		"expect: {end: {status: FAILURE}}":   NotHeld,
		"expect: {9: {status: SUCCESS}}":     NotHeld,
		"expect: {1: {started: [Mvoe]}}":     NotLoaded,
		"main: Absent":                       NotLoaded,
		`leaves: {Move: {script: "a := b"}}`: Faulted,
	} {
		if r := runText(t, scenario); r.Outcome() != want {
			t.Errorf("%s: outcome %d, want %d\n%s", scenario, r.Outcome(), want, r.FailureText(timeline.Options{}))
		}
	}
}

func TestOnlyTheTicksAroundTheFirstFailureAreKept(t *testing.T) {
	r := runText(t, "ticks: 99\nexpect: {50: {status: FAILURE, halted: [Move]}, 70: {status: FAILURE}}")
	if len(r.Failures) != 3 || r.Failures[0].Excerpt != nil || r.Failures[1].Excerpt == nil || r.Failures[2].Excerpt != nil {
		t.Fatalf("failures: %+v", r.Failures)
	}
	if ticks := r.Failures[1].Excerpt.Ticks; len(ticks) != 7 || ticks[0].Number != 46 {
		t.Errorf("%d ticks from %d, want 7 from 46", len(ticks), ticks[0].Number)
	}
}

func TestJUnitIsValidWhateverTheNamesHold(t *testing.T) {
	const odd = "<a&\"b]]>\x00\x1b[2J\xff\uffff"
	data, err := JUnit([]*Result{{Test: Test{File: odd}, Failures: []Failure{{Outcome: NotHeld, Message: odd, Expected: odd, Why: odd}}}, {Test: Test{File: "fine"}}})
	if err != nil {
		t.Fatal(err)
	}
	var back junitReport
	if err := xml.Unmarshal(data, &back); err != nil {
		t.Fatal(err)
	}
	if s := back.Suite; s.Tests != 2 || s.Failures != 1 || !strings.HasPrefix(s.Cases[0].Name, `<a&"b]]>`) || s.Cases[1].Failure != nil {
		t.Errorf("read back %+v", s)
	}
}
