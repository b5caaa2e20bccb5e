// Package recording opens a recording of any format, by what it holds and not by its name.
package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/tree/catalog"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// StdinName is what messages call standard input.
const StdinName = "standard input"

// Options say how to read a recording.
type Options struct {
	Run         int    // which of several, from 1; 0 leaves the choice to the format
	ID          string // which of a database's durable runs; "" if it has only one
	Edition     int    // of that run's tree, from 1; 0 is the last
	Stdin       io.Reader
	From        io.Reader                                // if it is not nil, it is read in the place of the file or of Stdin
	Meter       func(in io.Reader, size int64) io.Reader // sees what is streamed; size is 0 for a pipe. It may be nil.
	BeforeSpecs *catalog.Catalog                         // for a trace that does not describe its node types
	LogTypes    func() (*catalog.Catalog, error)         // for a log, which does not say what ran
	Bag         nav2log.Options
}

// A Recording is an open recording. Close it.
type Recording struct {
	Source  record.Source
	Name    string // for messages
	IsTrace bool   // and not another program's log

	closers []func() error
}

// Open opens a recording, and reads it as far as its first tick.
func Open(path string, o Options) (*Recording, error) {
	r := &Recording{Name: path}
	if err := r.open(path, o); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Recording) open(path string, o Options) error {
	if o.From == nil && HoldsRuns(path) {
		return r.openDurable(path, o)
	}
	if o.From == nil && rosbag.Is(path) {
		return r.openBag(path, o)
	}
	if err := refuseFolder(path); err != nil {
		return err
	}
	in, err := r.stream(path, o)
	if err != nil {
		return err
	}
	head, _ := in.Peek(btlog.HeadSize) // an error comes again with the next read
	isZipped := bytes.HasPrefix(head, []byte(gzipMagic))
	if isZipped {
		head = peekUnzipped(in)
	}
	if err := refuseBag(head); err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	kind := btlog.KindOf(head)
	if r.IsTrace = kind == btlog.NotALog; r.IsTrace {
		r.Source, err = openTrace(in, r.Name, o)
		return err
	}
	if isZipped {
		unzipper, err := gzip.NewReader(in)
		if err != nil {
			return fmt.Errorf("%s: cannot read the log: %w", r.Name, err)
		}
		in = bufio.NewReader(unzipper)
	}
	known, err := o.LogTypes()
	switch {
	case err != nil:
		return err
	case kind == btlog.File && o.Run > 1:
		return record.NoSuchRun(r.Name, o.Run, nil)
	case kind == btlog.File:
		r.Source, err = btlog.Read(in, r.Name, known)
		return err
	case path == Stdin:
		return errors.New("a database cannot be read from standard input; give the name of its file")
	case isZipped:
		if path, err = r.unzipToFile(in); err != nil {
			return err
		}
	}
	log, err := btlog.OpenDatabase(path, r.Name, o.Run, known)
	if err == nil {
		r.Source, r.closers = log, append(r.closers, log.Close)
	}
	return err
}

func (r *Recording) openBag(path string, o Options) error {
	if o.Run != 0 {
		return fmt.Errorf("%s: --run is not for a bag, whose goals are read together; 'bt stats' lists them", path)
	}
	log, err := nav2log.Open(path, o.Bag)
	if err == nil {
		r.Source = log
	}
	return err
}

func (r *Recording) stream(path string, o Options) (*bufio.Reader, error) {
	in, size := o.From, int64(0)
	if path == Stdin {
		if r.Name = StdinName; in == nil {
			in = o.Stdin
		}
	} else if info, err := os.Stat(path); err == nil {
		size = info.Size()
	}
	if in == nil {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the trace %s: %w", path, errors.Unwrap(err))
		}
		in, r.closers = file, append(r.closers, file.Close)
	}
	if o.Meter != nil {
		in = o.Meter(in, size)
	}
	return bufio.NewReader(in), nil
}

// Close releases the files. They were only read, so nothing can be lost.
func (r *Recording) Close() {
	for _, release := range slices.Backward(r.closers) {
		_ = release()
	}
}
