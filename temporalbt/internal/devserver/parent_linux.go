package devserver

import "syscall"

// A test that panics never comes back to TestMain.
func diesWithItsParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
