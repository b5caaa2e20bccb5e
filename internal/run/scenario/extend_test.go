package scenario_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/run/scenario"
)

func written(t *testing.T, s *scenario.Scenario) string {
	t.Helper()
	var out strings.Builder
	if err := s.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestACaseIsReadOverItsFileAndLeavesItAlone(t *testing.T) {
	const top = `ticks: 8
blackboard: {a: 1, b: 2}
enums: {A: 1}
leaves:
  '*': RUNNING
  Move: {status: SUCCESS, after: 2s}
at:
  1s: {set: {a: 5}, halt: true}
expect:
  end: {status: SUCCESS, started: [Move], blackboard: {a: 5}}
checks:
- {never: {failed: Move}}
`
	s, _ := rewrite(t, `cases:
  other:
    limit: 2m
    blackboard: {"@a": 3}
    enums: {A: 2}
    leaves: {Move: FAILURE, "D*": FAILURE}
    at: {1000ms: {set: {b: 6}, halt: false}, 2: {halt: true}}
    expect: {END: {status: FAILURE, started: []}}
    checks: {never: {halted: Move}}
  same:
`+top)
	const other = `limit: 2m0s
blackboard: {b: 2, '@a': 3}
enums: {A: 2}
leaves:
  Move: FAILURE
  D*: FAILURE
  '*': RUNNING
at:
  1s: {set: {a: 5, b: 6}}
  2: {halt: true}
expect:
  end: {status: FAILURE, blackboard: {a: 5}}
checks:
- {never: {failed: Move}}
- {never: {halted: Move}}
`
	if diff := cmp.Diff([]string{other, top}, []string{written(t, s.Cases[0]), written(t, s.Cases[1])}); diff != "" {
		t.Error(diff)
	}
}

func TestAllButTheDescriptionIsInherited(t *testing.T) {
	base, _ := filepath.Abs(filepath.Join("testdata", "full.yaml"))
	heir := filepath.Join(t.TempDir(), "heir.yaml")
	if err := os.WriteFile(heir, []byte("extends: "+base), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Load(heir)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := s.Path(s.Trees[0]), filepath.Join(filepath.Dir(base), "trees", "순찰.xml"); got != want {
		t.Errorf("the tree is %s, want %s", got, want)
	}
	s.Trees = nil
	if diff := cmp.Diff(strings.SplitN(read(t, "full.yaml"), "\n", 3)[2], written(t, s)); diff != "" {
		t.Error(diff)
	}
}
