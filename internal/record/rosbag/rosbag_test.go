package rosbag_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/testkit/baggen"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func numbered(from, to int, encode func([]byte) []byte) (messages []baggen.Message) {
	for i := from; i < to; i++ {
		messages = append(messages,
			baggen.Message{Topic: "/robot/log", Type: "Log", Data: encode(fmt.Append(nil, i))},
			baggen.Message{Topic: "/other", Type: "Other", Data: make([]byte, 300)})
	}
	return messages
}

func database(tb testing.TB, messages []baggen.Message) []byte {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "bag.db3")
	must(tb, baggen.SQLite(path, messages))
	data, err := os.ReadFile(path)
	must(tb, err)
	return data
}

func read(tb testing.TB, files map[string][]byte, given string) (got []string, said string) {
	tb.Helper()
	folder := tb.TempDir()
	for name, data := range files {
		must(tb, os.WriteFile(filepath.Join(folder, name), data, 0o400))
	}
	notes, err := rosbag.Read(filepath.Join(folder, given), rosbag.Query{Type: "Log"}, func(data []byte) error {
		got = append(got, string(data))
		return nil
	})
	if err != nil {
		return nil, "error: " + err.Error()
	}
	return got, strings.Join(notes, "\n")
}

func TestContainers(t *testing.T) {
	type files = map[string][]byte
	plain := slices.Clone[[]byte]
	mcap := func(from, to int) []byte { return baggen.MCAP(numbered(from, to, plain), baggen.Layout{PerChunk: 4}) }
	db := database(t, numbered(0, 100, plain))
	metadata := []byte("rosbag2_bagfile_information:\n  relative_file_paths: [old/z.mcap, a.mcap]\n")
	for name, c := range map[string]struct {
		files
		given, said string
		least, most int
	}{
		"in the metadata's order": {files{"metadata.yaml": metadata, "z.mcap": mcap(0, 5), "a.mcap": mcap(5, 9)}, "metadata.yaml", "", 9, 9},
		"one file":                {files{"metadata.yaml": metadata, "z.mcap": mcap(0, 5), "a.mcap": mcap(5, 9)}, "z.mcap", "one of the bag's 2 files", 5, 5},
		"a missing file":          {files{"metadata.yaml": metadata, "z.mcap": mcap(0, 5)}, "", "cannot be found", 5, 5},
		"by number":               {files{"b_9.mcap": mcap(0, 5), "b_10.mcap": mcap(5, 9)}, "", "no metadata.yaml", 9, 9},
		"an empty last file":      {files{"metadata.yaml": nil, "b_0.db3": db, "b_1.db3": nil}, "", "cut short", 100, 100},
		"zstd per MCAP file":      {files{"b.mcap.zstd": baggen.Zstd(mcap(0, 5))}, "b.mcap.zstd", "", 5, 5},
		"zstd per SQLite file":    {files{"b.db3.zstd": baggen.Zstd(db)}, "b.db3.zstd", "", 100, 100},
		"zstd half done":          {files{"b.db3": db, "b.db3.zstd": baggen.Zstd(db)[:50]}, "", "no metadata", 100, 100},
		"zstd per message":        {files{"b.db3": database(t, numbered(0, 5, baggen.Zstd))}, "b.db3", "", 5, 5},
		"a cut database":          {files{"b.db3": db[:len(db)-6000]}, "b.db3", "cut short", 70, 99},
		"no such topic":           {files{"b.mcap": baggen.MCAP(numbered(0, 1, plain)[1:], baggen.Layout{})}, "", "no topic of the type Log", 0, 0},
		"an endless database":     {files{"b.db3.zstd": baggen.Zstd(append(slices.Clip(db), make([]byte, 1<<20)...))}, "", "more than the", 0, 0},
		"an endless message": {
			files{"b.db3": database(t, numbered(0, 1, func([]byte) []byte { return slices.Repeat(baggen.Zstd(make([]byte, 1<<20)), 1000) }))}, "", "past the limit", 0, 0,
		},
	} {
		got, said := read(t, c.files, c.given)
		if len(got) < c.least || len(got) > c.most || !strings.Contains(said, c.said) || (said == "") != (c.said == "") {
			t.Errorf("%s: got %d messages, and %q", name, len(got), said)
		}
		for i, message := range got {
			if message != fmt.Sprint(i) {
				t.Fatalf("%s: message %d is %q", name, i, message)
			}
		}
	}
}

func FuzzFolder(f *testing.F) {
	messages := numbered(0, 2, baggen.Zstd)
	metadata := []byte("rosbag2_bagfile_information:\n  relative_file_paths: [b.db3]\n")
	f.Add(metadata, database(f, messages))
	f.Add(metadata, baggen.Zstd(baggen.MCAP(messages, baggen.Layout{})))
	f.Fuzz(func(t *testing.T, metadata, file []byte) {
		if got, said := read(t, map[string][]byte{"metadata.yaml": metadata, "b.db3": file}, ""); len(got) == 0 && said == "" {
			t.Error("neither a message nor an error")
		}
	})
}
