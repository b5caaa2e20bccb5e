//go:build !unix

package main

import "os"

// keepOwner has nothing to do where access to a new file comes from its folder.
func keepOwner(*os.File, os.FileInfo) {}
