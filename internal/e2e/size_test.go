package e2e

import (
	"bytes"
	"os/exec"
	"testing"
)

const mostWasmBytes = 4_500_000

// gzippedWasm is the file that `make build` puts into the site.
func gzippedWasm(t testing.TB) []byte {
	t.Helper()
	wasm, err := freshWasm()
	if err != nil {
		t.Fatal(err)
	}
	gzip := exec.Command("gzip", "-9nc")
	gzip.Stdin = bytes.NewReader(wasm)
	packed, err := gzip.Output()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func TestTheWasmIsSmallEnough(t *testing.T) {
	size := len(gzippedWasm(t))
	t.Logf("%d bytes gzipped", size)
	if size > mostWasmBytes {
		t.Errorf("the wasm has %d bytes gzipped, above the bound of %d: docs/page.md says what keeps it small", size, mostWasmBytes)
	}
}
