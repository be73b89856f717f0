//go:build !linux

package main

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// These let the program build elsewhere, to say that it needs Linux.

func childAttributes() *syscall.SysProcAttr   { return nil }
func cpuTime(int) (time.Duration, error)      { return 0, errors.ErrUnsupported }
func reservePort() (int, func() error, error) { return 0, nil, errors.ErrUnsupported }
func nap(d time.Duration)                     { time.Sleep(d) }
func dropFromCache(*os.File) error            { return errors.ErrUnsupported }
