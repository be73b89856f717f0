package core_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/glasslog/glasslog"

// layout lists the parts of the module from the top down. A package belongs to the longest name
// that it lies under, and may import its own part and those on later rows.
var layout = [][]string{
	{"wasm", "server/cmd", "internal/e2e", "examples", "compat", "bench", "internal/pack", "internal/fuzztest"},
	{"static", "lessons"}, // only a main may embed these, or the wasm would hold itself
	{"server"},
	{"internal/site", "internal/api", "internal/swarm"},
	{"internal/course/load", "internal/course/check", "internal/reference/catalog"}, // above the page, which keeps its parsers out of the wasm
	{"internal/app"},
	{"internal/progress", "internal/share", "internal/reference"},
	{"internal/course"},
	{"internal/core/clustertest"},
	{"internal/codec"},
	{"internal/core/sim"},
	{"internal/core/shell"},
	{"internal/properties", "internal/core/client", "internal/core/broker", "internal/core/controller"},
	{"internal/core/group", "internal/core/txn"},
	{"internal/core/journal"},
	{"internal/core/replica", "internal/core/quorum"},
	{"internal/core"},
}

func place(pkg string) (row int, part string) {
	for i, parts := range layout {
		for _, name := range parts {
			if under(pkg, name) && len(name) > len(part) {
				row, part = i, name
			}
		}
	}
	return row, part
}

func checkImport(from, to string) error {
	fromRow, fromPart := place(from)
	toRow, toPart := place(to)
	switch {
	case fromPart == "" || toPart == "":
		return fmt.Errorf("%s imports %s: give both a place in the layout", from, to)
	case fromPart != toPart && toRow <= fromRow:
		return fmt.Errorf("%s imports %s, which is not below it", from, to)
	}
	return nil
}

// The files are read directly, so that those for other platforms count too.
func TestImportsPointDown(t *testing.T) {
	root, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || slices.Contains([]string{"testdata", "node_modules", "data"}, entry.Name())) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if to, ours := strings.CutPrefix(imported, module+"/"); ours {
				checked++
				if err := checkImport(path.Dir(name), to); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestLayoutRuleCanFail(t *testing.T) {
	for _, c := range []struct {
		from, to string
		allowed  bool
	}{
		{"internal/core/sim/ledger", "internal/core/broker", true},
		{"server/cmd/glasslog", "static", true},
		{"internal/core/log", "internal/core/broker", false},
		{"internal/core/broker", "internal/core/controller", false},
		{"internal/core/sim", "internal/codec", false},
		{"internal/app", "static", false},
		{"internal/app", "internal/course/load", false},
		{"internal/novelty", "internal/core/proto", false},
	} {
		if err := checkImport(c.from, c.to); (err == nil) != c.allowed {
			t.Errorf("%s importing %s: %v", c.from, c.to, err)
		}
	}
}
