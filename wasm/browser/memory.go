package main

import (
	"runtime"
	"runtime/debug"
)

// modestHeap is as far as the heap may double between collections, as it does by default.
const modestHeap = 160 << 20

// growth is how many percent the heap may grow by before the next collection.
var growth int64 = 100

// limitGarbage holds a large heap to a fifth above what is live. A wasm memory never shrinks, so
// the tab would keep the garbage of its worst moment for good. It sets itself to run after each collection.
func limitGarbage(struct{}) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	live := max(1, int64(memory.NextGC)*100/(100+growth)) // the collector set its goal from that
	growth = min(100, max(20, 100*(modestHeap-live)/live))
	debug.SetGCPercent(int(growth))
	runtime.AddCleanup(new([32]byte), limitGarbage, struct{}{})
}
