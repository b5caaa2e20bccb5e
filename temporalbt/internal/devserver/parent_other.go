//go:build !linux

package devserver

import "syscall"

func diesWithItsParent() *syscall.SysProcAttr { return nil }
