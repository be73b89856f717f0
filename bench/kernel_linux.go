package main

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// childAttributes ends a child with this program, and keeps the terminal's Ctrl-C from reaching it first.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// cpuTime reads a process's CPU clock, which counts user and system time of all threads in nanoseconds.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // the id is made as clock_getcpuclockid makes it
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano()), err
}

// reservePort binds a loopback port without listening. The kernel then hands it to nobody else,
// but a server that names it can listen on it.
func reservePort() (port int, release func() error, err error) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	release = func() error { return unix.Close(socket) }
	reuseErr := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	bindErr := unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	address, err := unix.Getsockname(socket)
	if err = errors.Join(reuseErr, bindErr, err); err != nil {
		return 0, nil, errors.Join(err, release())
	}
	return address.(*unix.SockaddrInet4).Port, release, nil
}

// nap sleeps in the kernel, because an idle Go program's timers round up to a millisecond.
func nap(d time.Duration) {
	length := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&length, nil) // the caller looks at the clock again
}

// dropFromCache removes a file's clean pages from the page cache.
func dropFromCache(f *os.File) error {
	return unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED)
}
