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

func ExampleNewFlightRecorder() {
	folder, err := os.MkdirTemp("", "incidents")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	in := bt.MustCompile(bt.ScriptCondition("battery > 20")).New()

	flight, err := trace.NewFlightRecorder(in, trace.KeepTicks(6000), trace.SaveOnFailure(folder), trace.KeepFiles(50))
	if err != nil {
		log.Print(err)
		return
	}
	for _, battery := range []int{80, 50, 10} {
		in.Set("battery", battery)
		fmt.Println(in.Tick())
	}
	if err := flight.Close(); err != nil {
		log.Print("an incident was not saved: ", err)
	}

	saved, _ := filepath.Glob(filepath.Join(folder, "failure-*.jsonl"))
	fmt.Println(len(saved), "incident")
	// Output:
	// SUCCESS <nil>
	// SUCCESS <nil>
	// FAILURE <nil>
	// 1 incident
}
