// Bt checks, runs, tests and debugs behavior trees. Run "bt help" for its commands.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ticktree/ticktree/internal/text/term"
)

// Exit codes, the same for every command.
const (
	exitNotHeld  = 1 // an expectation, a check or a property did not hold
	exitBadInput = 2 // wrong usage, or an input that cannot be loaded
	exitFault    = 3 // a fault during a tick
	exitUnknown  = 4 // a proof ran out of budget
)

func main() {
	boundGarbage()
	err := rootCommand().Execute()
	if err == nil {
		return
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, term.SafeLines(strings.ReplaceAll(err.Error(), "\n\t", "\n  "))) // cobra indents with tabs
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		os.Exit(exit.code)
	}
	os.Exit(exitBadInput)
}

// errReported is for a command whose output has said it all.
var errReported = errors.New("already reported")

type exitError struct {
	error
	code int
}

func (e *exitError) Unwrap() error { return e.error }

// exitWith gives an error its exit code. Any other error exits with exitBadInput.
func exitWith(code int, err error) error { return &exitError{err, code} }
