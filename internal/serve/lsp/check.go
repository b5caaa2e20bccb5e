package lsp

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A finding is one of the check's, with its place in a document.
type finding struct {
	lint.Finding
	at span
}

// A report gathers findings by path, each once.
type report struct {
	snapshot *snapshot
	byPath   map[string][]finding
	seen     map[findingKey]bool
}

type findingKey struct {
	at      span
	message string
}

// check finds what is wrong in every project that has a file open, and in every open scenario.
func (s *snapshot) check() map[string][]finding {
	r, checked := &report{s, map[string][]finding{}, map[findingKey]bool{}}, map[scope]bool{}
	for _, path := range slices.Sorted(maps.Keys(s.open)) {
		d := s.open[path]
		if d.kind() == otherKind {
			continue
		}
		if r.byPath[path] == nil {
			r.byPath[path] = []finding{} // so that the editor learns that it has been checked
		}
		if d.kind() == scenarioKind {
			r.checkScenario(d)
			continue
		}
		if where := s.scopeOf(path); !checked[where] {
			checked[where] = true
			r.checkTrees(s.treeFiles(where), d)
		}
		if d.kind() == projectKind { // it may have no tree yet
			_, err := settings.Parse(path, s.unsaved()[path])
			r.addErrors(d, lint.Error, "load", source.Split(err))
		}
	}
	return r.byPath
}

func (r *report) checkTrees(files []string, opened *document) {
	if o := r.snapshot.options; len(files) > 0 {
		for _, f := range lint.Check(files, lint.Options{Models: o.Models, Target: o.Target, Unsaved: r.snapshot.unsaved()}) {
			for _, atOnePlace := range f.Each() { // an editor marks them all, each with its own fix
				r.add(opened, atOnePlace)
			}
		}
	}
}

// add puts a finding that names no file at the top of another.
func (r *report) add(otherwise *document, f lint.Finding) {
	if f.Severity == lint.Note && !r.snapshot.options.Notes {
		return
	}
	d := otherwise
	if f.File != "" {
		d = r.snapshot.document(f.File)
	}
	if key := (findingKey{visible(d.spanOf(f.Range)), f.Message}); !r.seen[key] {
		r.seen[key], r.byPath[d.path] = true, append(r.byPath[d.path], finding{f, key.at})
	}
}

func (r *report) addErrors(d *document, severity lint.Severity, rule string, mistakes []*source.Error) {
	for _, e := range mistakes {
		r.add(d, lint.Finding{Range: rangeOf(e.Pos), Severity: severity, Rule: rule, Message: e.Err.Error()})
	}
}

func rangeOf(pos source.Pos) lint.Range {
	return lint.Range{File: pos.File(), Line: pos.Line(), Column: pos.Column(), EndLine: pos.End().Line(), EndColumn: pos.End().Column()}
}
