//go:build !unix

package transport

// Only clients run on other systems, and they borrow nothing.
func outsideHeap(int) []byte { return nil }
