// Package pack builds the browser's wasm, as small as it can be without changing what it does.
// docs/page.md lists the steps.
package pack

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// cold are all but the runtime and the packages that a run spends most time in. They are compiled for size.
var cold = []string{
	"google.golang.org/protobuf/...", "go.etcd.io/raft/...", "mvdan.cc/sh/...", "github.com/spf13/...",
	"github.com/klauspost/...", "github.com/pierrec/...", "github.com/vmihailenco/...", "github.com/magiconair/...",
	"golang.org/x/text/...", "crypto/...", "math/big", "regexp/...", "encoding/json", "compress/...", "net/...", "flag", "text/...",
	"reflect", "fmt", "time", "os", "io/...", "bufio", "syscall", "log", "context", "github.com/maxence-charriere/...",
	"./internal/app/...", "./internal/course/...", "./internal/share/...", "./internal/progress/...", "./internal/reference/...", "./internal/planner/...",
	"./internal/core/shell/...", "./internal/core/sim", "./internal/core/sim/script/...", "./internal/core/sim/audit", "./internal/core/assignor",
	"./internal/core/config", "./internal/core/controller", "./internal/core/quorum", "./internal/core/group", "./internal/core/txn",
	"./internal/core/metadata", "./internal/core/journal", "./internal/core/log", "./internal/core/client",
	"./internal/core/broker", "./internal/core/replica", "./internal/core/proto", "./internal/core/event", "./internal/core/view",
	"./internal/core/producers", "./internal/core/datadir", "./internal/core/consumerproto", "./internal/core/disk", "./internal/core/sim/logindex",
	"encoding/csv", "encoding/base64", "encoding/hex", "github.com/golang/snappy", "github.com/google/uuid", "html", "path/...", "unicode",
	"encoding/binary", "internal/reflectlite", "container/list",
	"./internal/core/host", "./internal/core/kbin", "./internal/codec", "./internal/properties", "strconv", "unique", "math/rand/...",
	"internal/poll", "internal/strconv", "internal/fmtsort", "internal/sync", "internal/bisect", "internal/godebug", "vendor/...", "sort", "bytes", "strings", "errors",
}

// smallCode turns off what trades size for speed: inlining, defers written out at each return, and
// a second path that tries the stack for each make and append.
const smallCode = "-l -d=noopendefer=1,variablemakehash=n"

//go:embed nohttp.go.txt
var noHTTP []byte

// Wasm builds wasm/browser of the module at root. It keeps its files in root/build, where Go
// finds out whether they are stale.
func Wasm(root string) ([]byte, error) {
	dir, err := filepath.Abs(filepath.Join(root, "build"))
	if err != nil {
		return nil, err
	}
	goroot, overlay, err := withoutHTTP(dir)
	if err != nil {
		return nil, fmt.Errorf("taking net/http out of the wasm: %w", err)
	}
	linked := filepath.Join(dir, "linked.wasm")
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-overlay", overlay, "-o", linked}
	for _, pattern := range cold {
		args = append(args, "-gcflags="+pattern+"="+smallCode)
	}
	build := exec.Command("go", append(args, "./wasm/browser")...)
	build.Dir = root
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOROOT="+goroot)
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the wasm: %w\n%s", err, output)
	}
	module, err := os.ReadFile(linked)
	if err != nil {
		return nil, err
	}
	// Another release of Go may have another function table. Its wasm is larger, and works.
	return shrink(module, version.Lang(runtime.Version()) == tableRelease)
}

// withoutHTTP writes an overlay that puts nohttp.go.txt in the place of net/http. It is for a
// link to GOROOT, since Go refuses an overlay on a toolchain that it has downloaded.
func withoutHTTP(dir string) (goroot, overlay string, err error) {
	actual, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", "", err
	}
	goroot, overlay = filepath.Join(dir, "_goroot"), filepath.Join(dir, "overlay.json")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", "", err
	}
	if err := os.RemoveAll(goroot); err != nil {
		return "", "", err
	}
	if err := os.Symlink(strings.TrimSpace(string(actual)), goroot); err != nil {
		return "", "", err
	}
	http := filepath.Join(goroot, "src", "net", "http")
	files, err := os.ReadDir(http)
	if err != nil {
		return "", "", err
	}
	substitute := filepath.Join(dir, "nohttp.go.txt")
	replace := map[string]string{filepath.Join(http, "nohttp.go"): substitute}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".go") {
			replace[filepath.Join(http, file.Name())] = "" // as if deleted
		}
	}
	list, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", "", err
	}
	if err := os.WriteFile(substitute, noHTTP, 0o644); err != nil {
		return "", "", err
	}
	return goroot, overlay, os.WriteFile(overlay, list, 0o644)
}
