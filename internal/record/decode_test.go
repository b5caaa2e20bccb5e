package record

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// DecodeWithEncodingJSON is for the benchmark.
func DecodeWithEncodingJSON(text []byte) error {
	_, _, err := decodeLine(text)
	return err
}

// usualLines must take the quick way.
var usualLines = []string{
	`{"tick":12,"time":0.1,"status":"RUNNING","events":[{"uid":2,"event":"start","status":"FAILURE","reason":"no \"path\" é\u00e9","took":1.5e-7},{"uid":3,"event":"halt"}],"before":1,"lost":10,"took":0.25,"overran":0.1,"lag":-0.5}`,
	`{"tick":2,"time":1e+21,"status":"SKIPPED","events":[{"uid":1,"event":"guard","status":"SKIPPED","guard":"_skipIf","values":{"a":-0,"b":80.0},"wrote":{}}],"set":{"n":1},"given":{"n":1}}`,
	`{"tick": 3, "time": 0, "status": "SUCCESS", "events": [{"uid": 1, "event": "running", "status": "SUCCESS"}], "set": {"p": {"x": [1e999, 12345678901234567890, null, true, false, [], "\ud83d\ude00"]}, "p\n": 2E3}}`,
}

// checkQuick gives one decoder several lines, so that what it remembers is checked too.
func checkQuick(t *testing.T, d *quickDecoder, lines string) {
	t.Helper()
	for text := range strings.SplitSeq(lines, "\n") {
		var got line
		if !d.tick([]byte(text), &got.Tick) {
			continue
		}
		if want, rest, err := decodeLine([]byte(text)); err != nil || len(rest) > 0 || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngave %+v\nwant %+v, %q, %v", text, got, want, rest, err)
		}
	}
}

func TestQuickDecoderAgreesWithEncodingJSON(t *testing.T) {
	d, random := newQuickDecoder(3), rand.New(rand.NewPCG(1, 2))
	for _, text := range usualLines {
		if !d.tick([]byte(text), new(Tick)) {
			t.Errorf("it gave up on %s", text)
		}
	}
	pick := func(text string) (from, to int) {
		from = random.IntN(len(text))
		return from, min(len(text), from+random.IntN(1+random.IntN(3)*random.IntN(20)))
	}
	for range 100_000 {
		text, other := usualLines[random.IntN(len(usualLines))], strings.Join(usualLines, "\xff\t_+-.0e")
		cutFrom, cutTo := pick(text)
		from, to := pick(other)
		checkQuick(t, d, text[:cutFrom]+other[from:to]+text[cutTo:])
	}
}

func FuzzQuickDecoder(f *testing.F) {
	for _, text := range usualLines {
		f.Add(text + "\n" + text)
	}
	f.Add(`{"events":[{"uid":1,"values":{"a":1},"values":{"b":"\ud800"}}],"set":{"a":1},"set":{"b":1,"b":2},"events":[{"took":1}]}`)
	f.Fuzz(func(t *testing.T, lines string) { checkQuick(t, newQuickDecoder(3), lines) })
}
