package record_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/stats"
)

const (
	head  = `{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"Inverter"},{"uid":2,"parent":1,"type":"A"}]}` + "\n"
	tick1 = `{"tick":1,"time":0,"status":"RUNNING","events":[{"uid":2,"event":"start","status":"RUNNING"}],"set":{"n":1.5}}` + "\n"
	tick4 = `{"tick":4,"time":1,"status":"FAILURE","events":[{"uid":2,"event":"halt"}]}` + "\n"
)

// readAll also sums the trace up, since what a Reader accepts must be safe to use.
func readAll(text string) (ticks int, said string) {
	r, err := record.NewReader(strings.NewReader(text), "t", stock.BeforeSpecs)
	if err != nil {
		return 0, err.Error()
	}
	counter := stats.New(r.Header())
	for ; ; ticks++ {
		tick, err := r.Next()
		if errors.Is(err, io.EOF) {
			counter.Report().Text(r.Header(), 80)
			return ticks, strings.Join(r.Notes(), "; ")
		} else if err != nil {
			return ticks, err.Error()
		}
		counter.Add(tick)
	}
}

var readings = []struct {
	text  string
	ticks int
	said  string
}{
	{"\ufeff" + strings.ReplaceAll(head+"\n"+tick1, "\n", "\r\n"), 1, ""},
	{"\xff\xfe" + strings.Join(strings.Split(head+tick1, ""), "\x00") + "\x00", 1, ""},
	{head + tick1 + tick4, 2, "the trace lacks 2 ticks before tick 4"},
	{head + tick1 + "\x00\x00\x00", 1, "the trace was cut short in line 3"},
	{head + tick1 + `{"end":"closed","lost":3}`, 1, "the last 3 ticks, after tick 1,"},
	{head + tick1 + `{"end":"swapped"}`, 1, "the program swapped"},
	{"", 0, "t:1: the trace is empty"},
	{"<root/>", 0, "t:1: this is not a trace"},
	{`{"ticktree":2}`, 0, "t:1: the trace has format 2"},
	{strings.Replace(head, `"parent":1`, `"parent":2`, 1), 0, "t:1: node 2 cannot have parent 2"},
	{head + tick1[:20] + "\n", 0, "t:2: this line is not a tick"},
	{head + tick4, 1, "the trace begins at tick 4"},
	{head + tick1 + tick1, 1, "line 3 is damaged: tick 1 comes after tick 1"},
	{head + tick1 + strings.Repeat("x\n", 5000), 1, "t:3: this line is not a tick"},
	{head + tick1 + `{"end":"closed"}` + "\n\x00\x00", 1, "line 4 comes after the end"},
	{head + tick1 + head, 1, "t:3: a second trace"},
	{head + strings.Replace(tick1, `"uid":2`, `"uid":3`, 1), 0, "t:2: an event names node 3"},
}

func TestReader(t *testing.T) {
	for _, c := range readings {
		if ticks, said := readAll(c.text); ticks != c.ticks || !strings.HasPrefix(said, c.said) || c.said == "" && said != "" {
			t.Errorf("%q gave %d ticks and %q, want %d and %q", c.text, ticks, said, c.ticks, c.said)
		}
	}
}

func TestEveryCutKeepsTheWholeTicks(t *testing.T) {
	for n := 1; n < len(tick4)-1; n++ {
		if ticks, said := readAll(head + tick1 + tick4[:n]); ticks != 1 || !strings.Contains(said, "cut short") {
			t.Errorf("%q gave %d ticks and %q", tick4[:n], ticks, said)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, c := range readings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ticks, _ := readAll(text); ticks > strings.Count(text, "{") {
			t.Errorf("%d ticks from fewer objects", ticks)
		}
	})
}
