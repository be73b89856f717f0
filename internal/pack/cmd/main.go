// Command cmd builds the browser's wasm as build/app.wasm. Run it from the module's root.
package main

import (
	"bytes"
	"log"
	"os"

	"github.com/glasslog/glasslog/internal/pack"
)

func main() {
	const target = "build/app.wasm"
	wasm, err := pack.Wasm(".")
	if err != nil {
		log.Fatal(err)
	}
	// An unchanged file keeps its time, so that make does not compress it again.
	if old, _ := os.ReadFile(target); bytes.Equal(old, wasm) {
		return
	}
	if err := os.WriteFile(target, wasm, 0o644); err != nil {
		log.Fatal(err)
	}
}
