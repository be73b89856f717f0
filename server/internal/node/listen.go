package node

import (
	"errors"
	"fmt"
	"math"
	"net"
	"syscall"
)

// resolve turns the address that a flag gave into one to bind. Anything but loopback is
// refused unless mayExpose.
func resolve(flag, address string, mayExpose bool) (*net.TCPAddr, error) {
	if _, _, err := splitAddress(flag, address); err != nil {
		return nil, err
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if !resolved.IP.IsLoopback() && !mayExpose {
		return nil, fmt.Errorf("%s: %s is not a loopback address, and nobody would have to log in; "+
			"use serve --users, or add --insecure to trust everyone who can reach it", flag, address)
	}
	return resolved, nil
}

// listen binds the port that is offset after the address's own. Port 0 picks a free one.
func listen(flag, address string, offset int, mayExpose bool) (net.Listener, error) {
	resolved, err := resolve(flag, address, mayExpose)
	if err != nil {
		return nil, err
	}
	if resolved.Port != 0 {
		resolved.Port += offset
	}
	if resolved.Port > math.MaxUint16 {
		return nil, fmt.Errorf("%s: there are not enough ports after %s", flag, address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use by another process; stop that, or pick another port with %s", resolved, flag)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return listener, nil
}

// localAddress is where this machine reaches a listener.
func localAddress(listener net.Listener) string {
	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		return joinAddress("127.0.0.1", bound.Port)
	}
	return bound.String()
}

// advertised is the address that others are given for the node at index in the process.
func (p *plan) advertised(index int, listener net.Listener, hostname string) string {
	if p.Advertise != "" {
		host, port, _ := splitAddress("--advertise", p.Advertise)
		return joinAddress(host, port+index)
	}
	if own, listed := p.Peers[p.NodeID]; listed {
		return own
	}
	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		return joinAddress(hostname, bound.Port)
	}
	return bound.String()
}
