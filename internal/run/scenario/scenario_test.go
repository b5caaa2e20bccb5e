package scenario_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func rewrite(t *testing.T, text string) (*scenario.Scenario, string) {
	t.Helper()
	s, err := scenario.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	var out strings.Builder
	if err := s.Write(&out); err != nil {
		t.Fatal(err)
	}
	return s, out.String()
}

func TestEveryFieldSurvivesHoweverTheFileIsSaved(t *testing.T) {
	full := read(t, "full.yaml")
	saved := map[string]string{"clean": full, "CRLF": strings.ReplaceAll(full, "\n", "\r\n"), "BOM": "\uFEFF" + full}
	saved["UTF-16LE"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved["CRLF"])
	saved["UTF-16BE"], _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(full)
	for name, text := range saved {
		if _, got := rewrite(t, text); got != full {
			t.Errorf("%s:\n%s", name, cmp.Diff(full, got))
		}
	}
}

func TestSpellings(t *testing.T) {
	for typed, want := range map[string]string{
		"# nothing yet":        "{}",
		"leaves:\nat:\n":       "{}",
		"---\nticks: 3\n---\n": "ticks: 3",
		"leaves: {A: {fails: 5 %, after: 1s .. 1s}}": "leaves:\n  A: {status: SUCCESS, after: 1s, fails: 0.05}",
		"period: 0.5 s":                                             "period: 500ms",
		"at: {2: {halt: yes}}":                                      "at:\n  2: {halt: true}",
		"expect: {END: {started: A}}":                               "expect:\n  end: {started: [A]}",
		"leaves: {A: [success, Running]}":                           "leaves:\n  A: [SUCCESS, RUNNING]",
		"{\n\t\"at\": {\n\t\t\"2\": {\"halt\": true}\n\t}\n}":       "at:\n  2: {halt: true}",
		`{"tree": "a\/b\u00e9\ud83d\ude00"}`:                        `tree: "a/bé\U0001F600"`,
		"blackboard: {a: 010, b: 0x1F, c: 1e3, d: 2026-01-02}":      "blackboard: {a: 10, b: 31, c: 1000.0, d: '2026-01-02'}",
		"leaves: {A: &a {after: 1s}, B: {<<: *a, status: failure}}": "leaves:\n  A: {status: SUCCESS, after: 1s}\n  B: {status: FAILURE, after: 1s}",
	} {
		t.Run(typed, func(t *testing.T) {
			if _, got := rewrite(t, typed); got != want+"\n" {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func errorCases(t testing.TB) []string {
	return strings.Split(strings.TrimSpace(read(t, "errors.txt")), "\n\n")[1:]
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases(t) {
		parts := strings.Split(c, "\n! ")
		_, err := scenario.Parse("s.yaml", []byte(parts[0]))
		got, want := source.Split(err), parts[1:]
		ok := len(got) == len(want)
		for i := 0; ok && i < len(got); i++ {
			ok = got[i].Pos.Line() > 0 && strings.Contains(got[i].Error(), want[i])
		}
		if !ok {
			t.Errorf("%s\ngot\n%v", c, err)
		}
	}
}

func TestLatin1IsRefusedWithItsPlace(t *testing.T) {
	_, err := scenario.Parse("s.yaml", []byte("ticks: 1\ntree: K\xfcche.xml"))
	if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:2:8: not valid text") {
		t.Errorf("got %v", err)
	}
}

func TestTreeIsRelativeToTheScenario(t *testing.T) {
	s, err := scenario.Load(filepath.Join("testdata", "full.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if got := s.Path(s.Trees[0]); got != filepath.Join("testdata", "trees", "순찰.xml") {
		t.Errorf("got %s", got)
	}
}

// FuzzParse holds that no input panics, and that what is accepted is written back without loss.
func FuzzParse(f *testing.F) {
	f.Add(read(f, "full.yaml"))
	for _, c := range errorCases(f) {
		text, _, _ := strings.Cut(c, "\n! ")
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := scenario.Parse("s.yaml", []byte(text)); err != nil {
			if !strings.HasPrefix(err.Error(), "s.yaml") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		first, written := rewrite(t, text)
		second, _ := rewrite(t, written)
		if diff := cmp.Diff(first.Each(), second.Each(), cmpopts.IgnoreTypes(source.Pos{}), cmpopts.IgnoreFields(scenario.Scenario{}, "Bases"), cmpopts.EquateEmpty(), cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("written as\n%s\n%s", written, diff)
		}
	})
}
