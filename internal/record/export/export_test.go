package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// wide is a trace in which the last of many nodes starts.
func wide(t *testing.T, nodes int) record.Source {
	t.Helper()
	h := record.Header{Version: record.Version}
	for i := range nodes {
		h.Nodes = append(h.Nodes, record.Node{UID: i + 1, Parent: min(i, 1), Type: "A", Name: "a\x1b\"", Path: outline.PathOf("a\x1b\"")})
	}
	tick := record.Tick{Number: 1, Status: spec.Running, Events: []record.Event{{UID: nodes, Kind: record.Start, Status: spec.Running}}}
	var file bytes.Buffer
	if err := errors.Join(h.Write(&file), tick.Write(&file)); err != nil {
		t.Fatal(err)
	}
	source, err := record.NewReader(&file, "wide", stock.Catalog)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", " =a": "' =a", "＝a": "'＝a",
		"\t=a": `\t=a`, "a\x1b[2J": `a\x1b[2J`, "a=b": "a=b", "荷": "荷", "": "",
	} {
		if got := cell(name); got != want {
			t.Errorf("%q became %q, not %q", name, got, want)
		}
	}
}

func TestTheLargestTreeOfABTLog(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is very large")
	}
	var file bytes.Buffer
	if err := BTLog(&file, wide(t, btlog.MaxNodes+1), stock.Catalog); err == nil || !strings.Contains(err.Error(), "65536 nodes") || file.Len() > 0 {
		t.Fatalf("got %v and %d bytes", err, file.Len())
	}
	if err := BTLog(&file, wide(t, btlog.MaxNodes), stock.Catalog); err != nil {
		t.Fatal(err)
	}
	log, err := btlog.Read(&file, "x", stock.Catalog)
	if err != nil {
		t.Fatal(err)
	}
	if err := CSV(&file, log); err != nil || !strings.HasSuffix(file.String(), ",RUNNING\n") || !strings.Contains(file.String(), "\n0,65535,") {
		t.Errorf("got %q, %v", &file, err)
	}
}

func TestPerfettoEndsWhatIsStillRunning(t *testing.T) {
	var file bytes.Buffer
	var got struct{ TraceEvents []traceEvent }
	if err := Perfetto(&file, wide(t, 2)); err != nil || json.Unmarshal(file.Bytes(), &got) != nil {
		t.Fatalf("got %s, %v", &file, err)
	}
	if last := got.TraceEvents[len(got.TraceEvents)-1]; last.Phase != "X" || last.Track != 2 || last.Name != `a\x1b": still RUNNING` {
		t.Errorf("the last event is %+v", last)
	}
}

func TestAWriteErrorIsReturned(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	for i, write := range []func(io.Writer, record.Source) error{CSV, func(w io.Writer, s record.Source) error { return BTLog(w, s, stock.Catalog) }, Perfetto} {
		if err := write(w, wide(t, 2)); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("format %d gave %v", i, err)
		}
	}
}
