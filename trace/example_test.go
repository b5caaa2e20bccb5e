package trace_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/trace"
)

func newCounter() *bt.Instance {
	tree, err := bt.Compile(bt.Script("laps += 1"))
	if err != nil {
		log.Fatal(err)
	}
	in := tree.New()
	in.Set("laps", 0)
	return in
}

func ExampleCreate() {
	in, path := newCounter(), filepath.Join(os.TempDir(), "ticktree-example.jsonl")
	recorder, err := trace.Create(in, path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.Tick())
	if err := recorder.Close(); err != nil {
		log.Print("the trace is not whole: ", err)
	}
	_ = os.Remove(path)
	// Output: SUCCESS <nil>
}

func ExampleReader() {
	var file bytes.Buffer
	in := newCounter()
	recorder := trace.Record(in, &file)
	for range 2 {
		if _, err := in.Tick(); err != nil {
			log.Fatal(err)
		}
	}
	if err := recorder.Close(); err != nil {
		log.Fatal(err)
	}

	reader, err := trace.NewReader(&file, "run.jsonl")
	for err == nil {
		var tick trace.Tick
		if tick, err = reader.Next(); err == nil {
			fmt.Println(tick.Number, tick.Events[0].Node.Name, tick.Status, tick.Set)
		}
	}
	fmt.Println(err)
	// Output:
	// 1 Script SUCCESS map[laps:1]
	// 2 Script SUCCESS map[laps:2]
	// EOF
}
