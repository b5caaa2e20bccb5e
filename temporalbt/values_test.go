package temporalbt_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/ticktree/ticktree/bt"
)

type address struct{ Street string }

type label struct {
	To   bt.In[address] `port:"to" default:"{to}"`
	Text bt.Out[string] `port:"text" default:"{text}"`
}

func (l *label) Run(_ context.Context, c *bt.Context) error {
	l.Text.Set(c, "to "+l.To.Get(c).Street)
	return nil
}

func TestAValueKeepsItsGoType(t *testing.T) {
	b := open(t)
	b.begin(bt.Sequence(event("moved").With("payload", "{to}"), bt.Async("Label", label{})), nil)
	b.says(b.runs.Set(b.ctx, run, "to", struct{ A int }{}), "no port has that type")
	b.says(b.runs.Set(b.ctx, run, "to", make(chan int)), `cannot store the value for "to"`)
	b.Send(run, "moved", address{"Mill Lane"})
	if get := b.ends(bt.Success); get("text") != "to Mill Lane" || get("to") != (address{"Mill Lane"}) {
		t.Errorf("it ended with %v and %v", get("text"), get("to"))
	}
}

func TestAnotherLanguageNeedsOnlyJSON(t *testing.T) {
	b := open(t)
	b.Up(bt.MustCompile(bt.Sequence(event("moved").With("payload", "{to}"), bt.Async("Label", label{}), bt.Script("n += more"))))
	_, err := b.client.ExecuteWorkflow(b.ctx, client.StartWorkflowOptions{ID: b.id(), TaskQueue: b.name}, b.name, json.RawMessage(`{"entries": {"n": 1, "large": 9007199254740993}}`))
	b.must(err)
	for _, signal := range []string{`"nonsense"`, `{"sned": "moved"}`, `{"set": "more", "value": 2}`, `{"send": "moved", "value": {"Street": "Mill Lane"}}`} {
		b.must(b.client.SignalWorkflow(b.ctx, b.id(), "", "inbox", json.RawMessage(signal)))
	}
	b.ends(bt.Success)
	state := b.state(run)
	if got := fmt.Sprintf("%s %s %s %s", state.Status, state.Entries["n"], state.Entries["large"], state.Entries["text"]); got != `SUCCESS 3 9007199254740993 "to Mill Lane"` {
		t.Errorf("it ended as %s", got)
	}
	b.says(errors.New(state.Refused), `either "set"`)
}

func TestWhatIsTooLargeForTemporal(t *testing.T) {
	b := open(t)
	large := strings.Repeat("x", 200<<10)
	ids := make(chan string, 9)
	produce := step("Produce", func(_ context.Context, c *bt.Context, out bt.Out[string]) error {
		out.Set(c, large+large)
		return nil
	})
	b.begin(bt.Finally(bt.Sequence(event("go"), produce), noting("Undo", ids)), nil)
	b.says(b.runs.Set(b.ctx, run, "a", large+large), "may take 262144 on Temporal")
	b.Set(run, "a", large)
	b.Set(run, "a", large+"y") // which takes the place of the other
	b.Set(run, "b", large)
	b.Send(run, "go", nil)
	result := b.Result(run)
	b.says(result.Err, "the step's outcome takes")
	b.says(errors.New(b.state(run).Refused), `the value for "b"`)
	if a, _ := result.Get("a"); a != large+"y" || len(ids) != 1 {
		t.Errorf("a was not replaced, or there were %d cleanups", len(ids))
	}
}
