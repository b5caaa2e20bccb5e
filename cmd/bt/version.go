package main

import (
	"runtime/debug"
	"strings"
)

// archivedCommit is filled in by git archive, whose output has no repository for the Go toolchain to ask.
const archivedCommit = "$Format:%h$"

// version is the tag or commit that the Go toolchain stamped, else the commit of an archive, else "(devel)".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	if !strings.HasPrefix(archivedCommit, "$") {
		return archivedCommit
	}
	return "(devel)"
}
