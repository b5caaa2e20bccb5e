package lint

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Fixed is a file before and after its safe fixes.
type Fixed struct {
	Name     string
	Old, New []byte
	Fixes    int
}

// maxRounds ends the work on fixes that undo each other.
const maxRounds = 1000

// FixAll makes the safe fixes in the files that paths stand for, but not in those that they only include
// or that the project file ignores. It writes nothing, and returns the files that change.
//
// It checks again after each round, since one mistake can hide another and two fixes can overlap.
func FixAll(paths []string, o Options) ([]Fixed, error) {
	unsaved := map[string][]byte{}
	maps.Copy(unsaved, o.Unsaved)
	o.Unsaved = unsaved
	disk := project.Disk{Unsaved: unsaved}
	names, _ := project.List(paths, disk) // a check reports what is missing
	finder := &settings.Finder{Unsaved: unsaved}
	names = slices.DeleteFunc(names, func(name string) bool {
		s, err := finder.Find(name)
		return err != nil || s.Ignores(name)
	})
	files := map[string]*Fixed{}
	for _, name := range names {
		files[identity(name)] = &Fixed{Name: name}
	}
	for round, changed := 0, true; changed && round < maxRounds; round++ {
		changed = false
		for id, fixes := range safeFixes(Check(paths, o)) {
			file := files[id]
			switch {
			case file == nil:
				continue
			case file.Old == nil: // these fixes are for what the check read, which may not be what is read here
				raw, err := disk.Reread(file.Name)
				if err != nil {
					return nil, err
				}
				file.Old, file.New = raw, raw
			case !file.apply(fixes):
				continue
			}
			absolute, _ := filepath.Abs(file.Name)
			unsaved[absolute], unsaved[id], changed = file.New, file.New, true
		}
	}
	var fixed []Fixed
	for _, name := range names {
		if file := files[identity(name)]; file.Fixes > 0 {
			fixed = append(fixed, *file)
		}
	}
	return fixed, nil
}

// identity is the same for all names of one file.
func identity(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// safeFixes groups fixes by the identity of their file.
func safeFixes(found []Finding) map[string][]*Fix {
	byFile := map[string][]*Fix{}
	for _, f := range Ungroup(found) {
		if f.Fix == nil || !f.Fix.Safe || len(f.Fix.Edits) == 0 {
			continue
		}
		name := f.Fix.Edits[0].File
		if !slices.ContainsFunc(f.Fix.Edits, func(e Edit) bool { return e.File != name }) {
			id := identity(name)
			byFile[id] = append(byFile[id], f.Fix)
		}
	}
	return byFile
}

// apply reports whether the file changed.
func (f *Fixed) apply(fixes []*Fix) bool {
	text := &source.File{Text: xmldoc.Decode(f.New)}
	placed := make([]*source.Fix, len(fixes))
	for i, fix := range fixes {
		placed[i] = &source.Fix{}
		for _, e := range fix.Edits {
			placed[i].Edits = append(placed[i].Edits, source.Edit{Pos: e.In(text), Text: e.NewText})
		}
	}
	patched, left := xmldoc.Patch(f.New, placed...)
	if slices.Equal(patched, f.New) {
		return false
	}
	f.New, f.Fixes = patched, f.Fixes+len(fixes)-len(left)
	return true
}
