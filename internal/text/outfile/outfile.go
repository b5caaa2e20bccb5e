// Package outfile is how commands write files.
//
// A regular file is replaced in one step, so that no reader, failure or crash finds half of it. It keeps its
// owner, its permissions and the symbolic links to it, and is refused if it is read-only. A device, a pipe or
// a descriptor such as /dev/stdout is written straight through, and is never emptied.
package outfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A File is a name that output is to go to.
type File struct {
	Name string

	// Guard, if set, is asked before a regular file that is not empty is replaced. Its error keeps that file.
	Guard func() error
}

// Check gives the refusal that Write would give now, so that a command can ask before it does its work.
func (f File) Check() error {
	to, err := f.destination()
	if err != nil || to.isStream() {
		return err
	}
	draft, err := newDraft(to)
	if err != nil {
		return f.cannot(err)
	}
	draft.discard()
	return nil
}

// Write gives the file what fill writes. If it fails, a regular file is left as it was.
func (f File) Write(fill func(io.Writer) error) error {
	to, err := f.destination()
	if err != nil {
		return err
	}
	if to.isStream() {
		stream, err := to.openStream()
		if err != nil {
			return f.cannot(err)
		}
		return cmp.Or(fill(namedWriter{stream, f}), f.cannot(stream.Close()))
	}
	draft, err := newDraft(to)
	if err != nil {
		return f.cannot(err)
	}
	defer draft.discard()
	if err := fill(namedWriter{draft, f}); err != nil {
		return err
	}
	if _, err := f.destination(); err != nil { // fill may have taken long
		return err
	}
	return f.cannot(draft.commit())
}

// WriteBytes is Write for output that is already whole.
func (f File) WriteBytes(data []byte) error {
	return f.Write(func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Rewrite gives new text to a regular file that exists. A file that has this text already is not touched.
func Rewrite(name string, text []byte) error {
	f := File{Name: name}
	to, err := locate(name)
	if err != nil {
		return f.cannot(err)
	}
	if to.isStream() {
		return f.cannot(errors.New("it is not a regular file"))
	}
	if old, err := os.ReadFile(to.path); err != nil || bytes.Equal(old, text) {
		return f.cannot(err)
	}
	return f.WriteBytes(text)
}

// destination finds where the output goes, and refuses a place that it must not go.
func (f File) destination() (destination, error) {
	to, err := locate(f.Name)
	if err != nil {
		return to, f.cannot(err)
	}
	if to.isStream() || to.old == nil {
		return to, nil
	}
	if f.Guard != nil && to.old.Size() > 0 {
		if err := f.Guard(); err != nil {
			return to, err
		}
	}
	if isReadOnly(to) {
		return to, f.cannot(errors.New("it is read-only; make it writable, or name another file"))
	}
	return to, nil
}

// isReadOnly looks at the permissions too, since root may open any file. A rename would heed neither.
func isReadOnly(to destination) bool {
	if to.old.Mode().Perm()&0o222 == 0 {
		return true
	}
	file, err := os.OpenFile(to.path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, fs.ErrPermission)
}

// cannot puts the name that the user gave in place of a draft's or a link's. It keeps nil.
func (f File) cannot(err error) error {
	switch e := err.(type) { //nolint:errorlint // an error that wraps one of these has its own words
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.Name, err)
}

// A namedWriter's errors name its file.
type namedWriter struct {
	to   io.Writer
	file File
}

func (w namedWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	return n, w.file.cannot(err)
}
