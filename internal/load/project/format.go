package project

import (
	"slices"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Formatted is a file as clean version 4.
type Formatted struct {
	Name    string
	Text    []byte
	Notices []*source.Error
	Left    []*source.Error // what it still has of version 3

	written, upgraded *xmldoc.Element
}

// UpgradeOnly returns the file's own bytes with the changes of the upgrade, and none of the layout.
func (f Formatted) UpgradeOnly(raw []byte) ([]byte, error) {
	patched, left := xmldoc.Patch(raw, xmldoc.Changes(f.written, f.upgraded))
	if len(left) > 0 {
		return nil, source.Errorf(source.Place(f.Name, 0, 0), "it cannot be upgraded in place, or has just been changed")
	}
	return patched, nil
}

// Format formats the files that Load would find at paths, but not those that they only include.
// Includes are read for the trees that they define, and need not be there.
// A file that cannot be read gives an error, beside the others' results.
func Format(paths []string, o Options) ([]Formatted, error) {
	r := read(paths, Options{FS: o.FS, Disk: o.Disk})
	if r.budget.Exceeded() {
		return nil, r.errors.Err()
	}
	// A file is upgraded as if loaded alone, but for a model elsewhere that says a type is no tree.
	together := contextOf(r.files, o)
	notices, written := map[*file]*source.List{}, map[*file]*xmldoc.Element{}
	for _, f := range r.files {
		notices[f], written[f] = &source.List{}, f.Root.Clone()
		old, alone := upgrade.IsOld(f.Root), contextOf(f.visible(), o)
		isTree := func(id string) bool { return alone.IsTree(id) && together.IsTree(id) }
		notices[f].Add(f.Warnings)
		warnOfRootAttrs(f.Root, notices[f])
		upgrade.NoteImplicitCalls(f.Root, isTree, notices[f])
		// The program may have a type of the same ID. Only an old file must be rewritten to keep a call's keys.
		upgrade.Rewrite(f.Root, upgrade.Context{Own: alone.Own, IsTree: func(id string) bool { return old && isTree(id) }}, notices[f])
		if old {
			upgrade.NoteUnseenCalls(f.Root, together.IsTree, notices[f])
		}
	}
	var results []Formatted
	retirer := upgrade.NewRetirer(rootsOf(r.files), o.Catalog)
	for _, f := range r.files {
		if f.given && f.err == nil {
			left := retirer.Retire(rootsOf(f.visible()), upgrade.IsOld(written[f]), notices[f])
			results = append(results, Formatted{f.name, f.Bytes(), source.Split(notices[f].Err()), left, written[f], f.Root})
		}
	}
	return results, r.ownErrors.Err()
}

func rootsOf(files []*file) (roots []*xmldoc.Element) {
	for _, f := range files {
		roots = append(roots, f.Root)
	}
	return roots
}

// visible returns f and the files that it includes, directly or not.
func (f *file) visible() []*file {
	files, seen := []*file{f}, map[*file]bool{f: true}
	for i := 0; i < len(files); i++ {
		for _, included := range files[i].includes {
			if !seen[included] {
				seen[included] = true
				files = append(files, included)
			}
		}
	}
	return slices.DeleteFunc(files, func(f *file) bool { return f.Document == nil })
}
