package viewer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
)

// steadyRun has a node that runs for 100 ticks, and starts again in every 25th.
func steadyRun(t *testing.T) record.Source {
	t.Helper()
	var trace strings.Builder
	trace.WriteString(`{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"Move","name":"Move","path":"Move"}]}` + "\n")
	for i := range 100 {
		event := map[bool]string{true: record.Start, false: record.Running}[i%25 == 0]
		fmt.Fprintf(&trace, `{"tick":%d,"time":%d,"status":"RUNNING","events":[{"uid":1,"event":%q,"status":"RUNNING"}]}`+"\n", i+1, i, event)
	}
	source, err := record.NewReader(strings.NewReader(trace.String()), "steady.jsonl", nil)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestALongPageExplainsOnlyWhatIsNew(t *testing.T) {
	b, err := readBundle("", steadyRun(t), moment.Range{From: moment.Tick(30)}, 10)
	if err != nil {
		t.Fatal(err)
	}
	if want := []int{30, 51, 52, 76, 77}; !slices.Equal(b.explained, want) {
		t.Errorf("it explains ticks %v, want %v", b.explained, want)
	}
	parts := map[string][]byte{}
	if err := b.write(func(name string, content any) (err error) {
		parts[name], err = json.Marshal(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	if answers := string(parts["answers-0"]); strings.Count(answers, `"answer"`) != 5 || !strings.Contains(answers, `"tick":26`) {
		t.Errorf("there should be five answers, and the first should name the start before the range:\n%s", answers)
	}

	_, err = readBundle("", steadyRun(t), moment.Range{}, 4)
	if err == nil || !strings.Contains(err.Error(), "100 ticks are too many for a page, which has room for 50") {
		t.Errorf("got %v, want the number of ticks that fit", err)
	}
}
