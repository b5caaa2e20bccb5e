package outfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// A destination is what a name stands for, once its links are followed.
type destination struct {
	path string
	old  fs.FileInfo // nil if nothing is there yet

	isDescriptor bool // path names a file that some process has open
	isOurs       bool // that process is this one
	descriptor   int
}

// descriptorPath matches a descriptor's name once the links in its folder are resolved, which turns self into a number.
var descriptorPath = regexp.MustCompile(`^(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d{1,9})$`)

// locate follows links one at a time. [filepath.EvalSymlinks] would go past /dev/stdout to the log that the shell
// opened, and would fail on a link to a file that is yet to be made.
func locate(name string) (to destination, err error) {
	const maxLinks = 255
	switch to.old, err = os.Stat(name); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return to, err
	case err == nil && to.old.IsDir():
		return to, errors.New("it is a folder; name a file in it")
	}
	for range maxLinks {
		folder, base := filepath.Split(name)
		switch folder, err = filepath.EvalSymlinks(cmp.Or(folder, ".")); {
		case err != nil && to.isStream(): // on Windows, a pipe is in no real folder
			to.path = name
			return to, nil
		case errors.Is(err, fs.ErrNotExist):
			return to, errors.New("its folder does not exist; make that first")
		case err != nil:
			return to, err
		}
		to.path = filepath.Join(folder, base)
		absolute, _ := filepath.Abs(to.path)
		if match := descriptorPath.FindStringSubmatch(absolute); match != nil {
			to.isDescriptor, to.isOurs = true, match[1] == "" || match[1] == strconv.Itoa(os.Getpid())
			if to.descriptor, err = strconv.Atoi(match[2]); err == nil && to.isOurs {
				err = checkInherited(to.descriptor)
			}
			return to, err
		}
		if name, err = os.Readlink(to.path); err != nil { // it is no link
			return to, nil
		}
		if !filepath.IsAbs(name) {
			name = folder + string(filepath.Separator) + name // Join would cancel a .. against a link
		}
	}
	return to, errors.New("too many links lead to it")
}

// isStream reports whether the destination is written in place, and not replaced.
func (to destination) isStream() bool {
	return to.isDescriptor || to.old != nil && !to.old.Mode().IsRegular()
}

func (to destination) openStream() (*os.File, error) {
	switch {
	case to.isOurs: // opened by name, it would have a position of its own, and write over what the shell writes
		return duplicate(to.descriptor)
	case to.isDescriptor:
		return os.OpenFile(to.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.OpenFile(to.path, os.O_WRONLY, 0)
}
