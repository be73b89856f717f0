package pack

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSegmentsGiveTheSameMemory(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		var memory []byte
		for range rapid.IntRange(0, 6).Draw(t, "runs") {
			zeros := rapid.SampledFrom([]int{0, 1, 63, 64, longGap - 1, longGap, 2 * longGap}).Draw(t, "zeros")
			memory = append(append(memory, make([]byte, zeros)...), rapid.SliceOf(rapid.Byte()).Draw(t, "data")...)
		}
		got, err := initialMemory(segments(memory))
		if err != nil || !bytes.Equal(bytes.TrimRight(got, "\x00"), bytes.TrimRight(memory, "\x00")) {
			t.Fatalf("the memory differs (%v)", err)
		}
	})
}

func TestAShrunkProgramRunsTheSameButForItsLines(t *testing.T) {
	file := filepath.Join(t.TempDir(), "deep.wasm")
	output := func(name string, args ...string) string {
		t.Helper()
		command := exec.Command(name, args...)
		command.Env = []string{"PATH=" + os.Getenv("PATH")} // Go's loader has room for few variables
		if name == "go" {
			command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
		}
		text, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, text)
		}
		return string(text)
	}
	output("go", "build", "-o", file, "testdata/deep.go")
	loader := filepath.Join(strings.TrimSpace(output("go", "env", "GOROOT")), "lib", "wasm", "wasm_exec_node.js")
	const result, line = "bottom 12497500", "deep.go:"
	if before := output("node", loader, file); !strings.Contains(before, result) || !strings.Contains(before, line) {
		t.Fatalf("as linked, it prints:\n%s", before)
	}

	linked, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	shrunk, err := shrink(linked, true)
	if err == nil {
		err = os.WriteFile(file, shrunk, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if after := output("node", loader, file); !strings.Contains(after, result) || !strings.Contains(after, "main.descend") || strings.Contains(after, line) {
		t.Errorf("shrunk, it prints:\n%s", after)
	}

	if _, err := shrink(bytes.Replace(shrunk, []byte(tableMagic), []byte("\xf2"+tableMagic[1:]), 1), false); err != nil {
		t.Errorf("with its lines left in, another function table is refused: %v", err)
	}
	for want, damaged := range map[string][]byte{
		"not WebAssembly":        linked[1:],
		"cut short":              linked[:len(linked)/2],
		"another function table": bytes.Replace(shrunk, []byte(tableMagic), []byte("\xf2"+tableMagic[1:]), 1),
	} {
		if _, err := shrink(damaged, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
