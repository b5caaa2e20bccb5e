package timeline

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/testkit/golden"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type trace struct {
	header record.Header
	ticks  []record.Tick
}

func readTrace(t *testing.T, path string) trace {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var tr trace
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	for err = decoder.Decode(&tr.header); err == nil && decoder.More(); {
		var tick record.Tick
		err = decoder.Decode(&tick)
		tr.ticks = append(tr.ticks, tick)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func (tr trace) print(t *testing.T, o Options) string {
	t.Helper()
	var b strings.Builder
	p := New(&b, tr.header, o)
	for _, tick := range tr.ticks {
		if err := p.Add(tick); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func forEachTrace(t *testing.T, test func(t *testing.T, tr trace, goldenPath string)) {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if len(paths) == 0 {
		t.Fatal("no traces")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, readTrace(t, path), strings.TrimSuffix(path, "jsonl")+"txt") })
	}
}

func TestGolden(t *testing.T) {
	forEachTrace(t, func(t *testing.T, tr trace, path string) { golden.Want(t, path, tr.print(t, Options{Width: 80})) })
}

func TestColourAddsNothingElse(t *testing.T) {
	escape := regexp.MustCompile("\x1b\\[[0-9]+m")
	forEachTrace(t, func(t *testing.T, tr trace, _ string) {
		plain, coloured := tr.print(t, Options{}), tr.print(t, Options{Color: true})
		if plain != term.SafeLines(plain) {
			t.Errorf("control characters got through: %q", plain)
		}
		if plain == coloured || plain != escape.ReplaceAllString(coloured, "") {
			t.Errorf("without colour:\n%s\nwith colour:\n%s", plain, coloured)
		}
	})
}

func wantFit(t *testing.T, tr trace) {
	t.Helper()
	for width := minWidth; width < 130; width += 3 {
		for line := range strings.SplitSeq(tr.print(t, Options{Width: width}), "\n") {
			if term.Width(line) > width {
				t.Fatalf("wider than %d: %s", width, line)
			}
		}
	}
}

func TestLinesFitTheWidth(t *testing.T) {
	forEachTrace(t, func(t *testing.T, tr trace, _ string) { wantFit(t, tr) })
}

// oneTick is a run in which each node gave result(uid), or was not ticked if that is Idle.
func oneTick(size int, parent func(uid int) int, result func(uid int) spec.Status) trace {
	tr := trace{ticks: []record.Tick{{Number: 1, Status: result(1)}}}
	for uid := 1; uid <= size; uid++ {
		name := "n" + strconv.Itoa(uid)
		tr.header.Nodes = append(tr.header.Nodes, record.Node{UID: uid, Parent: parent(uid), Name: name, Type: name})
		if s := result(uid); s != spec.Idle {
			tr.ticks[0].Events = append(tr.ticks[0].Events, record.Event{UID: uid, Kind: record.Start, Status: s})
		}
	}
	return tr
}

// inBranches puts a root over branches of 100 nodes.
func inBranches(uid int) int {
	if uid == 1 || uid%100 == 2 {
		return min(uid-1, 1)
	}
	return (uid-2)/100*100 + 2
}

func TestALargeTreeShowsWhereTheActionIs(t *testing.T) {
	tr := oneTick(5001, inBranches, func(uid int) spec.Status {
		switch {
		case uid == 1 || uid == 2502 || uid == 2550:
			return spec.Running
		case uid < 2550:
			return spec.Success
		}
		return spec.Idle
	})
	golden.Want(t, "testdata/large.txt", tr.print(t, Options{Width: 80}))
}

func TestAnIrregularLargeTreeKeepsWhatRuns(t *testing.T) {
	got := oneTick(5001, inBranches, func(uid int) spec.Status {
		switch {
		case uid == 1 || uid == 2502 || uid == 2550:
			return spec.Running
		case uid*uid%1009%2 == 0:
			return spec.Success
		}
		return spec.Failure
	}).print(t, Options{})
	if lines := strings.Count(got, "\n"); lines > tooManyRows || !strings.Contains(got, "n2550") || !strings.Contains(got, "n102 +99") {
		t.Errorf("%d lines:\n%s", lines, got)
	}
}

func TestADeepTreeKeepsItsNames(t *testing.T) {
	tr := oneTick(1000, func(uid int) int { return uid - 1 }, func(int) spec.Status { return spec.Running })
	if got := tr.print(t, Options{Width: 80}); !regexp.MustCompile(`…999 +└─ n1000 +►`).MatchString(got) {
		t.Errorf("the deepest node is missing:\n%s", got)
	}
	wantFit(t, tr)
}

func TestBlocksArePrintedAsTheyFill(t *testing.T) {
	tr := readTrace(t, "testdata/wrapped.jsonl")
	var b strings.Builder
	p := New(&b, tr.header, Options{Width: 60})
	for _, tick := range tr.ticks {
		if err := p.Add(tick); err != nil {
			t.Fatal(err)
		}
	}
	if b.Len() == 0 || !strings.HasPrefix(tr.print(t, Options{Width: 60}), b.String()) {
		t.Errorf("before Close:\n%s", &b)
	}
}

func TestNoTicks(t *testing.T) {
	if got := (trace{}).print(t, Options{}); got != "No ticks.\n" {
		t.Errorf("got %q", got)
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteErrorsAreReported(t *testing.T) {
	if err := New(closedPipe{}, record.Header{}, Options{}).Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
