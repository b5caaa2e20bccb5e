package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ticktree/ticktree/internal/testkit/baggen"
)

// bag is the script command "bag FILE STORY [TOPIC…]", which writes a baggen.Story as MCAP, on each of the topics.
func bag(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: bag FILE STORY [TOPIC…]")
	}
	story, err := baggen.Story(ts.ReadFile(args[1]))
	ts.Check(err)
	messages := story
	if len(args) > 2 {
		messages = nil
	}
	for _, topic := range args[2:] {
		for _, m := range story {
			messages = append(messages, baggen.Message{Topic: topic, Type: m.Type, Data: m.Data})
		}
	}
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o700))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), baggen.MCAP(messages, baggen.Layout{PerChunk: 2, Compression: "zstd"}), 0o600))
}
