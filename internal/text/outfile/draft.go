package outfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// A draft is a new file beside a destination, which takes its place once it is complete.
type draft struct {
	*os.File
	to           destination
	stopWatching func()
}

func newDraft(to destination) (*draft, error) {
	mode := fs.FileMode(0o666) // unlike os.CreateTemp, this leaves a new file's permissions to the umask
	if to.old != nil {
		mode = 0o600
	}
	name := filepath.Join(filepath.Dir(to.path), ".bt-draft-"+rand.Text())
	d := &draft{to: to, stopWatching: removeOnInterrupt(name)}
	var err error
	if d.File, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		d.stopWatching()
		return nil, fmt.Errorf("no file can be made in its folder (%w); choose another folder", errors.Unwrap(err))
	}
	return d, nil
}

func (d *draft) commit() error {
	if old := d.to.old; old != nil {
		keepOwner(d.File, old)
		_ = d.Chmod(old.Mode().Perm()) // some file systems, such as FAT, have no permissions to set
	}
	if err := cmp.Or(d.Sync(), d.Close()); err != nil {
		return err
	}
	return os.Rename(d.Name(), d.to.path)
}

// discard removes the draft, unless it was committed.
func (d *draft) discard() {
	_, _ = d.Close(), os.Remove(d.Name())
	d.stopWatching()
}

// removeOnInterrupt makes Ctrl-C remove a file before it ends the program, until stop is called.
func removeOnInterrupt(name string) (stop func()) {
	const exitInterrupted = 130
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() {
		if _, interrupted := <-interrupts; interrupted {
			_ = os.Remove(name)
			os.Exit(exitInterrupted)
		}
	}()
	return func() {
		signal.Stop(interrupts)
		close(interrupts)
	}
}
