package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// largeTree has 5,001 nodes and no mistake. All are built in, so that a program can load it.
func largeTree() string {
	var b strings.Builder
	b.WriteString("<root BTCPP_format=\"4\">\n  <BehaviorTree ID=\"Main\">\n    <Sequence>\n")
	for i := range 50 {
		fmt.Fprintf(&b, "      <Script code=\"level%d := 0\"/>\n", i)
	}
	for i := range 990 {
		fmt.Fprintf(&b, `      <ReactiveFallback name="step%d">
        <ScriptCondition code="level%d > 3"/>
        <Sequence>
          <SetBlackboard output_key="level%[2]d" value="%[1]d"/>
          <Sleep msec="{level%[2]d}"/>
        </Sequence>
      </ReactiveFallback>
`, i, i%50)
	}
	return b.String() + "    </Sequence>\n  </BehaviorTree>\n</root>\n"
}

// BenchmarkEdit compares loading a file with the time from an edit in it to its findings, at the editor's end of the pipe.
func BenchmarkEdit(b *testing.B) {
	dir, text := b.TempDir(), largeTree()
	path := filepath.Join(dir, "large.xml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			if _, err := stock.Load([]string{path}, spec.NoTarget); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			if _, err := btxml.Load(path); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("findings", func(b *testing.B) {
		e := newEditor(b, dir, true, Options{Notes: true})
		e.published = make(chan struct{})
		before, _, _ := strings.Cut(text, `msec=`)
		port := protocol.Range{Start: positionAfter(before), End: positionAfter(before + "msec")}
		e.set("large.xml", text)
		<-e.published
		for i := 0; b.Loop(); i++ {
			e.change("large.xml", &protocol.TextDocumentContentChangePartial{Range: port, Text: []string{"msek", "msec"}[i%2]})
			if <-e.published; (len(e.shown[e.id("large.xml").URI]) > 0) != (i%2 == 0) {
				b.Fatalf("edit %d: %v", i, e.shown)
			}
		}
	})
	b.Run("completion", func(b *testing.B) {
		d := newDocument(path, text)
		at := protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: d.uri}, Position: positionAfter(text[:strings.LastIndex(text, "{")+1])}
		for b.Loop() {
			s := &server{now: newSnapshot(Options{}).withOpen(newDocument(path, text))}
			if found, _ := s.Completion(b.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at}); len(found.(protocol.CompletionItemSlice)) != 50 {
				b.Fatal(found)
			}
		}
	})
}
