//go:build !linux && !darwin

package transport

import "net"

// Other systems have no such option.
func limitUnsent(net.Conn) {}
