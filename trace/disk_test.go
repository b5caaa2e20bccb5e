package trace_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/trace"
)

var errFull = errors.New("disk full")

// A disk takes only a few bytes of each write while it is full, and none while it is stuck.
type disk struct {
	mu    sync.Mutex
	data  bytes.Buffer
	full  bool
	stuck chan struct{}
}

func (d *disk) Write(p []byte) (int, error) {
	if d.stuck != nil {
		<-d.stuck
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.full && len(p) > 7 {
		d.data.Write(p[:7])
		return 7, errFull
	}
	return d.data.Write(p)
}

func (d *disk) setFull(full bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.full = full
}

func (d *disk) read(t *testing.T) (ticks []trace.Tick, notes string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	r, err := trace.NewReader(bytes.NewReader(d.data.Bytes()), "disk")
	must(t, err)
	return rest(t, r), strings.Join(r.Notes(), "; ")
}

func rest(t *testing.T, r *trace.Reader) (ticks []trace.Tick) {
	t.Helper()
	for {
		tick, err := r.Next()
		if errors.Is(err, io.EOF) {
			return ticks
		}
		must(t, err)
		ticks = append(ticks, tick)
	}
}

type file struct {
	name  string
	size  int
	ticks []trace.Tick
}

func readFolder(t *testing.T, dir string) (files []file) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		ticks, _ := (&disk{data: *bytes.NewBuffer(data)}).read(t)
		files = append(files, file{entry.Name(), len(data), ticks})
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tick(t *testing.T, in *bt.Instance, times int) {
	t.Helper()
	for range times {
		if _, err := in.Tick(); err != nil {
			t.Fatal(err)
		}
	}
}

func wait() {
	time.Sleep(time.Second)
	synctest.Wait()
}
