//go:build unix

package main

import (
	"os"
	"syscall"
)

// keepOwner gives a draft the owner and group of the file that it replaces, each if the user may.
// Otherwise a run as root, as in a container, would take files from their owner.
func keepOwner(draft *os.File, old os.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = draft.Chown(-1, int(stat.Gid))
		_ = draft.Chown(int(stat.Uid), -1)
	}
}
