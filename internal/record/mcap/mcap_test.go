package mcap_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record/mcap"
	"github.com/ticktree/ticktree/internal/testkit/baggen"
)

var layouts = []baggen.Layout{
	{}, {NoSummary: true}, {PerChunk: 7}, {PerChunk: 7, NoSummary: true},
	{PerChunk: 7, Compression: "zstd"}, {PerChunk: 7, Compression: "lz4"}, {PerChunk: 7, Compression: "zstd", NoSummary: true},
}

// recording has a message of ours after every so many pictures.
func recording(pictures, size, every int) (messages []baggen.Message, ours []string) {
	noise := rand.NewChaCha8([32]byte{})
	for i := range pictures {
		picture := make([]byte, size)
		_, _ = noise.Read(picture)
		if messages = append(messages, baggen.Message{Topic: "/camera", Type: "Image", Data: picture}); i%every == 0 {
			ours = append(ours, fmt.Sprint("message ", i))
			messages = append(messages, baggen.Message{Topic: "/ours", Type: "Log", Data: []byte(ours[len(ours)-1])})
		}
	}
	return messages, ours
}

type countedFile struct {
	io.ReaderAt
	read int
}

func (f *countedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(p, offset)
	f.read += n
	return n, err
}

func read(file []byte) (got []string, bytesRead int, err error) {
	counted := &countedFile{ReaderAt: bytes.NewReader(file)}
	err = mcap.Read(counted, int64(len(file)), mcap.Visitor{
		Wants: func(c mcap.Channel) bool { return c.Type == "Log" },
		Take:  func(data []byte) bool { got = append(got, string(data)); return true },
	})
	return got, counted.read, err
}

func TestEveryLayoutGivesTheMessagesAndACutGivesTheFirst(t *testing.T) {
	messages, want := recording(30, 20, 2)
	for _, l := range layouts {
		file := baggen.MCAP(messages, l)
		if got, _, err := read(file); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v: got %q, %v", l, got, err)
		}
		for end := len(file) / 2; end < len(file); end += 97 {
			got, _, err := read(file[:end])
			if len(got) == 0 || !slices.Equal(got, want[:len(got)]) || len(got) < len(want) && !errors.Is(err, mcap.ErrCut) {
				t.Errorf("%+v cut at %d: got %q, %v", l, end, got, err)
			}
		}
	}
}

func TestOtherTopicsAreNotRead(t *testing.T) {
	for l, every := range map[baggen.Layout]int{{PerChunk: 8}: 1, {PerChunk: 8, NoSummary: true}: 1, {PerChunk: 2, Compression: "zstd"}: 100} {
		messages, want := recording(200, 50_000, every)
		file := baggen.MCAP(messages, l)
		if got, bytesRead, err := read(file); err != nil || !slices.Equal(got, want) || bytesRead > len(file)/20 {
			t.Errorf("%+v: read %d of %d bytes for %d messages: %v", l, bytesRead, len(file), len(got), err)
		}
	}
}

func TestLiesAreRefused(t *testing.T) {
	head := slices.Concat(baggen.Record(3, uint16(1), "Log", "", ""), baggen.Record(4, uint16(1), uint16(1), "/ours", "cdr", ""))
	chunk := func(size uint64, sum uint32, how string, records []byte) []byte {
		stored := baggen.Zstd(records)
		return baggen.Record(6, make([]byte, 16), size, sum, how, uint64(len(stored)), stored)
	}
	size, huge := uint64(len(head)), baggen.Fields(head, byte(5), uint64(1<<29), uint16(1), make([]byte, 20))
	for want, content := range map[string][]byte{
		"expands to more than":    chunk(size, 0, "zstd", slices.Concat(head, make([]byte, 1<<20))),
		"claims to expand to":     chunk(1<<50, 0, "zstd", head),
		"checksum":                chunk(size, 1, "zstd", head),
		"only zstd and lz4":       chunk(size, 0, "brotli", head),
		"a message claims":        chunk(1<<30, 0, "zstd", huge),
		"a record claims":         huge,
		"zeros where a record sh": chunk(1<<30, 0, "zstd", make([]byte, 1<<20)),
	} {
		_, _, err := read(slices.Concat([]byte(baggen.Magic), content, baggen.Record(2, make([]byte, 20)), []byte(baggen.Magic)))
		if err == nil || errors.Is(err, mcap.ErrCut) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	messages, _ := recording(5, 4, 2)
	for _, l := range layouts {
		f.Add(baggen.MCAP(messages, l))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, bytesRead, _ := read(file); bytesRead > 1000*len(file) {
			t.Errorf("read %d bytes of %d", bytesRead, len(file))
		}
	})
}

func BenchmarkReadAmongPictures(b *testing.B) {
	messages, _ := recording(200, 250_000, 1)
	file := baggen.MCAP(messages, baggen.Layout{PerChunk: 6})
	for b.Loop() {
		_, bytesRead, err := read(file)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(100*float64(bytesRead)/float64(len(file)), "%read")
	}
}
