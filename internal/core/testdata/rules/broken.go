// Package rules breaks each of the engine's rules, beside code that only seems to.
package rules

import (
	_ "crypto/rand" // want import
	"log"
	"maps"
	_ "math/rand" // want import
	"math/rand/v2"
	_ "net/url" // want import
	_ "os"      // want import
	"slices"
	_ "sync/atomic" // want import
	clock "time"

	_ "go.yaml.in/yaml/v3" // want import
)

type table map[string]int

var signal chan int // want channel

func threads() {
	go threads() // want goroutine
	<-signal     // want channel
	select {}    // want channel
}

func clocks(t clock.Time) bool {
	now := clock.Now // want clock
	clock.Sleep(1)   // want clock
	return t.After(now().Add(clock.Second))
}

func logs() {
	log.New(nil, "", 0).Print()
	log.Print() // want import
}

func random() int {
	seeded := rand.New(rand.NewPCG(1, 2))
	n := rand.IntN(3) // want random
	return n + seeded.IntN(3)
}

func order(t table) {
	for range t { // want map-order
	}
	for range maps.Values(t) { // want map-order
	}
	_ = slices.Collect(maps.Keys(t)) // want map-order
	for range slices.Sorted(maps.Keys(t)) {
	}
	// order-free: nothing is done
	for range t {
	}
	// order-free:
	for range t { // want map-order
	}
}

func generic[M ~map[int]int](m M) {
	for range m { // want map-order
	}
}

func floats(x float64) float64 {
	x *= 3     // want float
	y := x * 2 // want float
	const half = 1.0 / 2
	return y * half // float-ok: only printed
}
