package site

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// wasmGlue returns Go's wasm_exec.js, which go-app gives out only over HTTP. The site uses
// nothing else of go-app's handler, whose page needs inline styles and remote icons.
func wasmGlue() ([]byte, error) {
	reply := &capture{header: http.Header{}}
	new(app.Handler).ServeHTTP(reply, &http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/wasm_exec.js"}})
	if reply.status != http.StatusOK {
		return nil, errors.New("go-app did not provide wasm_exec.js")
	}
	return reply.Bytes(), nil
}

type capture struct {
	bytes.Buffer
	header http.Header
	status int
}

func (c *capture) Header() http.Header    { return c.header }
func (c *capture) WriteHeader(status int) { c.status = status }
