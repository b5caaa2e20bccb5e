package source

import (
	"reflect"
	"runtime"
	"strings"
)

// module begins the name of every function in this module's packages.
var module, _, _ = strings.Cut(reflect.TypeFor[Pos]().PkgPath(), "internal/")

// Caller returns the place in Go source where the program called this module, however many of the module's
// own functions lie between. If the program did not, as when a package sets up its variables, it is the
// outermost place in the module.
func Caller() Pos {
	const deepest = 6
	var calls [deepest]uintptr
	frames := runtime.CallersFrames(calls[:runtime.Callers(2, calls[:])])
	var place runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "runtime.") {
			break
		}
		if place = frame; !isLibrary(frame) {
			break
		}
	}
	if place.File == "" {
		return Pos{}
	}
	return Place(place.File, place.Line, 0)
}

func isLibrary(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, module) && !strings.HasPrefix(frame.Function, module+"examples/") && !strings.HasSuffix(frame.File, "_test.go")
}
