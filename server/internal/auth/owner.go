//go:build unix

package auth

import (
	"io/fs"
	"os"
	"syscall"
)

func keepOwner(file *os.File, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	return file.Chown(int(owner.Uid), int(owner.Gid))
}
