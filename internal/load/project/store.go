package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A store is where files come from: the operating system, or an fs.FS that confines includes.
type store interface {
	open(name string) (fs.File, error)
	stat(name string) (fs.FileInfo, error)
	readDir(name string) ([]fs.DirEntry, error)
	join(parts ...string) string
	ignores(name string) bool
	// identity is the same for all names of one file.
	identity(name string) string
	// locate returns the name of the file that an include in the file from asks for.
	locate(from, target, rosPackage string) (string, error)
}

func (Disk) readDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (Disk) join(parts ...string) string                { return filepath.Join(parts...) }

func (Disk) identity(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return name
}

func (d Disk) locate(from, target, rosPackage string) (string, error) {
	switch target = filepath.FromSlash(target); {
	case filepath.IsAbs(target):
		return target, nil
	case rosPackage == "":
		return d.besideOrAmongIncludes(from, target), nil
	case d.Packages[rosPackage] != "":
		return relativeTo(d.Packages[rosPackage], target), nil
	}
	folder, err := findPackage(rosPackage, from)
	if err != nil {
		return "", err
	}
	return relativeTo(folder, target), nil
}

// relativeTo takes .. as the operating system does: from a link to a folder, it leads to that folder's parent.
func relativeTo(dir, target string) string {
	if !filepath.IsLocal(target) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
	}
	return filepath.Join(dir, target)
}

type fsStore struct{ fsys fs.FS }

func (s fsStore) open(name string) (fs.File, error)     { return s.fsys.Open(path.Clean(name)) }
func (s fsStore) stat(name string) (fs.FileInfo, error) { return fs.Stat(s.fsys, path.Clean(name)) }
func (s fsStore) readDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(s.fsys, path.Clean(name))
}
func (fsStore) join(parts ...string) string { return path.Join(parts...) }
func (fsStore) ignores(string) bool         { return false }
func (fsStore) identity(name string) string { return path.Clean(name) }

func (fsStore) locate(from, target, rosPackage string) (string, error) {
	name := path.Join(path.Dir(from), target)
	if rosPackage != "" {
		return "", fmt.Errorf("the ROS package %q is outside the file system that the trees are loaded from", rosPackage)
	}
	if strings.HasPrefix(target, "/") || !fs.ValidPath(name) {
		return "", errors.New("it is outside the file system that the trees are loaded from")
	}
	return name, nil
}
