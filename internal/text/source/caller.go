package source

import (
	"runtime"
	"strings"
)

// nav2Builders begins the name of each function in nav2, whose builders wrap those of bt.
const nav2Builders = "github.com/ticktree/ticktree/nav2."

// Caller returns the place in Go source that is skip calls above its own caller.
// If that is in one of nav2's builders, it is the place where the program called the builder.
func Caller(skip int) Pos {
	var calls [2]uintptr
	frames := runtime.CallersFrames(calls[:runtime.Callers(skip+2, calls[:])])
	frame, more := frames.Next()
	if name, inNav2 := strings.CutPrefix(frame.Function, nav2Builders); inNav2 && more && !strings.HasPrefix(name, "init") {
		frame, _ = frames.Next()
	}
	if frame.File == "" {
		return Pos{}
	}
	return Place(frame.File, frame.Line, 0)
}
