//go:build unix

package transport

import "golang.org/x/sys/unix"

// outsideHeap returns memory that gets its pages as they are used, or none if the system refuses.
// On the heap it would also double the garbage that the collector lets pile up.
func outsideHeap(size int) []byte {
	space, _ := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return space
}
