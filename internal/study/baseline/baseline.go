// Package baseline keeps the findings that a repository already has, so that a check fails only on new ones.
//
// A finding is known by its rule and by what it is on. Its line plays no part, and nor does its message,
// which may hold lines and counts, and may be worded differently by the next release.
package baseline

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/study/lint"
)

// A Baseline is the findings that are let pass.
type Baseline struct {
	folder  string // absolute; files are named from here
	entries []entry
}

// An entry stands for one finding in one place.
type entry struct {
	place
	Rule     string        `json:"rule"`
	Severity lint.Severity `json:"severity"`
}

func folderOf(file string) string {
	absolute, _ := filepath.Abs(file)
	return filepath.Dir(absolute)
}

// New returns the baseline that is to be kept in a file. It leaves out notes, which fail no check,
// and the errors that keep a file from being checked at all.
func New(file string, found []lint.Finding, disk project.Disk) *Baseline {
	b := &Baseline{folder: folderOf(file)}
	places := newPlacer(b.folder, disk)
	for _, f := range lint.Ungroup(found) {
		if e, ok := places.entryOf(f); ok {
			b.entries = append(b.entries, e)
		}
	}
	slices.SortStableFunc(b.entries, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Tree, y.Tree), cmp.Compare(x.Node, y.Node),
			cmp.Compare(x.Name, y.Name), cmp.Compare(x.Calls, y.Calls), cmp.Compare(x.Attribute, y.Attribute), cmp.Compare(x.Text, y.Text), cmp.Compare(x.Rule, y.Rule))
	})
	return b
}

// Sift returns the findings that b does not have. Each of its entries excuses one place of one finding.
// It also counts the entries that excused none, though they are about one of the files that were checked.
func (b *Baseline) Sift(found []lint.Finding, checked []string, disk project.Disk) (fresh []lint.Finding, gone int) {
	places := newPlacer(b.folder, disk)
	unused := map[entry]int{}
	for _, e := range b.entries {
		unused[e]++
	}
	for _, f := range lint.Ungroup(found) {
		if e, ok := places.entryOf(f); ok && unused[e] > 0 {
			unused[e]--
		} else {
			fresh = append(fresh, f)
		}
	}
	names := map[string]string{}
	for _, name := range checked {
		names[places.relative(name)] = name
	}
	for e, count := range unused {
		if name := names[e.File]; count > 0 && name != "" && places.document(name) != nil {
			gone += count
		}
	}
	return lint.Group(fresh), gone
}
