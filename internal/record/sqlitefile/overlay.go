package sqlitefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"modernc.org/sqlite/vfs"
)

// An overlay is the file system that SQLite sees: a database with its journal and its WAL, which are read from the
// disk, while whatever SQLite writes to recover them stays in memory. It serves one connection.
type overlay struct {
	files   map[string]*layeredFile
	closing atomic.Bool // so that a WAL is not merged into memory only to be thrown away
}

// add takes a regular file from the disk, under the name that SQLite knows it by.
func (o *overlay) add(name, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New(path + " is not a regular file")
	}
	disk, err := os.Open(path)
	if err == nil {
		o.files[name] = &layeredFile{overlay: o, disk: disk, fromDisk: info.Size(), size: info.Size()}
	}
	return err
}

func (o *overlay) release() (err error) {
	for _, f := range o.files {
		if f.disk != nil {
			err = errors.Join(err, f.disk.Close())
		}
	}
	return err
}

func (o *overlay) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if o.files[name] == nil {
		if flags&vfs.OpenCreate == 0 {
			return nil, 0, fs.ErrNotExist
		}
		o.files[name] = &layeredFile{overlay: o}
	}
	return o.files[name], flags, nil
}

// Delete empties a file, which to SQLite is as good as its absence.
func (o *overlay) Delete(name string, _ bool) error {
	if f := o.files[name]; f != nil {
		return f.Truncate(0)
	}
	return nil
}

func (o *overlay) Access(name string, _ vfs.AccessFlag) (bool, error) {
	return o.files[name] != nil && o.files[name].size > 0, nil
}

func (*overlay) FullPathname(name string) (string, error) { return name, nil }

const blockSize = 512 // the smallest page

type layeredFile struct {
	overlay  *overlay
	disk     *os.File // nil for a file that SQLite made
	fromDisk int64    // how much of disk still shows; zeros follow
	size     int64
	written  map[int64]*[blockSize]byte // by number
}

func (f *layeredFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if rest := max(f.size-offset, 0); rest < int64(len(p)) {
		p, err = p[:rest], io.EOF
	}
	if failed := f.readDisk(p, offset); failed != nil {
		return 0, failed
	}
	for at := offset; len(f.written) > 0 && at < offset+int64(len(p)); at += blockSize - at%blockSize {
		if block := f.written[at/blockSize]; block != nil {
			copy(p[at-offset:], block[at%blockSize:])
		}
	}
	return len(p), err
}

func (f *layeredFile) readDisk(p []byte, offset int64) (err error) {
	n := 0
	if offset < f.fromDisk {
		n, err = f.disk.ReadAt(p[:min(int64(len(p)), f.fromDisk-offset)], offset)
	}
	if clear(p[n:]); errors.Is(err, io.EOF) { // a program that is still writing has shortened it
		return nil
	}
	return err
}

func (f *layeredFile) WriteAt(p []byte, offset int64) (n int, err error) {
	if f.overlay.closing.Load() {
		return 0, fs.ErrClosed
	}
	if f.written == nil {
		f.written = map[int64]*[blockSize]byte{}
	}
	for n < len(p) {
		at := offset + int64(n)
		block := f.written[at/blockSize]
		if block == nil {
			block = new([blockSize]byte)
			if err := f.readDisk(block[:], at-at%blockSize); err != nil {
				return n, err
			}
			f.written[at/blockSize] = block
		}
		n += copy(block[at%blockSize:], p[n:])
	}
	f.size = max(f.size, offset+int64(n))
	return n, nil
}

func (f *layeredFile) Truncate(size int64) error {
	for number, block := range f.written {
		clear(block[min(max(size-number*blockSize, 0), blockSize):])
	}
	f.size, f.fromDisk = size, min(f.fromDisk, size)
	return nil
}

func (f *layeredFile) Size() (int64, error)  { return f.size, nil }
func (*layeredFile) Sync(vfs.SyncFlag) error { return nil }
func (*layeredFile) Close() error            { return nil }
