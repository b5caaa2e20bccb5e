package script_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
)

// FuzzScript shows that any text runs, or gives an error that points into it.
func FuzzScript(f *testing.F) {
	for _, name := range []string{"values.txt", "errors.txt"} {
		for _, e := range readExamples(f, name) {
			f.Add(strings.Replace(e.code, "»", "", 1))
		}
	}
	f.Add("I += R; B = !B; L = '1;2'; T = T .. L")
	f.Fuzz(func(t *testing.T, code string) {
		check := func(err error) bool {
			wrong, ok := errors.AsType[*script.Error](err)
			if err != nil && (!ok || wrong.Offset > len(code) || strings.ContainsAny(err.Error(), "\x1b\n")) {
				t.Fatalf("a bad error: %q", err)
			}
			return err == nil
		}
		parsed, err := script.Parse(code)
		if !check(err) {
			return
		}
		for _, use := range parsed.Uses() {
			if !strings.HasPrefix(code[use.Offset:], use.Name) {
				t.Fatalf("%q is not at %d", use.Name, use.Offset)
			}
		}
		s := newScope()
		for key, v := range map[string]any{"I": 3, "R": 0.5, "B": true, "T": "7", "L": []int{1}} {
			index := s.slot(key).Index
			s.Entries[index].Set(value.Of(v))
		}
		for _, compile := range []func(script.Names) (script.Program, error){parsed.Compile, parsed.CompileTest} {
			if program, err := compile(s.names()); check(err) {
				_, err = program.Try(&s.Board)
				check(err)
			}
		}
	})
}
