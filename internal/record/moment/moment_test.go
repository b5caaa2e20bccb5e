package moment_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
)

// The trace begins late, passes midnight, has a gap, and lasts for more than a day.
const trace = `{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"A"}],"began":"2026-01-31T23:59:00.0004+01:00"}
{"tick":5,"time":10,"status":"SUCCESS","lost":4}
{"tick":6,"time":10.5,"status":"SUCCESS"}
{"tick":7,"time":60,"lag":40,"status":"SUCCESS"}
{"tick":9,"time":200,"status":"SUCCESS","lost":1}
{"tick":10,"time":86420,"status":"SUCCESS"}
`

func find(trace, text string) string {
	m, err := moment.Parse(text)
	if err != nil {
		return err.Error()
	}
	source, err := record.NewReader(strings.NewReader(trace), "t", nil)
	found := 0
	if err == nil {
		_, err = m.ReadTo(source, func(t record.Tick) { found = t.Number })
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("found %d.", found)
}

func TestFindingATick(t *testing.T) {
	for text, want := range map[string]string{
		"6":                              "found 6.",
		"0s":                             "found 5.",
		"500ms":                          "found 6.",
		"2026-01-31 23:59:10.5":          "found 6.",
		"2026-01-31 23:59:10.5003":       "found 5.",
		"2026-01-31 23:59:10.500 +01:00": "found 6.",
		"2026-01-31T22:59:10.5Z":         "found 6.",
		"1769900350.5":                   "found 6.",
		"1769900350":                     "found 5.",
		"00:00:39":                       "found 6.",
		"00:00:40":                       "found 7.",
		"23:00:40Z":                      "found 7.",
		"12:00":                          "found 9.",
		"23:59:15":                       "is ambiguous",
		"00:01:00":                       "falls in a gap",
		"8":                              "falls in a gap",
		"4":                              "begins at tick 5",
		"11":                             "ends at tick 10",
		"25h":                            "outside the recording, which lasts 24h0m10s",
		"2026-01-31 23:00":               "from 2026-01-31 23:59:10.000 +01:00 to 2026-02-01 23:59:20.000 +01:00",
		"0":                              "counted from 1",
		"1.5":                            "is no tick or time",
		"-3s":                            "is no tick or time",
		"25:00":                          "is no tick or time",
	} {
		if got := find(trace, text); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
	if got := find(strings.Replace(trace, "began", "other", 1), "12:00"); !strings.Contains(got, "does not say when") {
		t.Errorf("a trace without a date gave %q", got)
	}
}

func TestARangeMayReachPastTheRecording(t *testing.T) {
	short := trace[:strings.Index(trace, `{"tick":10`)]
	for _, c := range []struct{ trace, from, to, want string }{
		{short, "23:59", "00:01", "[5 6 7] <nil>"},
		{short, "00:00", "00:30", "[7 9] <nil>"},
		{short, "23:00", "01:00", "[5 6 7 9] <nil>"},
		{short, "1", "100", "[5 6 7 9] <nil>"},
		{short, "22:00", "23:00", "outside the recording"},
		{short, "00:01", "00:00:50", "has no tick from"},
		{trace, "23:59", "00:01", "is ambiguous"},
		{strings.Replace(short, "began", "other", 1), "1", "23:00", "does not say when"},
	} {
		from, _ := moment.Parse(c.from)
		to, _ := moment.Parse(c.to)
		source, err := record.NewReader(strings.NewReader(c.trace), "t", nil)
		if err != nil {
			t.Fatal(err)
		}
		var inside []int
		err = moment.Range{From: from, To: to}.Read(source, func(t record.Tick, side moment.Side) {
			if side == moment.Inside {
				inside = append(inside, t.Number)
			}
		})
		if got := fmt.Sprint(inside, err); !strings.Contains(got, c.want) {
			t.Errorf("%s to %s gave %q, want %q", c.from, c.to, got, c.want)
		}
	}
}
