//go:build long

package main

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"html"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

const repository = "../../.."

func outputOf(t *testing.T, dir string, command ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	process.Dir = dir
	output, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, output)
	}
	return string(output)
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// serveAlone starts a binary with no variables, in dir, and checks that it keeps a record.
func serveAlone(t *testing.T, binary, dir string) (node *process, web string) {
	t.Helper()
	node = launch(t, "sh", nil, "-c", `cd "$1" && exec env -i "$2" serve --data data --listen "$3" --http "$3"`, "sh", dir, binary, anyPort)
	address := node.ready()
	launch(t, binary, strings.NewReader("shipped\n"), "console-producer", "--bootstrap-server", address, "--topic", "parcels").expectExit(0, "")
	launch(t, "kcat", nil, "-b", address, "-C", "-t", "parcels", "-e").expectExit(0, "shipped")
	return node, node.await(`(http://[^\s/]+)/`)
}

// pageWithFiles gets a page and each script, style sheet and engine that it loads, by address.
func pageWithFiles(t *testing.T, web, path string) (page string, files map[string]string) {
	t.Helper()
	status, page := get(t, web+path)
	if status != http.StatusOK {
		t.Fatalf("%s gives %d: %s", path, status, page)
	}
	files = map[string]string{}
	for _, link := range regexp.MustCompile(`="(/[^"]+\.(?:js|css|wasm\.gz)(?:\?[^"]*)?)"`).FindAllStringSubmatch(page, -1) {
		if status, files[link[1]] = get(t, web+html.UnescapeString(link[1])); status != http.StatusOK || files[link[1]] == "" {
			t.Errorf("%s loads %s, which gives %d", path, link[1], status)
		}
	}
	if len(files) < 2 {
		t.Errorf("%s loads %d files", path, len(files))
	}
	return page, files
}

func TestArchiveServesTheBrokerTheCourseAndTheConsole(t *testing.T) {
	dist, empty := t.TempDir(), t.TempDir()
	outputOf(t, repository, "make", "dist", "DIST="+dist, "VERSION=v9.9.9", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := fmt.Sprintf("glasslog-v9.9.9-%s-%s", runtime.GOOS, runtime.GOARCH)
	archive := filepath.Join(dist, name+".tar.gz")
	if got, want := string(contentOf(t, filepath.Join(dist, "SHA256SUMS"))), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(contentOf(t, archive)), name); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	outputOf(t, empty, "tar", "-xzf", archive)
	unpacked := filepath.Join(empty, name)
	for file, want := range map[string]string{
		"LICENSE": "Apache License", "THIRD-PARTY-LICENSES": "go.etcd.io/raft", "docs/install.md": "systemd", "deploy/glasslog.service": "ExecStart",
	} {
		contains(t, string(contentOf(t, filepath.Join(unpacked, file))), want)
	}
	binary := filepath.Join(unpacked, "glasslog")
	if runtime.GOOS == "linux" {
		program, err := elf.Open(binary)
		if err != nil {
			t.Fatal(err)
		}
		defer program.Close()
		if program.Section(".interp") != nil || program.Section(".dynamic") != nil {
			t.Error("the binary is not static")
		}
	}
	if got := outputOf(t, empty, binary, "version"); !strings.HasPrefix(got, "glasslog v9.9.9 (") || strings.Contains(got, "without the course") {
		t.Errorf("version printed %q", got)
	}

	node, web := serveAlone(t, binary, unpacked)
	_, files := pageWithFiles(t, web, "/lessons/lost-write/")
	engine := ""
	for address, content := range files {
		if strings.HasSuffix(address, ".wasm.gz") {
			engine = content
		}
	}
	if engine != string(contentOf(t, filepath.Join(repository, "static/files/app.wasm.gz"))) {
		t.Errorf("the course's engine has %d bytes, and is not the one that was built", len(engine))
	}
	console, _ := pageWithFiles(t, web, "/console")
	contains(t, console, "parcels")
	_, metrics := get(t, web+"/metrics")
	contains(t, metrics, `version="v9.9.9"`)
	node.signal(syscall.SIGTERM).expectExit(0, "")
}

func TestMakeInstall(t *testing.T) {
	stage := filepath.Join(t.TempDir(), "with space")
	outputOf(t, repository, "make", "install", "DESTDIR="+stage, "PREFIX=/opt/g")
	if got := outputOf(t, stage, filepath.Join(stage, "opt/g/bin/glasslog"), "version"); strings.Contains(got, "without the course") {
		t.Errorf("version printed %q", got)
	}
	contains(t, string(contentOf(t, filepath.Join(stage, "opt/g/share/glasslog/alerts.yml"))), "GlasslogDiskFull")
}

func TestGoInstallWithoutTheCourseGivesABroker(t *testing.T) {
	// The overlay hides what make may have built, as a fresh clone lacks it.
	engine, err := filepath.Abs(filepath.Join(repository, "static/files/app.wasm.gz"))
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	overlay := write(t, filepath.Join(t.TempDir(), "overlay.json"), fmt.Sprintf(`{"Replace": {%q: ""}}`, engine))
	outputOf(t, repository, "env", "GOBIN="+bin, "go", "install", "-overlay", overlay, "./server/cmd/glasslog")
	binary := filepath.Join(bin, "glasslog")
	contains(t, outputOf(t, bin, binary, "version"), "make build")

	node, web := serveAlone(t, binary, t.TempDir())
	node.await("without the course: run `make build`")
	_, home := get(t, web+"/")
	contains(t, home, "make build")
	console, _ := pageWithFiles(t, web, "/console")
	contains(t, console, "parcels")
}
