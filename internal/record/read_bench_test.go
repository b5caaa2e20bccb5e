package record_test

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
)

// BenchmarkReader reads a patrol whose battery is written before every tick. Timing makes every event unlike the others.
// It also gives how many times as fast that is as to decode each line with encoding/json.
func BenchmarkReader(b *testing.B) {
	const ticks = 20_000
	for name, option := range map[string]bt.Option{"plain": {}, "timed": bt.WithTiming()} {
		tree := bt.MustCompile(bt.ReactiveFallback(
			bt.Sequence(bt.ScriptCondition("battery < 20"), bt.Sleep(time.Second)),
			bt.ReactiveSequence(bt.Inverter(bt.AlwaysFailure()), bt.Sequence(bt.Sleep(time.Second), bt.Sleep(time.Second))),
		))
		var file bytes.Buffer
		in, err := tree.New(option), record.NewHeader(inside.Outline(tree)).Write(&file)
		collect.Ticks(in, func(t record.Tick) { err = errors.Join(err, t.Write(&file)) })
		for n := range ticks {
			in.Set("battery", 100-n%100)
			_, _ = in.TickAt(time.Duration(n) * 100 * time.Millisecond) // it has no faults
		}
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(file.Len()))
			b.ReportAllocs()
			for b.Loop() {
				r, err := record.NewReader(bytes.NewReader(file.Bytes()), name, stock.BeforeSpecs)
				for err == nil {
					_, err = r.Next()
				}
				if !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
			}
			each, start := b.Elapsed()/time.Duration(b.N), time.Now()
			_, lines, _ := bytes.Cut(file.Bytes(), []byte("\n"))
			for line := range bytes.Lines(lines) {
				if err := record.DecodeWithEncodingJSON(line); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(each.Nanoseconds())/ticks, "ns/tick")
			b.ReportMetric(float64(time.Since(start))/float64(each), "×encoding/json")
		})
	}
}
