package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(tidyTests{m}, map[string]func(){"bt": main}) }

// tidyTests end what the tests have shared.
type tidyTests struct{ *testing.M }

func (m tidyTests) Run() int {
	defer func() { quitChromium() }()
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"bag": bag, "exits": exits, "replace": replace},
		Setup: func(env *testscript.Env) error {
			stored, err := filepath.Abs("../../compat/testdata")
			env.Setenv("STORED", stored)
			return err
		},
	})
}

// exits is the script command "exits CODE PROGRAM ARGS…".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS…")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// replace is the script command "replace FILE REGEXP TEXT", where TEXT may have Go's escapes. It must change the file.
func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE REGEXP TEXT")
	}
	text, err := strconv.Unquote(`"` + args[2] + `"`)
	ts.Check(err)
	old := ts.ReadFile(args[0])
	edited := regexp.MustCompile(args[1]).ReplaceAllString(old, text)
	if edited == old {
		ts.Fatalf("%s is unchanged", args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o666))
}
