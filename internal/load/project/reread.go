package project

import (
	"errors"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

// Reread returns the bytes of a file that a load reads too. It refuses a pipe, which gives its text only once.
func (d Disk) Reread(name string) ([]byte, error) {
	info, err := d.stat(name)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file; for standard input, write -")
	}
	if err != nil {
		return nil, fileError(name, err)
	}
	in, err := d.open(name)
	if err != nil {
		return nil, fileError(name, err)
	}
	defer func() { _ = in.Close() }()
	raw, err := xmldoc.ReadAll(in)
	if err != nil {
		return nil, fileError(name, err)
	}
	return raw, nil
}
