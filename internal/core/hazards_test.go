package core_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryListedHazardNamesTestsThatExist(t *testing.T) {
	exists := map[string]bool{}
	scripts, _ := filepath.Glob("sim/testdata/*.lab") // only a bad pattern is an error
	for _, path := range scripts {
		exists[filepath.Base(path)] = true
	}
	sources, _ := filepath.Glob("*/*_test.go")
	for _, path := range sources {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?m)^func (Test\w+)\(`).FindAllSubmatch(source, -1) {
			exists[string(match[1])] = true
		}
	}

	page, err := os.ReadFile("../../docs/hazards.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^\| (.*?) \| .* \|(.*)\|$`).FindAllStringSubmatch(string(page), -1)
	if len(rows) < 2 {
		t.Fatal("docs/hazards.md has no table")
	}
	for _, row := range rows[1:] {
		for name := range strings.SplitSeq(row[2], ",") {
			if name = strings.Trim(name, " `"); !exists[name] {
				t.Errorf("%s: there is no test %q", row[1], name)
			}
		}
	}
}
