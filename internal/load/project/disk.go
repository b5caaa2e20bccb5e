package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
)

// A Disk is the operating system's files, with what the user has said about them.
type Disk struct {
	Unsaved  map[string][]byte // by absolute path: text that stands in for a file, which need not exist
	Packages map[string]string // the folders of ROS packages, which win over a sourced workspace
	Includes []string          // where to look for an included file that is not beside the one that includes it

	Ignores func(path string) bool // what a search of a folder passes over; may be nil
}

const unsavedName = "unsaved"

// unsaved returns a file system whose one file is the text that stands in for name, or nil.
func (d Disk) unsaved(name string) fs.FS {
	if len(d.Unsaved) == 0 {
		return nil
	}
	absolute, _ := filepath.Abs(name)
	if text, found := d.Unsaved[absolute]; found {
		return fstest.MapFS{unsavedName: {Data: text}}
	}
	return nil
}

func (d Disk) open(name string) (fs.File, error) {
	if buffer := d.unsaved(name); buffer != nil {
		return buffer.Open(unsavedName)
	}
	return os.Open(name)
}

func (d Disk) stat(name string) (fs.FileInfo, error) {
	if buffer := d.unsaved(name); buffer != nil {
		return fs.Stat(buffer, unsavedName)
	}
	return os.Stat(name)
}

// besideOrAmongIncludes returns the first place that has the file, or else the one beside from.
func (d Disk) besideOrAmongIncludes(from, target string) string {
	beside := relativeTo(filepath.Dir(from), target)
	if _, err := d.stat(beside); err != nil {
		for _, dir := range d.Includes {
			if _, err := d.stat(relativeTo(dir, target)); err == nil {
				return relativeTo(dir, target)
			}
		}
	}
	return beside
}

func (d Disk) ignores(name string) bool { return d.Ignores != nil && d.Ignores(name) }
