package script_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
)

// A scope makes an entry for each name that a script mentions.
type scope struct {
	value.Board
	slots map[string]*value.Slot
}

func newScope() *scope { return &scope{slots: map[string]*value.Slot{}} }

func (s *scope) slot(key string) *value.Slot {
	if s.slots[key] == nil {
		s.slots[key] = &value.Slot{Index: int32(len(s.Entries)), Key: key}
		s.Entries = append(s.Entries, value.Entry{})
	}
	return s.slots[key]
}

func (s *scope) names() script.Names { return script.Names{Enums: value.Enums{"RED": 2}, Slot: s.slot} }

// run returns the last stage that it reached.
func (s *scope) run(code string) (stage string, err error) {
	parsed, err := script.Parse(code)
	if err != nil {
		return "parse", err
	}
	program, err := parsed.Compile(s.names())
	if err != nil {
		return "compile", err
	}
	_, err = program.Try(&s.Board)
	return "run", err
}

func (s *scope) describe(key string) string {
	index := s.slot(key).Index
	v := s.Entries[index].Value()
	return fmt.Sprint([]string{"unset", "int", "real", "bool", "text", "boxed"}[v.Kind()], " ", v)
}

type example struct{ code, want string }

func readExamples(t testing.TB, name string) (examples []example) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			code, want, _ := strings.Cut(line, " → ")
			examples = append(examples, example{code, want})
		}
	}
	return examples
}

func TestValues(t *testing.T) {
	for _, e := range readExamples(t, "values.txt") {
		last, s := strings.LastIndex(e.code, "; ")+1, newScope()
		if _, err := s.run(e.code[:last] + " result := " + e.code[last:]); err != nil {
			t.Errorf("%s: %v", e.code, err)
		} else if got := s.describe("result"); got != e.want {
			t.Errorf("%s gives %s, want %s", e.code, got, e.want)
		}
	}
}

func TestErrorsPointAtTheirCause(t *testing.T) {
	for _, e := range readExamples(t, "errors.txt") {
		stage, err := newScope().run(strings.Replace(e.code, "»", "", 1))
		wrong, ok := errors.AsType[*script.Error](err)
		if !ok {
			t.Errorf("%s: the error is %v", e.code, err)
			continue
		}
		got := example{wrong.Code[:wrong.Offset] + "»" + wrong.Code[wrong.Offset:], stage + ": " + wrong.Err.Error()}
		if got != e {
			t.Errorf("got %q, want %q", got, e)
		}
	}
}

func TestErrorQuotesOnlyItsSurroundings(t *testing.T) {
	_, err := script.Parse(strings.Repeat("é", 99) + "\x1b" + strings.Repeat("z", 99))
	want := `'\x1b' has no meaning in a script, at » in "…` + strings.Repeat("é", 30) + `»\x1b` + strings.Repeat("z", 29) + `…"`
	if fmt.Sprint(err) != want {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for name, c := range map[string]struct {
		build func(n int) string
		most  int
		want  string
	}{
		"length":      {func(n int) string { return repeat(" ", n) }, script.MaxBytes, "limit of 64 KiB"},
		"long sum":    {func(n int) string { return repeat("1+", n) + "1" }, script.MaxBytes/2 - 1, "limit of 64 KiB"},
		"brackets":    {func(n int) string { return repeat("(", n) + "1" + repeat(")", n) }, script.MaxDepth, "limit of 200 levels"},
		"prefixes":    {func(n int) string { return repeat("-", n) + "1" }, script.MaxDepth, "limit of 200 levels"},
		"choices":     {func(n int) string { return repeat("0?0:", n) + "1" }, script.MaxDepth, "limit of 200 levels"},
		"assignments": {func(n int) string { return repeat("a:=", n) + "1" }, script.MaxDepth, "limit of 200 levels"},
		"comparisons": {func(n int) string { return repeat("(1<", n) + "1" + repeat(")", n) }, script.MaxDepth, "limit of 200 levels"},
		"text":        {func(n int) string { return "s := 'x'" + repeat("; s += s", n) }, 24, "limit of 16 MiB"},
	} {
		if _, err := newScope().run(c.build(c.most)); err != nil {
			t.Errorf("%s, at the limit: %v", name, err)
		}
		if _, err := newScope().run(c.build(c.most + 1)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s, past the limit: %v", name, err)
		}
	}
}

func TestConditionIsItsLastValue(t *testing.T) {
	for code, want := range map[string]bool{"0; 1": true, "1; 1; 0": false, "a := 0": false, "'TRUE'": true, "-0.5": true} {
		parsed, err := script.Parse(code)
		if err != nil {
			t.Fatal(err)
		}
		s := newScope()
		program, err := parsed.CompileTest(s.names())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := program.Try(&s.Board); got != want || err != nil {
			t.Errorf("%s is %v, %v", code, got, err)
		}
	}
	empty, _ := script.Parse(" \n")
	if _, err := empty.CompileTest(newScope().names()); err == nil || !empty.IsEmpty() {
		t.Error("an empty script passed for a condition")
	}
}

func TestUsesComeInTheOrderOfEvaluation(t *testing.T) {
	parsed, err := script.Parse("a := b; c += 1")
	if err != nil {
		t.Fatal(err)
	}
	want := []script.Use{
		{Name: "b", Offset: 5, Reads: true}, {Name: "a", Writes: true}, {Name: "c", Offset: 8, Reads: true, Writes: true},
	}
	if got := parsed.Uses(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
