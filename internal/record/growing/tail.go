package growing

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/ticktree/ticktree/internal/data/await"
)

const (
	lookEvery = 100 * time.Millisecond
	keptBytes = 4096 // of each end of what was read, by which to know that it is still there
)

// A change is what has become of a file since it was read.
type change int

const (
	unchanged change = iota
	grown
	rewritten // what was read is gone from it
	replaced  // it has been read to its end, and its name is now another's
)

// A tail reads a file, and waits at its end for more. So whoever reads from it sees no half-written line or record.
type tail struct {
	ctx      context.Context
	path     string
	file     *os.File
	patience time.Duration // how long it waits before it gives io.EOF after all
	atEnd    func()        // is called before it waits

	offset      int64
	first, last []byte
	hasEnded    bool // it gave io.EOF
}

func openTail(ctx context.Context, path string) (*tail, error) {
	file, err := openShared(path)
	return &tail{ctx: ctx, path: path, file: file}, err
}

// openShared goes through a Root if it can, since on Windows only a file that was opened so can be renamed by its writer.
func openShared(path string) (*os.File, error) {
	if file, err := os.OpenInRoot(filepath.Dir(path), filepath.Base(path)); err == nil {
		return file, nil
	}
	return os.Open(path)
}

// rewind prepares to read the same file again.
func (t *tail) rewind() { t.offset, t.first, t.last, t.hasEnded = 0, nil, nil, false }

func (t *tail) Read(buffer []byte) (int, error) {
	for !t.hasEnded {
		n, err := t.file.ReadAt(buffer, t.offset)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return 0, err
		case t.ctx.Err() != nil, n > 0 && t.patience > 0 && !t.holds(t.last, t.offset):
			t.hasEnded = true
		case n > 0 || len(buffer) == 0:
			t.keep(buffer[:n])
			return n, nil
		case t.patience == 0:
			t.hasEnded = true
		default:
			t.atEnd()
			t.hasEnded = t.await(t.patience) != grown
		}
	}
	return 0, io.EOF
}

func (t *tail) keep(read []byte) {
	t.offset += int64(len(read))
	t.first = append(t.first, read[:min(len(read), keptBytes-len(t.first))]...)
	t.last = append(t.last, read[max(0, len(read)-keptBytes):]...)
	t.last = t.last[:copy(t.last, t.last[max(0, len(t.last)-keptBytes):])]
}

// holds reports whether the file has some bytes just before an offset.
func (t *tail) holds(want []byte, end int64) bool {
	var room [keptBytes]byte
	n, _ := t.file.ReadAt(room[:len(want)], end-int64(len(want)))
	return bytes.Equal(room[:n], want)
}

// look takes a name that leads to no file for a pause in a rotation.
func (t *tail) look() change {
	named, nameErr := os.Stat(t.path) // first, so that what is written just before a rotation is not missed
	open, err := t.file.Stat()
	switch {
	case err != nil:
		return unchanged
	case !t.holds(t.last, t.offset) || !t.holds(t.first, int64(len(t.first))):
		return rewritten
	case open.Size() > t.offset:
		return grown
	case nameErr == nil && !os.SameFile(named, open):
		return replaced
	}
	return unchanged
}

// await waits for a change, for some time at most.
func (t *tail) await(most time.Duration) change {
	for waited := time.Duration(0); waited < most && await.Pause(t.ctx, lookEvery); waited += lookEvery {
		if c := t.look(); c != unchanged {
			return c
		}
	}
	return unchanged
}

// skipToEnd is for a file of which no more is wanted, unless it is written anew.
func (t *tail) skipToEnd() {
	t.patience, t.hasEnded = 0, false
	_, _ = io.Copy(io.Discard, t) // an error leaves it where it was
}

func (t *tail) isFresh() bool {
	info, err := t.file.Stat()
	return err == nil && time.Since(info.ModTime()) < 2*time.Second
}
