// Package fuzztest holds what the fuzz targets share. `make fuzz` runs them all.
package fuzztest

import (
	"runtime/metrics"
	"testing"
)

// slack covers the runtime's counting by whole spans, and tables that are built on first use.
const slack = 4 << 20

// Within fails the test if work allocates much more than limit bytes in all. It counts the whole
// process, so no other test may run beside it.
func Within(t *testing.T, limit int, work func()) {
	t.Helper()
	before := allocated()
	work()
	if took := allocated() - before; took > limit+slack {
		t.Fatalf("it allocated %d bytes, and may take %d", took, limit)
	}
}

func allocated() int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
