//go:build unix

package outfile

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// keepOwner gives a draft the owner and group of the file that it replaces, each if the user may.
// Otherwise a run as root, as in a container, would take files from their owner.
func keepOwner(draft *os.File, old os.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = draft.Chown(-1, int(stat.Gid))
		_ = draft.Chown(int(stat.Uid), -1)
	}
}

// checkInherited refuses a descriptor that the program was not given to write to. Those that it opened
// for itself, such as its input, are the ones that close on exec.
func checkInherited(descriptor int) error {
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	status, _ := unix.FcntlInt(uintptr(descriptor), unix.F_GETFL, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 || status&unix.O_ACCMODE == unix.O_RDONLY {
		return fmt.Errorf("descriptor %d is not open for writing; redirect it, as in %[1]d>>FILE", descriptor)
	}
	return nil
}

// duplicate returns a file that shares a descriptor's position, and can be closed without it.
func duplicate(descriptor int) (*os.File, error) {
	second, err := unix.Dup(descriptor)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(second), "output"), nil
}
