package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestNeovim drives bt lsp from a real editor, which is set up as the manual says.
func TestNeovim(t *testing.T) {
	if _, err := exec.LookPath("nvim"); os.Getenv("TICKTREE_TEST_ALL") == "" && (testing.Short() || err != nil) {
		t.Skip("it needs nvim on PATH, and no -short")
	}
	manual, err := os.ReadFile("../../docs/tasks/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	setUp := regexp.MustCompile("(?s)```lua(.*?)```").FindSubmatch(manual)
	session, err := os.ReadFile("testdata/neovim/session.lua")
	if err != nil || setUp == nil {
		t.Fatalf("the session or the manual's set-up is missing: %v", err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/neovim", Setup: func(env *testscript.Env) error {
		env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
		if err := os.WriteFile(filepath.Join(env.WorkDir, "init.lua"), setUp[1], 0o666); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(env.WorkDir, "session.lua"), session, 0o666)
	}})
}
