//go:build !unix

package outfile

import (
	"errors"
	"os"
)

// keepOwner has nothing to do where access to a new file comes from its folder.
func keepOwner(*os.File, os.FileInfo) {}

// Descriptors have no names on these systems.

func checkInherited(int) error { return errors.ErrUnsupported }

func duplicate(int) (*os.File, error) { return nil, errors.ErrUnsupported }
