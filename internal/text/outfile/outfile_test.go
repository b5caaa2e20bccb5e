//go:build unix

package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestRewriteKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "tree.xml"), filepath.Join(dir, "link.xml")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Chmod(target, 0o664), os.Symlink("tree.xml", link)); err != nil {
		t.Fatal(err)
	}
	replace := func() os.FileInfo {
		if err := Rewrite(link, []byte("new")); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(target)
		if err != nil {
			t.Fatal(err)
		}
		return info
	}

	first := replace()
	if text, _ := os.ReadFile(target); string(text) != "new" || first.Mode() != 0o664 {
		t.Errorf("the file holds %q, with the mode %v", text, first.Mode())
	}
	if _, err := os.Readlink(link); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
	if !os.SameFile(first, replace()) {
		t.Error("an unchanged file was replaced")
	}
}

func TestRewriteKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	name := filepath.Join(t.TempDir(), "tree.xml")
	if err := errors.Join(os.WriteFile(name, []byte("old"), 0o600), os.Chown(name, 1234, 5678), Rewrite(name, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(name, &stat); err != nil || stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("the file belongs to %d:%d (%v)", stat.Uid, stat.Gid, err)
	}
}

func holds(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q, want %q (%v)", name, got, want, err)
	}
}

func TestALinkToNoFileIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	// The .. leads out of the folder that the link is really in.
	if err := errors.Join(os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "short"), os.Symlink("../new", "a/b/link"),
		File{Name: "short/link"}.WriteBytes([]byte("text"))); err != nil {
		t.Fatal(err)
	}
	holds(t, "a/new", "text")
	holds(t, "short/link", "text")
}

func TestAFileThatAppearsDuringTheWorkIsGuarded(t *testing.T) {
	t.Chdir(t.TempDir())
	precious := errors.New("precious")
	err := File{Name: "out", Guard: func() error { return precious }}.Write(func(io.Writer) error {
		return os.WriteFile("out", []byte("theirs"), 0o666)
	})
	if !errors.Is(err, precious) {
		t.Errorf("got %v", err)
	}
	holds(t, "out", "theirs")
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAPipeIsWrittenInPlace(t *testing.T) {
	name := filepath.Join(t.TempDir(), "pipe")
	file := File{Name: name}
	if err := errors.Join(syscall.Mkfifo(name, 0o600), file.Check()); err != nil { // Check must not wait for a reader
		t.Fatal(err)
	}
	reader, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := file.WriteBytes([]byte("text")); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(reader); string(got) != "text" {
		t.Errorf("read %q (%v)", got, err)
	}
	if err := Rewrite(name, nil); err == nil {
		t.Error("a pipe was rewritten")
	}
}

func TestCheckRefusesWhatCannotBeWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	opened, err := os.Create("opened")
	if err := errors.Join(err, os.Symlink("loop", "loop"), os.WriteFile("locked", nil, 0o444)); err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	for name, want := range map[string]string{
		".":           "it is a folder",
		"nowhere/out": "its folder does not exist",
		"opened/out":  "not a directory",
		"loop":        "symbolic links",
		"locked":      "it is read-only",
		"/dev/fd/" + strconv.Itoa(int(opened.Fd())): "is not open for writing",
	} {
		if err := (File{Name: name}).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
