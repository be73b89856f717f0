//go:build !unix

package auth

import (
	"io/fs"
	"os"
)

// The Go client imports this package, and also builds where files have no Unix owner.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
