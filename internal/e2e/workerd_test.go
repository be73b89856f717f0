package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// workerStartLimit allows for building both wasm files from a cold cache.
const workerStartLimit = 8 * time.Minute

var workerReady = regexp.MustCompile(`Ready on (http://127\.0\.0\.1:\d+)`)

// startWorker runs `make worker-dev` on a free port until the test ends, and returns its URL.
func startWorker(t *testing.T) string {
	t.Helper()
	cmd := exec.Command("make", "-C", "../..", "worker-dev", "WORKER_PORT=0")
	// Wrangler keeps logs and a list of running Workers under the user's configuration.
	state := t.TempDir()
	cmd.Env = append(os.Environ(), "NO_COLOR=1", "WRANGLER_LOG_PATH="+state, "WRANGLER_REGISTRY_PATH="+state)
	// A group of its own lets one signal end make, wrangler and workerd.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // it may have ended already
	defer time.AfterFunc(workerStartLimit, kill).Stop()

	var printed strings.Builder // belongs to the reader until it closes ready
	ready := make(chan string, 1)
	go func() {
		defer close(ready)
		for lines, found := bufio.NewScanner(output), false; lines.Scan(); {
			printed.WriteString(lines.Text() + "\n")
			if match := workerReady.FindStringSubmatch(lines.Text()); match != nil && !found {
				found = true
				ready <- match[1]
			}
		}
	}()
	t.Cleanup(func() {
		kill()
		for range ready {
		}
		_ = cmd.Wait() // reports the kill
		if t.Failed() {
			t.Logf("make worker-dev printed:\n%s", printed.String())
		}
	})
	url, ok := <-ready
	if !ok {
		t.Fatal("the Worker did not start")
	}
	return url
}

// askWorker makes one request, and returns the status and body of the reply.
func askWorker(t *testing.T, method, url, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(reply)
}
