package group

import "testing"

// LimitMemory lowers a coordinator's limit for one test.
func LimitMemory(t *testing.T, bytes int) {
	before := maxHeldBytes
	maxHeldBytes = bytes
	t.Cleanup(func() { maxHeldBytes = before })
}
