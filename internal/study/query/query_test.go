package query_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Move starts, goes on unasked, and is halted when Safe fails. Then some ticks are lost.
const trace = `{"ticktree":1,"enums":{"LOW":20},"nodes":[{"uid":1,"parent":0,"type":"Root","name":"Root","path":"Root::1"},` +
	`{"uid":2,"parent":1,"type":"Safe","name":"Safe","path":"Safe::2"},{"uid":3,"parent":1,"type":"Move","name":"go (fast)","path":"go (fast)"}]}
{"tick":1,"time":0,"status":"RUNNING","events":[{"uid":2,"event":"start","status":"SUCCESS"},{"uid":3,"event":"start","status":"RUNNING"}]}
{"tick":2,"time":1,"status":"RUNNING","events":[],"set":{"battery":50}}
{"tick":3,"time":2,"status":"FAILURE","events":[{"uid":2,"event":"start","status":"FAILURE"},{"uid":3,"event":"halt"}],"set":{"battery":10}}
{"tick":4,"time":3,"status":"FAILURE","events":[{"uid":2,"event":"start","status":"FAILURE"}]}
{"tick":9,"time":8,"status":"FAILURE","events":[{"uid":2,"event":"start","status":"FAILURE"}],"lost":4}
`

// evaluate gives T, F or ? for each tick, and then the first error.
func evaluate(t *testing.T, code string) string {
	reader, err := record.NewReader(strings.NewReader(trace), "run.jsonl", nil)
	if err != nil {
		t.Fatal(err)
	}
	var mistakes source.List
	follower := query.Follow(reader.Header(), []string{"battery"})
	e := follower.Compile(query.Text{Code: code, Role: "a search"}, &mistakes)
	if e == nil {
		return mistakes.Err().Error()
	}
	values, failure := "", ""
	for tick, end := reader.Next(); end == nil; tick, end = reader.Next() {
		follower.Step(tick, nil)
		switch is, err := e.Eval(); {
		case err != nil:
			values, failure = values+"?", cmp.Or(failure, " "+err.Error())
		case is:
			values += "T"
		default:
			values += "F"
		}
	}
	return values + failure
}

func TestExpressionsOverARecording(t *testing.T) {
	for code, want := range map[string]string{
		"running(Move)":                                "TTFFF",
		"started('go (fast)') || halted(M*)":           "TFTFF",
		"ticked(Safe::2) && !failed(Safe)":             "TFFFF",
		"succeeded(Safe::2::2)":                        "TFFFF",
		"holds(Safe)":                                  "T?FFF in the search: holds(Safe) is not known, since the recording does not say",
		"active(Root)":                                 "TTFFF",
		"between(Safe, 'go (fast)')":                   "TTTT?",
		"between(Move, Safe)":                          "FFFF?",
		"@battery < LOW":                               "?FTT?",
		"previous (true)":                              "FTTT?",
		"previous(!running(Move))":                     "FFFT?",
		"!previous(running(Move))":                     "TFFT?",
		"previous(previous((running('go (fast)'))))":   "FFTT?",
		"previous(running(Move)) != running(Move)":     "TFTF?",
		"previous(battery < LOW)":                      "F?FT? in the search: previous(battery < LOW) is not known",
		"failed(Safe) && previous(battery < LOW)":      "FFFT?",
		"previous(')' == 'previous(') || halted(Move)": "FFTF?",

		"previous(battery) > battery":    "previous(battery) is true or false, and not the earlier value",
		"previous(Move)":                 "Move is a node",
		"previous()":                     `a condition needs a value, at » in "previous(»)"`,
		"true && previous(1 +)":          `expected a value, at » in "true && previous(1 +»)"`,
		"previous(running(Move)":         "previous( has no closing bracket",
		"previus(running(Move))":         `did you mean "previous"`,
		"running(go (fast))":             "put a name that has brackets in quotes",
		"running(Mvoe)":                  `did you mean "Move"`,
		"previous(battery := 1)":         "a search cannot assign",
		"running(Move))":                 "expected a value",
		strings.Repeat("previous(", 1e4): "cannot be longer than 64 KiB",
	} {
		if got := evaluate(t, code); !strings.Contains(got, want) {
			t.Errorf("%.60s\ngot  %s\nwant %s", code, got, want)
		}
	}
}
