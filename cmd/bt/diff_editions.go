package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/revision"
	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// editions turns the arguments of bt diff into files. Those of a revision are copies, which messages must not name.
type editions struct {
	cmd    *cobra.Command
	repo   *revision.Repo
	copies []copied
}

type copied struct{ folder, revision string }

// An operand is OLD or NEW.
type operand struct {
	revision, id string   // "" for the work tree
	paths        []string // from the working directory; none if the other operand says
	isSpelled    bool     // as REV:PATH, so it must be there
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func (e *editions) open(args, models []string) (sources [2]diff.Source, err error) {
	var paths []string
	if dash := e.cmd.ArgsLenAtDash(); dash >= 0 {
		args, paths = args[:dash], args[dash:]
	}
	operands, err := e.operands(args)
	if err != nil {
		return sources, err
	}
	given := slices.Concat(operands[0].paths, operands[1].paths)
	switch {
	case len(paths) > 0 && len(given) > 0:
		return sources, usageError(e.cmd, errors.New("paths after -- go with revisions, as in bt diff main -- trees"))
	case len(paths) == 0:
		paths = append(given, ".")[:1]
	}
	for i, o := range operands {
		if o.paths == nil {
			o.paths = paths
		}
		if sources[i], err = e.sourceOf(o, models); err != nil {
			return sources, err
		}
	}
	if len(sources[0].Paths)+len(sources[1].Paths) == 0 {
		return sources, fmt.Errorf("%s: neither edition has a tree there", paths[0])
	}
	return sources, nil
}

func (e *editions) operands(args []string) (operands [2]operand, err error) {
	if len(args) == 1 && !exists(args[0]) {
		if args, err = e.splitRange(args[0]); err != nil {
			return operands, err
		}
	}
	switch {
	case len(args) > 2:
		return operands, usageError(e.cmd, errors.New("name two editions, OLD and NEW; put paths after --"))
	case len(args) == 0 || len(args) == 1 && exists(args[0]) && !e.isRevision(args[0]):
		if !e.isRevision("HEAD") {
			return operands, usageError(e.cmd, errors.New("name two editions, OLD and NEW, since there is no git commit here to compare with"))
		}
		args = append([]string{"HEAD"}, args...)
	}
	for i, arg := range args {
		if operands[i], err = e.operand(arg); err != nil {
			return operands, err
		}
	}
	return operands, nil
}

// splitRange reads A..B and A...B.
func (e *editions) splitRange(arg string) ([]string, error) {
	from, to, isRange := strings.Cut(arg, "..")
	to, fromBase := strings.CutPrefix(to, ".")
	from, to = cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")
	if !isRange || strings.Contains(arg, ":") || !e.isRevision(from) && !e.isRevision(to) || strings.HasPrefix(to, "/") {
		return []string{arg}, nil
	}
	if !fromBase || !e.isRevision(from) || !e.isRevision(to) {
		return []string{from, to}, nil
	}
	base, err := e.repo.MergeBase(e.cmd.Context(), from, to)
	const shortID = 12
	return []string{base[:min(len(base), shortID)], to}, err
}

func (e *editions) isRevision(name string) bool {
	_, err := e.resolve(name)
	return err == nil
}

func (e *editions) resolve(name string) (id string, err error) {
	if e.repo == nil {
		if e.repo, err = revision.Find(e.cmd.Context()); err != nil {
			return "", fmt.Errorf("there is no such file or folder, and it cannot be a revision (%w)", err)
		}
	}
	id, ok := e.repo.Resolve(e.cmd.Context(), name)
	if !ok {
		return "", errors.New("there is no such file, folder or git revision")
	}
	return id, nil
}

// operand takes a name for a file or a folder if there is one, unless -- shows that it is a revision.
func (e *editions) operand(arg string) (o operand, err error) {
	if exists(arg) && (e.cmd.ArgsLenAtDash() < 0 || !e.isRevision(arg)) {
		return operand{paths: []string{arg}}, nil
	}
	var name string
	o.revision, name, o.isSpelled = strings.Cut(arg, ":")
	if o.id, err = e.resolve(o.revision); err != nil {
		return o, fmt.Errorf("%s: %w", arg, err)
	}
	if first, _, _ := strings.Cut(name, "/"); o.isSpelled && first != "." && first != ".." { // it is from the top
		name = path.Join(strings.Repeat("../", strings.Count(e.repo.Prefix, "/")), name, ".")
	}
	if o.isSpelled {
		o.paths = []string{filepath.FromSlash(name)}
	}
	return o, nil
}

// sourceOf takes a model from the revision if that has it, and otherwise from the disk.
func (e *editions) sourceOf(o operand, models []string) (s diff.Source, err error) {
	add := func(name, file string) {
		if len(o.paths) == 1 {
			name = "" // the other edition's may be called otherwise
		}
		s.Paths, s.Labels = append(s.Paths, file), append(s.Labels, name)
	}
	if o.revision == "" {
		for _, name := range o.paths {
			if exists(name) {
				add(name, name)
			}
		}
		s.Models = models
		return s, nil
	}
	folder, err := os.MkdirTemp("", "bt-diff-")
	if err != nil {
		return s, err
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	e.copies = append(e.copies, copied{folder, o.revision})
	if err := e.repo.Copy(e.cmd.Context(), o.id, folder, slices.Concat(o.paths, models)); err != nil {
		return s, err
	}
	for _, name := range o.paths {
		inner, isInside := e.repo.Inside(name)
		switch copied := filepath.Join(folder, inner); {
		case !isInside:
			return s, fmt.Errorf("%s is outside the git repository at %s", name, e.repo.Top)
		case exists(copied):
			add(name, copied)
		case o.isSpelled:
			return s, fmt.Errorf("%s has no tree file or folder %s", o.revision, inner)
		}
	}
	for _, name := range models {
		if inner, isInside := e.repo.Inside(name); isInside && exists(filepath.Join(folder, inner)) {
			name = filepath.Join(folder, inner)
		}
		s.Models = append(s.Models, name)
	}
	return s, nil
}

// rename spells the files of revisions as git does.
func (e *editions) rename(text string) string {
	for _, c := range e.copies {
		text = strings.NewReplacer(c.folder+string(filepath.Separator), c.revision+":", c.folder, c.revision+":").Replace(text)
	}
	return text
}

// onDisk returns the work tree's counterparts of some paths, or none if it lacks one.
func (e *editions) onDisk(paths []string) []string {
	paths = slices.Clone(paths)
	for i := range paths {
		for _, c := range e.copies {
			if inner, isCopy := strings.CutPrefix(paths[i], c.folder); isCopy {
				paths[i] = filepath.Join(e.repo.Top, inner)
			}
		}
		if !exists(paths[i]) {
			return nil
		}
	}
	return paths
}

// printNotes prints each once, though many trees may share a file.
func (e *editions) printNotes(severity string, notes []*source.Error) {
	printed := map[string]bool{}
	for _, note := range notes {
		if line := e.rename(source.Errorf(note.Pos, "%s: %w", severity, note.Err).Error()); !printed[line] {
			printed[line] = true
			e.cmd.PrintErrln(term.Safe(line))
		}
	}
}

func (e *editions) remove() {
	for _, c := range e.copies {
		_ = os.RemoveAll(c.folder) // it is among the system's temporary files
	}
}
