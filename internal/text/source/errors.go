package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxErrors bounds a report: past it, more lines help nobody.
const maxErrors = 200

// An Error is one mistake in the input. Its range is Pos.Visible().
type Error struct {
	Pos     Pos
	Err     error
	Related []Related
	Fix     *Fix // nil if there is none
}

// A Related is another place that an Error is about.
type Related struct {
	Pos     Pos
	Message string
}

// Errorf returns an Error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Err: fmt.Errorf(format, args...)}
}

// Relate adds a related place, and returns e.
func (e *Error) Relate(pos Pos, format string, args ...any) *Error {
	e.Related = append(e.Related, Related{pos, fmt.Sprintf(format, args...)})
	return e
}

// WithFix sets the fix, which may be nil, and returns e.
func (e *Error) WithFix(fix *Fix) *Error {
	e.Fix = fix
	return e
}

func (e *Error) Error() string {
	if e.Pos.File() == "" {
		return e.Err.Error()
	}
	return e.Pos.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// A List collects mistakes, each once. The zero List is empty.
type List struct {
	errors   []*Error
	seen     map[mistake]bool
	overflow bool
}

type mistake struct {
	pos  Pos
	text string
}

// Addf adds a mistake at pos.
func (l *List) Addf(pos Pos, format string, args ...any) {
	l.Add(Errorf(pos, format, args...))
}

// Add adds an Error, all of a List, or any other error. It ignores nil.
func (l *List) Add(err error) {
	for _, e := range Split(err) {
		key := mistake{e.Pos, e.Err.Error()}
		switch {
		case l.seen[key]:
		case len(l.errors) == maxErrors:
			l.overflow = true
		default:
			if l.seen == nil {
				l.seen = map[mistake]bool{}
			}
			l.seen[key] = true
			l.errors = append(l.errors, e)
		}
	}
	if other := (*List)(nil); errors.As(err, &other) {
		l.overflow = l.overflow || other.overflow
	}
}

// Full reports whether further mistakes are dropped, so that looking for them is wasted.
func (l *List) Full() bool { return l.overflow }

// Err returns the list in file order, or nil if it is empty.
func (l *List) Err() error {
	if len(l.errors) == 0 {
		return nil
	}
	slices.SortStableFunc(l.errors, func(a, b *Error) int { return a.Pos.Compare(b.Pos) })
	return l
}

func (l *List) Error() string {
	lines := make([]string, len(l.errors))
	for i, e := range l.errors {
		lines[i] = e.Error()
	}
	if l.overflow {
		lines = append(lines, "and more")
	}
	return strings.Join(lines, "\n")
}

func (l *List) Unwrap() []error {
	all := make([]error, len(l.errors))
	for i, e := range l.errors {
		all[i] = e
	}
	return all
}

// Split returns the single mistakes in err.
func Split(err error) []*Error {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[*List](err); ok {
		return list.errors
	}
	if one, ok := errors.AsType[*Error](err); ok {
		return []*Error{one}
	}
	return []*Error{{Err: err}}
}
