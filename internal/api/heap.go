package api

import (
	"fmt"
	"runtime"
	"runtime/metrics"

	"github.com/glasslog/glasslog/internal/core/sim"
)

// heapGuard ends a run once the heap has grown by limit. The lab counts what it stores, but not
// what its machines hold, such as thousands of partitions or a producer's buffer. The heap is the
// whole process's, which in a Worker serves one request.
func heapGuard(limit uint64) func() error {
	ceiling := heapBytes() + limit
	return func() error {
		// The slack keeps a run that lives just under the ceiling from collecting at every call.
		if heapBytes() < ceiling+limit/4 {
			return nil
		}
		runtime.GC()
		if heapBytes() < ceiling {
			return nil
		}
		return fmt.Errorf("%w: the run needs more than %d MiB of memory", sim.ErrLimit, limit>>20)
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
