package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A series is files that are named after times, of which only the newest may be kept.
type series struct {
	most  int // 0 for all
	paths []string
}

// create makes a file that is named as path is, with a time before its endings. It never takes an old file's place.
func (s *series) create(path string, at time.Time) (*os.File, error) {
	folder, name := filepath.Split(path)
	stem, _, _ := strings.Cut(name, ".")
	for ; ; at = at.Add(time.Millisecond) {
		dated := folder + stem + at.UTC().Format("-20060102T150405.000Z") + name[len(stem):]
		if file, err := os.OpenFile(dated, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// add counts a file that is whole, and removes the oldest if there are too many.
func (s *series) add(path string) {
	if s.most <= 0 {
		return
	}
	if s.paths = append(s.paths, path); len(s.paths) > s.most {
		_ = os.Remove(s.paths[0]) // somebody may have taken it away
		s.paths = s.paths[1:]
	}
}

// A rotating file is begun anew when it is full. A nil one never is.
type rotating struct {
	*os.File    // nil in the middle of a rotation
	series      // the full ones
	path        string
	size, limit int64
	first       time.Time // of its first tick
	moved       bool      // the full file has its new name
}

func createRotating(path string, s settings) (*rotating, error) {
	path, err := filepath.Abs(path) // the program may change its folder
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	return &rotating{File: file, series: series{most: s.files}, path: path, limit: s.rotateAt}, err
}

func (r *rotating) Write(data []byte) (int, error) {
	n, err := r.File.Write(data)
	r.size += int64(n)
	return n, err
}

func (r *rotating) rotates() bool { return r != nil && r.limit > 0 }

func (r *rotating) isFull() bool { return r.size >= r.limit }

// chunk is how much text is written at a time, and so how far a file can pass its limit.
func (r *rotating) chunk() int {
	if r.rotates() {
		return int(min(chunkBytes, r.limit/16))
	}
	return chunkBytes
}

func (r *rotating) note(tick time.Time) {
	if r.first.IsZero() {
		r.first = tick
	}
}

// rotate may be called again after an error, and then does what is left.
func (r *rotating) rotate() (err error) {
	if err := r.Close(); err != nil {
		return err
	}
	if !r.moved {
		if err := r.move(); err != nil && !errors.Is(err, fs.ErrNotExist) { // somebody may have taken it away
			return fmt.Errorf("cannot rotate: %w", err)
		}
	}
	if r.File, err = os.Create(r.path); err != nil {
		r.moved = true
		return err
	}
	r.size, r.first, r.moved = 0, time.Time{}, false
	return nil
}

func (r *rotating) move() error {
	place, err := r.create(r.path, r.first)
	if err != nil {
		return err
	}
	if err := errors.Join(place.Close(), os.Rename(r.path, place.Name())); err != nil {
		_ = os.Remove(place.Name()) // it is empty
		return err
	}
	r.add(place.Name())
	return nil
}

func (r *rotating) Close() (err error) {
	if r.File != nil {
		err, r.File = r.File.Close(), nil
	}
	return err
}
