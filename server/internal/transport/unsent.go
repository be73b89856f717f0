//go:build linux || darwin

package transport

import (
	"net"

	"golang.org/x/sys/unix"
)

// unsentBytes is about what the kernel may keep for a caller that is not reading. Left alone it keeps
// megabytes for each, and a few hundred of them stall every socket on the machine.
const unsentBytes = 256 << 10

// limitUnsent leaves the bytes in flight unbounded, so a distant reader is no slower.
func limitUnsent(socket net.Conn) {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // a socket that refuses is served all the same
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentBytes)
		})
	}
}
