package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/ticktree/ticktree/internal/load/project"
)

// sameFile returns the one of others that is the file at path, or "".
func sameFile(path string, others []string) string {
	target, err := os.Stat(path)
	for _, other := range others {
		if info, otherErr := os.Stat(other); err == nil && otherErr == nil && os.SameFile(target, info) {
			return other
		}
	}
	return ""
}

func isInput(output, trace string) bool {
	in, inErr := os.Stat(trace)
	if trace == "-" {
		in, inErr = os.Stdin.Stat()
	}
	out, outErr := os.Stat(output)
	return inErr == nil && outErr == nil && os.SameFile(in, out)
}

// spareTree refuses to put output in the place of a tree file, as one slip of the shell's completion would.
func spareTree(flag, name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && project.IsTreeFile(name) {
		return fmt.Errorf("%s would overwrite %s, which is a tree file", flag, name)
	}
	return nil
}

// replaceFile gives a file new text in one step, so that no reader and no crash finds half of it.
func replaceFile(name string, text []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if old, err := os.ReadFile(target); err != nil || bytes.Equal(old, text) {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return viaDraft(target, 0o600, func(err error) error { return err }, func(draft *os.File) error {
		_, err := draft.Write(text)
		return errors.Join(err, draft.Chmod(info.Mode().Perm()))
	})
}

// writeWhole gives a file its name only once it is complete. A device or a pipe is written in place.
func writeWhole(name string, write func(io.Writer) error) error {
	cannot := func(err error) error {
		if err == nil {
			return nil
		}
		return fmt.Errorf("cannot write %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	old, err := os.Stat(name)
	if err == nil && !old.Mode().IsRegular() {
		device, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return cannot(err)
		}
		return cmp.Or(write(device), cannot(device.Close()))
	}
	target, mode := name, fs.FileMode(0o666)
	if err == nil {
		if target, err = filepath.EvalSymlinks(name); err != nil {
			return cannot(err)
		}
		mode = old.Mode().Perm()
	}
	return viaDraft(target, mode, cannot, func(draft *os.File) error { return write(draft) })
}

// viaDraft fills a new file beside target, and renames it. explain words its own errors, and keeps nil.
func viaDraft(target string, mode fs.FileMode, explain func(error) error, fill func(*os.File) error) error {
	// Unlike os.CreateTemp, this leaves the permissions to the umask.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(target), ".bt-draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return explain(err)
	}
	defer removeOnInterrupt(draft.Name())()
	if old, err := os.Stat(target); err == nil {
		keepOwner(draft, old)
	}
	if err = cmp.Or(fill(draft), explain(draft.Sync()), explain(draft.Close())); err == nil {
		err = explain(os.Rename(draft.Name(), target))
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}

// removeOnInterrupt keeps Ctrl-C from leaving a draft behind, until stop is called.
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
