package api

import (
	"cmp"
	"embed"
	"net/http"
	"strings"
)

//go:embed demo
var demoFiles embed.FS

// demo serves the page for trying the routes. It is here, since no other host of the course has them.
func demo(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(w, r, demoFiles, "demo/"+cmp.Or(strings.TrimPrefix(r.URL.Path, "/api/"), "demo.html"))
}
