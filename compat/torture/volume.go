//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const namespaceMark = "GLASSLOG_TORTURE_NAMESPACE"

func inOwnNamespace() bool { return os.Getenv(namespaceMark) != "" }

// againInOwnNamespace runs this program again with mounts of its own, which nobody else sees and
// which go with it however it ends. It returns the exit code.
func againInOwnNamespace(ctx context.Context) (int, error) {
	again := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	again.Env = append(os.Environ(), namespaceMark+"=1")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.Cancel = func() error { return again.Process.Signal(syscall.SIGTERM) }
	again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		again.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := again.Run(); again.ProcessState == nil {
		return 0, err
	}
	return again.ProcessState.ExitCode(), nil
}

func cannotMount(cause error) error {
	return fmt.Errorf("cannot mount a small disk to fill: %w; run as root, allow user namespaces, "+
		"or give -kinds without %s and %s", cause, fullDisk, lowDisk)
}

// volume is a small tmpfs.
type volume struct {
	path string
	size int64
}

func mountVolume(path string, size int64) (*volume, error) {
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	if err := syscall.Mount("tmpfs", path, "tmpfs", 0, fmt.Sprintf("size=%d,mode=700", size)); err != nil {
		return nil, cannotMount(err)
	}
	return &volume{path, size}, nil
}

func (v *volume) ballast() string { return filepath.Join(v.path, "ballast") }

// fill takes all but spare bytes. With none to spare it writes on until the kernel refuses.
func (v *volume) fill(spare int64) error {
	file, err := os.Create(v.ballast())
	if err != nil {
		return err
	}
	defer file.Close()
	chunk := make([]byte, 64<<10)
	for {
		var space syscall.Statfs_t
		if err := syscall.Statfs(v.path, &space); err != nil {
			return err
		}
		if spare > 0 && space.Bavail*uint64(space.Bsize) <= uint64(spare) {
			return nil
		}
		if _, err := file.Write(chunk); errors.Is(err, syscall.ENOSPC) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (v *volume) free() error { return os.Remove(v.ballast()) }

// unmount leaves a copy of the files beside the volume, if they are to be kept.
func (v *volume) unmount(keep bool) (err error) {
	if keep {
		_ = v.free() // it may not be full
		err = os.CopyFS(v.path+"-copy", os.DirFS(v.path))
	}
	return errors.Join(err, syscall.Unmount(v.path, 0))
}
