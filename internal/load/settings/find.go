package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
)

// FileName is the name of a project file.
const FileName = "ticktree.yaml"

var fileNames = []string{FileName, "ticktree.yml"}

// IsFile reports whether a path has the name of a project file.
func IsFile(path string) bool { return slices.Contains(fileNames, filepath.Base(path)) }

// Find returns the settings of a file or a folder: those of the nearest project file in or above its folder.
func Find(path string) (*Settings, error) { return new(Finder).Find(path) }

// A Finder reads each project file once, and gives the same *Settings for all that it rules. The zero Finder is ready.
type Finder struct {
	Unsaved map[string][]byte // as in a Disk

	byFolder map[string]found
}

type found struct {
	settings *Settings
	err      error
}

// Find is as the function. With an error, the Settings have their File and whatever could be read.
func (f *Finder) Find(path string) (*Settings, error) {
	folder := absolute(path)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	nearest := f.inOrAbove(folder, !filepath.IsAbs(path))
	if nearest.settings.File == "" { // a link may lead into a project
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			nearest = f.inOrAbove(resolved, !filepath.IsAbs(path))
		}
	}
	return nearest.settings, nearest.err
}

func (f *Finder) inOrAbove(folder string, wantsRelative bool) found {
	nearest, known := f.byFolder[folder]
	if known {
		return nearest
	}
	if nearest = f.in(folder, wantsRelative); nearest.settings.File == "" && filepath.Dir(folder) != folder {
		nearest = f.inOrAbove(filepath.Dir(folder), wantsRelative)
	}
	if f.byFolder == nil {
		f.byFolder = map[string]found{}
	}
	f.byFolder[folder] = nearest
	return nearest
}

func (f *Finder) in(folder string, wantsRelative bool) found {
	here := found{settings: new(Settings)}
	for _, name := range fileNames {
		path := filepath.Join(folder, name)
		text, err := f.read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if relative, err := filepath.Rel(absolute("."), path); wantsRelative && err == nil {
			path = relative
		}
		switch {
		case here.settings.File != "":
			here.err = source.Errorf(source.Place(path, 0, 0), "there is also a %s in this folder; keep one of them", FileName)
		case err != nil:
			here = found{&Settings{File: path}, source.Errorf(source.Place(path, 0, 0), "%w", errors.Unwrap(err))}
		default:
			here.settings, here.err = Parse(path, text)
		}
	}
	return here
}

// read takes whatever is no regular file, or is in a folder that cannot be searched, for no file.
func (f *Finder) read(path string) ([]byte, error) {
	if text, isUnsaved := f.Unsaved[path]; isUnsaved {
		return text, nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(path)
}
