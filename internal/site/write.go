package site

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/course"
)

// maxFileBytes is the largest asset that Cloudflare takes.
const maxFileBytes = 25 << 20

// Write puts the site into dir, to be published under the path base. It creates dir,
// replaces files of the site's own names and leaves any others alone.
func Write(dir string, assets fs.FS, lessons []course.Lesson, base string) error {
	s, err := build(assets, lessons, base)
	if err != nil {
		return err
	}
	// Cloudflare and Netlify send the headers that this file lists.
	rules := []byte("/*\n")
	for _, header := range headers {
		rules = fmt.Appendf(rules, "  %s: %s\n", header[0], header[1])
	}
	rules = fmt.Appendf(rules, "%s*\n  Cache-Control: %s\n", s.address(assetsDir), forEver)
	s.add("_headers", rules)

	// A site that is being served stays whole: no file is written before those that it names.
	var names, pages []string
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		if strings.HasPrefix(name, assetsDir) {
			names = append(names, name)
		} else if name != workerFile {
			pages = append(pages, name)
		}
	}
	names = append(append(names, pages...), workerFile)
	for _, name := range names {
		if size := len(s.files[name].data); size > maxFileBytes {
			return fmt.Errorf("%s has %d bytes, above the limit of 25 MiB for one file of the site", name, size)
		}
	}
	for _, name := range names {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return fmt.Errorf("writing the site: %w", err)
		}
		if err := os.WriteFile(target, s.files[name].data, 0o644); err != nil {
			return fmt.Errorf("writing the site: %w", err)
		}
	}
	return nil
}
