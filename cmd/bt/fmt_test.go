//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReplaceFileKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "tree.xml"), filepath.Join(dir, "link.xml")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Chmod(target, 0o664), os.Symlink("tree.xml", link)); err != nil {
		t.Fatal(err)
	}
	replace := func() os.FileInfo {
		if err := replaceFile(link, []byte("new")); err != nil {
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

func TestReplaceFileKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	name := filepath.Join(t.TempDir(), "tree.xml")
	if err := errors.Join(os.WriteFile(name, []byte("old"), 0o600), os.Chown(name, 1234, 5678), replaceFile(name, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(name, &stat); err != nil || stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("the file belongs to %d:%d (%v)", stat.Uid, stat.Gid, err)
	}
}
