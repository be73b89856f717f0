// Package static holds the files that the course's page loads: its style sheet, icon and
// loader and, once `make build` has put it here, the gzipped engine as app.wasm.gz.
//
// The browser's wasm must not import this package, or it would embed itself.
package static

import (
	"embed"
	"io/fs"
)

//go:embed files
var embedded embed.FS

// Files are the assets, by the names under which they are served.
var Files = func() fs.FS {
	files, err := fs.Sub(embedded, "files")
	if err != nil {
		panic(err)
	}
	return files
}()
