package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

const maxIncludeDepth = 100

type file struct {
	*parsed
	name     string
	top      bool // it is the first path of the load
	given    bool // it was named, or found in a folder, and not only included
	includes []*file
}

// A reader reads each file of a load once.
type reader struct {
	store  store
	cache  *Cache // or nil
	budget xmldoc.Budget
	seen   map[string]*file // by identity
	chain  []*file          // the files whose includes are being read, outermost first
	files  []*file          // those that are tree files, each before its includes
	unread []*file          // those that have no Document

	listOnly bool // files are only named in listed, and not read
	listed   []string

	errors    source.List
	ownErrors source.List // those among errors that are about the paths given, and not their includes
}

func read(paths []string, o Options) *reader {
	fsys, cache := o.FS, o.Cache
	if cache != nil && cache.files == nil {
		cache.files, cache.identities = map[string]*parsed{}, map[string]string{}
	}
	r := &reader{store: o.Disk, cache: cache, seen: map[string]*file{}}
	if fsys != nil {
		r.store = fsStore{fsys}
	}
	r.readAll(paths)
	return r
}

func (r *reader) readAll(paths []string) {
	if len(paths) == 0 {
		r.fail(errors.New("no tree file was given"))
	}
	for i, name := range paths {
		switch info, err := r.store.stat(name); {
		case err != nil:
			r.failAt(name, err)
		case !info.IsDir():
			if f := r.given(name, info); i == 0 {
				f.top = true
			}
		case r.folder(name) == 0:
			r.failAt(name, errors.New("the folder has no tree files: none ends in .xml or .btproj and has a <root> with trees, includes or models"))
		}
	}
}

func (r *reader) fail(err error) {
	r.errors.Add(err)
	r.ownErrors.Add(err)
}

func (r *reader) failAt(name string, err error) { r.fail(fileError(name, err)) }

func fileError(name string, err error) error {
	return &source.Error{Pos: source.Place(name, 0, 0), Err: cause(err)}
}

// cause strips the operation and the path, which our messages say in their own way.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func (r *reader) stopped() bool { return r.budget.Exceeded() || r.errors.Full() }

func (r *reader) given(name string, info fs.FileInfo) *file {
	f := r.file(name, info)
	f.given = true
	r.ownErrors.Add(f.err)
	return f
}

// folder reads the tree files in and below a folder, and counts them.
func (r *reader) folder(folder string) (found int) {
	entries, err := r.store.readDir(folder)
	if err != nil {
		r.failAt(folder, err)
		return 1
	}
	for _, entry := range entries {
		name := r.store.join(folder, entry.Name())
		switch extension := strings.ToLower(path.Ext(entry.Name())); {
		case strings.HasPrefix(entry.Name(), "."), r.store.ignores(name):
		case entry.IsDir():
			found += r.folder(name)
		case extension == ".xml" || extension == ".btproj":
			if info, err := r.store.stat(name); err != nil {
				r.failAt(name, err)
				found++
			} else if info.Mode().IsRegular() && kindOfFile(r.store, name) != otherXML {
				r.given(name, info)
				found++
			}
		}
	}
	return found
}

func (r *reader) file(name string, info fs.FileInfo) *file {
	identity := r.identity(name)
	if f := r.seen[identity]; f != nil {
		return f
	}
	f := &file{parsed: new(parsed), name: name}
	r.seen[identity] = f
	if r.listOnly {
		r.listed = append(r.listed, name)
		return f
	}
	if r.budget.Exceeded() {
		return f
	}
	f.parsed = r.parseOnce(name, info)
	r.errors.Add(f.err)
	if f.Document == nil {
		r.unread = append(r.unread, f)
		return f
	}
	r.files = append(r.files, f)
	r.chain = append(r.chain, f)
	for include := range f.Root.Named(upgrade.IncludeTag) {
		if r.stopped() {
			break
		}
		if err := r.include(f, include); err != nil {
			r.errors.Add(&source.Error{Pos: include.Pos, Err: err})
		}
	}
	r.chain = r.chain[:len(r.chain)-1]
	return f
}

func (r *reader) include(from *file, e *xmldoc.Element) error {
	target := strings.TrimSpace(e.Get(upgrade.PathAttr))
	if target == "" {
		return errors.New(`<include> needs a path, as in <include path="more.xml"/>`)
	}
	// Editors on Windows write backslashes.
	name, err := r.store.locate(from.name, strings.ReplaceAll(target, `\`, "/"), strings.TrimSpace(e.Get(upgrade.PackageAttr)))
	if err != nil {
		return fmt.Errorf("cannot include %q: %w", target, err)
	}
	info, err := r.store.stat(name)
	if err != nil {
		return fmt.Errorf("cannot include %q: %w", name, cause(err))
	}
	// Opening a pipe can block for ever, and a device may never end.
	if !info.Mode().IsRegular() {
		return fmt.Errorf("cannot include %q: it is not a regular file", name)
	}
	known := r.seen[r.identity(name)]
	if again := slices.Index(r.chain, known); again >= 0 {
		var names []string
		for _, f := range r.chain[again:] {
			names = append(names, f.name)
		}
		return fmt.Errorf("include cycle: %s → %s", strings.Join(names, " → "), known.name)
	}
	if known == nil && len(r.chain) > maxIncludeDepth {
		return errors.New("includes are nested deeper than the limit of 100")
	}
	from.includes = append(from.includes, r.file(name, info))
	return nil
}
