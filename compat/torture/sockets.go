//go:build linux

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// socket is a row of /proc/net/tcp.
type socket struct {
	local, remote int // ports; remote is 0 for a listener
	inode         string
}

func listSockets() (sockets []socket) {
	table, _ := os.ReadFile("/proc/net/tcp") // without it no node is ever found to listen
	port := func(address string) int {
		_, digits, _ := strings.Cut(address, ":")
		number, _ := strconv.ParseUint(digits, 16, 16)
		return int(number)
	}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 9 {
			sockets = append(sockets, socket{port(fields[1]), port(fields[2]), fields[9]})
		}
	}
	return sockets
}

// heldBy returns those of the sockets that a process has open.
func heldBy(pid int, sockets []socket) (held []socket) {
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	descriptors, _ := os.ReadDir(dir) // a process that has ended holds nothing
	open := map[string]bool{}
	for _, d := range descriptors {
		target, _ := os.Readlink(dir + d.Name())
		open[target] = true
	}
	for _, s := range sockets {
		if open["socket:["+s.inode+"]"] {
			held = append(held, s)
		}
	}
	return held
}
