package suite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/show/timeline"
)

func TestChecks(t *testing.T) {
	const world = `tree: checks.xml
blackboard: {side: home}
leaves:
  Find: [FAILURE, FAILURE, {outputs: {side: attack}}]
  Chase: {after: 200ms}
checks: `
	data, err := os.ReadFile(filepath.Join("testdata", "checks.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, paragraph := range strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n")[1:] {
		parts := strings.Split(paragraph, "\n! ")
		var test Test
		test.scenario, test.err = scenario.Parse(filepath.Join("testdata", "s.yaml"), []byte(world+parts[0]))
		result := Run(test, Options{})
		text := result.FailureText(timeline.Options{Width: 300})
		ok := len(result.Failures) == min(len(parts)-1, 1)
		for _, want := range parts[1:] {
			ok = ok && strings.Contains(text, want)
		}
		if !ok {
			t.Errorf("%s\ngot\n%s", paragraph, text)
		}
	}
}

func TestALateFailureShowsItsTellingTick(t *testing.T) {
	r := runText(t, "ticks: 99\nleaves: {Move: [SUCCESS, SUCCESS, FAILURE]}\n"+
		"checks: {in_order: [{failed: Move}, {succeeded: Move}], from: 20}")
	if len(r.Failures) != 1 {
		t.Fatalf("failures: %+v", r.Failures)
	}
	if ticks := r.Failures[0].Excerpt.Ticks; len(ticks) != 7 || ticks[0].Number != 16 {
		t.Errorf("%d ticks from %d, want 7 from 16", len(ticks), ticks[0].Number)
	}
}

func TestALimitTakesThePlaceOfTheCap(t *testing.T) {
	const drive = "leaves: {Move: {after: 2m}}\nexpect: {end: {status: SUCCESS}}\n"
	for limit, notice := range map[string]string{"": "after 1000 ticks", "limit: 119.99s": "at the limit of 1m59.99s", "limit: 2m": "", "limit: 1h": ""} {
		r := runText(t, drive+limit)
		if got := r.NoticeText(); (r.Outcome() == Passed) != (notice == "") || (got == "") != (notice == "") || !strings.Contains(got, notice) {
			t.Errorf("%q: outcome %d, notices %q", limit, r.Outcome(), got)
		}
	}
}
