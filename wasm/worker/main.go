//go:build js && wasm

// Command worker is the Cloudflare Worker: it answers /api/, and the platform serves the course
// from static assets. Each request gets a new Go instance, so nothing here outlives one.
package main

import (
	"embed"
	"runtime/debug"

	"github.com/syumai/workers"

	"github.com/glasslog/glasslog/internal/api"
	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/lessons"
)

// A Worker has 128 MB in all, and wasm memory never shrinks, so garbage must not pile up.
const memoryTarget = 56 << 20

//go:embed all:generated
var generated embed.FS

func main() {
	debug.SetMemoryLimit(memoryTarget)
	listing, err := generated.ReadFile("generated/lessons.json")
	if err != nil {
		panic("build the Worker with `make worker`: " + err.Error())
	}
	workers.Serve(api.Handler(codec.All, lessons.Files, listing))
}
