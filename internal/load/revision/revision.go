// Package revision copies the tree files of a git revision to a folder, by way of the git program.
// It changes neither the work tree nor the repository.
package revision

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Repo is the repository that a folder is in.
type Repo struct {
	Top    string // of the work tree
	Prefix string // the way from there to the folder, with slashes
}

// Find returns the repository of the working directory.
func Find(ctx context.Context) (*Repo, error) {
	out, err := git(ctx, "", nil, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, err
	}
	top, prefix, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	return &Repo{Top: filepath.FromSlash(top), Prefix: prefix}, nil
}

func git(ctx context.Context, dir string, in io.Reader, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = dir, in
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		message, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, fmt.Errorf("git: %s", strings.TrimPrefix(message, "fatal: "))
	}
	return out, err
}

// Resolve returns the ID of the git tree that a revision names, or false if it names none.
func (r *Repo) Resolve(ctx context.Context, revision string) (id string, ok bool) {
	out, err := git(ctx, r.Top, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{tree}")
	return strings.TrimSpace(string(out)), err == nil
}

// MergeBase returns the last commit that two revisions share.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := git(ctx, r.Top, nil, "merge-base", "--end-of-options", a, b)
	if _, saysNothing := errors.AsType[*exec.ExitError](err); saysNothing {
		return "", fmt.Errorf("%s and %s share no commit; in a shallow clone, fetch more of the history", a, b)
	}
	return strings.TrimSpace(string(out)), err
}

// Inside returns the name in the repository of a path on disk, or false if it lies outside.
func (r *Repo) Inside(name string) (string, bool) {
	if filepath.IsAbs(name) {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			name = resolved
		}
		relative, err := filepath.Rel(r.Top, name)
		return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
	}
	name = path.Join(".", r.Prefix, filepath.ToSlash(name))
	return name, filepath.IsLocal(name)
}

// A file is one of a revision.
type file struct {
	name, id string
	isLink   bool
}

var (
	usualExtensions = []string{".xml", ".btproj", ".yaml", ".yml"}
	includedName    = regexp.MustCompile(`(?i)<include\s[^>]*?path\s*=\s*["']([^"']+)`)
)

// Copy writes to an empty folder what a load could read of a git tree: links, files with the usual extensions,
// the named ones, and whatever those include.
func (r *Repo) Copy(ctx context.Context, id, to string, named []string) error {
	listing, err := git(ctx, r.Top, nil, "ls-tree", "-r", "-z", id)
	if err != nil {
		return err
	}
	var left []file
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			left = append(left, file{name, fields[2], fields[0] == "120000"})
		}
	}
	root, err := os.OpenRoot(to) // so that no link leads a write elsewhere
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	wanted := map[string]bool{} // by the last part of the name
	for _, name := range named {
		wanted[path.Base(name)] = true
	}
	for {
		var batch []file
		left = slices.DeleteFunc(left, func(f file) bool {
			isNeeded := f.isLink || wanted[path.Base(f.name)] || slices.Contains(usualExtensions, strings.ToLower(path.Ext(f.name)))
			if isNeeded {
				batch = append(batch, f)
			}
			return isNeeded
		})
		if len(batch) == 0 {
			return root.Mkdir(".git", 0o700) // a search for ROS packages ends there
		}
		if err := r.copyFiles(ctx, batch, root, wanted); err != nil {
			return err
		}
	}
}

// copyFiles adds the files that they lead to to wanted.
func (r *Repo) copyFiles(ctx context.Context, files []file, root *os.Root, wanted map[string]bool) error {
	var ids bytes.Buffer
	for _, f := range files {
		ids.WriteString(f.id + "\n")
	}
	out, err := git(ctx, r.Top, &ids, "cat-file", "--batch")
	if err != nil {
		return err
	}
	contents := bufio.NewReader(bytes.NewReader(out))
	for _, f := range files {
		var id string
		var size int
		if _, err := fmt.Fscanf(contents, "%s blob %d\n", &id, &size); err != nil {
			return fmt.Errorf("git does not have the content of %s", f.name)
		}
		text := make([]byte, size+1) // with the line end that follows
		if _, err := io.ReadFull(contents, text); err != nil {
			return err
		}
		if text = text[:size]; f.isLink {
			wanted[path.Base(string(text))] = true
		}
		for _, match := range includedName.FindAllSubmatch(text, -1) {
			wanted[path.Base(strings.ReplaceAll(string(match[1]), `\`, "/"))] = true
		}
		if err := write(root, f, text); err != nil {
			return err
		}
	}
	return nil
}

func write(root *os.Root, f file, text []byte) error {
	if err := root.MkdirAll(path.Dir(f.name), 0o700); err != nil {
		return err
	}
	if f.isLink {
		_ = root.Symlink(string(text), f.name) // not every system allows it, and a load says what it misses
		return nil
	}
	return root.WriteFile(f.name, text, 0o600)
}
